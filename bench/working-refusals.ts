/**
 * How much of the working that a data set's own authors wrote is confirmed, unchecked or refused. Lists the refused.
 * They didn't write to our step format, so this is a harder test than a teacher's working is.
 * Usage: npx tsx bench/working-refusals.ts GSM8K_FILE
 */
import { readFileSync } from "node:fs";
import { countBy } from "es-toolkit/array";
import { checkWorking } from "../src/reasoning/physics/working/working.ts";

const [path] = process.argv.slice(2);
if (!path) throw new Error("Give the path of a GSM8K file.");

const outcomes = readFileSync(path, "utf8")
  .trim()
  .split("\n")
  .map((line) => {
    const { question, answer: worked } = JSON.parse(line) as { question: string; answer: string };
    const answer = worked.split("####")[1]?.trim() ?? "";
    const steps = [...worked.matchAll(/<<(.*?)>>/g)].map(([, step], index) => `x${index + 1} = ${step}`);
    // The calculator's annotations leave out the steps of some solutions.
    if (!steps.at(-1)?.endsWith(`=${answer.replaceAll(",", "")}`)) return "incomplete";
    const { findings, support } = checkWorking(question, steps, { answer, unit: "" });
    if (findings[0]) console.log(`${findings[0].message.slice(0, 60)} | ${steps.join("; ")} | ${question}`);
    return findings.length > 0 ? "refused" : support;
  });
console.log(countBy(outcomes, (outcome) => outcome));
