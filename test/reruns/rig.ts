import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** Problems that the physics expert answers, so that no sandbox has to start. */
export const problem = (number: number, fields = {}) => ({
  id: `ohm-${number}`,
  question: `A 4 Ω resistor is connected across ${4 * number} V. Find the current.`,
  answer: String(number),
  unit: "A",
  ...fields,
});
export const problems = (count: number) => Array.from({ length: count }, (_, index) => problem(index + 1));

export const textAt = (path: string) => readFileSync(path, "utf8");

export function put(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}
