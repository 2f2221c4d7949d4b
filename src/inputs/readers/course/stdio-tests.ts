import type { Test } from "../../../sandbox/sandbox.ts";
import { type Entry, readText } from "../files.ts";
import { InputFault } from "../found.ts";
import { isProgram, nameWords } from "./names.ts";

const INPUT = /^(in|inputs?|stdin|entrada)$/;
const OUTPUT = /^(out|outputs?|stdout|expected|exp|ans|answer|salida)$/;

/** "tests/1.in" and "tests/1.out" have one key, and so have "inputs/a.txt" and "expected/a.txt". */
function sideOf({ path }: Entry): { key: string; side: "input" | "output" | undefined } {
  const words = nameWords(path).split(" ");
  const isMark = (word: string): boolean => INPUT.test(word) || OUTPUT.test(word);
  const mark = /\.(csv|tsv|json|md)$/i.test(path) || isProgram(path) ? undefined : words.findLast(isMark);
  const key = words.filter((word) => !isMark(word) && word !== "txt").join(" ");
  return { key, side: mark === undefined ? undefined : INPUT.test(mark) ? "input" : "output" };
}

/** Files that hold a program's input, each with the file of what it should print. */
export function stdioPairs(entries: readonly Entry[]): [input: Entry, output: Entry][] {
  const files = entries.map((entry) => ({ entry, ...sideOf(entry) }));
  const outputs = new Map(files.filter(({ side }) => side === "output").map(({ key, entry }) => [key, entry]));
  return files
    .filter(({ side }) => side === "input")
    .flatMap(({ entry, key }): [Entry, Entry][] => {
      const output = outputs.get(key);
      if (output) return [[entry, output]];
      if (!entry.path.endsWith(".in")) return [];
      const missing = entry.path.replace(/in$/, "out");
      throw new InputFault(`${entry.path} has no ${missing} beside it. Add the expected output.`);
    });
}

export async function stdioTest([input, output]: [Entry, Entry]): Promise<Test> {
  return { kind: "stdio", input: await readText(input.place), expected: await readText(output.place) };
}
