/** What no teacher would leave behind. A fix that adds any has gone round the student's mistake, or stopped halfway. */

import { endOf, flatten, outline, type Statement, tokenCount } from "../outline.ts";
import type { Splice } from "../splice.ts";
import { edited } from "./variants.ts";

/** Code that does nothing. `removal` takes it out, where that leaves a program. */
interface Junk {
  line: Statement;
  cost: number;
  removal: Pick<Splice, "start" | "end"> | null;
}

const JUNK_COST = 6;
const LOOP_ELSE_COST = 5;
const MAX_TIDYING_ROUNDS = 3;

const isLoop = (line: Statement | undefined): boolean => /^(for|while) /.test(line?.key ?? "");

/** Statements after a `return`, a loop that never repeats, or one with a stray `else`. */
function oddFlowIn(block: readonly Statement[]): number {
  const exit = block.findIndex(({ key }) => /^(return|break|continue|raise)\b/.test(key));
  return block.reduce((sum, line, index) => {
    if (exit >= 0 && index > exit) return sum + (line.key === "pass" ? 0 : JUNK_COST + tokenCount(line));
    const isLoopElse = line.key === "else :" && isLoop(block[index - 1]);
    const runsOnce = isLoop(line) && line.body.some(({ key }) => /^(return|break)\b/.test(key));
    return sum + (isLoopElse ? LOOP_ELSE_COST : 0) + (runsOnce ? tokenCount(line) : 0) + oddFlowIn(line.body);
  }, 0);
}

const assignedBy = ({ tokens: [name, sign] }: Statement): string =>
  name?.kind === "name" && /^[-+*]?=$/.test(sign?.text ?? "") ? name.text : "";

const loopedOver = ({ key }: Statement): string => /^for .* in (\S+) :$/.exec(key)?.[1] ?? "";

/** The names that a line reads, also inside an f-string. */
function readBy(line: Statement): string[] {
  return line.tokens.slice(assignedBy(line) ? 1 : 0).flatMap(({ kind, text }) => {
    if (kind === "string") return /^r?f/i.test(text) ? text.split(/[^\p{L}\p{N}_]+/u) : [];
    return kind === "name" ? [text] : [];
  });
}

/** A value that is thrown away, such as `(1)`. */
function isBareValue({ key, tokens }: Statement): boolean {
  const calls = tokens.some(({ text }, at) => text === "(" && /[\p{L}\p{N}_)\]]$/u.test(tokens[at - 1]?.text ?? ""));
  const acts = tokens.some(
    ({ kind, text }) =>
      (kind === "keyword" && !/^(True|False|None)$/.test(text)) || /^(:|([-+*/%&|^@:]+|<<|>>)?=)$/.test(text),
  );
  return !calls && !acts && key !== "...";
}

/** The `or []` of `if xs == () or []:`. */
const IDLE_OPERAND = /^(?:if|elif|while) .* (or (?:\[ \]|\( \)|0|None|False)) :$/;

function junkIn(definition: Statement): Junk[] {
  const lines = flatten([definition]);
  const read = new Set(lines.flatMap(readBy));
  const isEmptyStart = ({ key }: Statement): boolean => /^\S+ = (\( \)|\[ \])$/.test(key);
  const staysEmpty = (name: string): boolean => {
    const writers = lines.filter((line) => assignedBy(line) === name);
    const isOnlyLoopedOver = lines.every((line) => loopedOver(line) === name || !readBy(line).includes(name));
    return writers.length > 0 && writers.every(isEmptyStart) && isOnlyLoopedOver;
  };
  const isIdle = (line: Statement): boolean => {
    if (assignedBy(line)) return !read.has(assignedBy(line));
    return loopedOver(line) ? staysEmpty(loopedOver(line)) : isBareValue(line);
  };
  return lines.flatMap((parent) =>
    parent.body.flatMap((line): Junk[] => {
      const operand = IDLE_OPERAND.exec(line.key)?.[1]?.split(" ").length;
      if (operand) {
        const [start = 0, end = 0] = [line.tokens.at(-2 - operand)?.end, line.tokens.at(-1)?.start];
        return [{ line, cost: JUNK_COST, removal: { start, end } }];
      }
      if (parent.key.startsWith("class ") || !isIdle(line)) return [];
      const whole = parent.body.length > 1 ? line : parent.key === "else :" ? parent : null;
      return [
        { line, cost: JUNK_COST + tokenCount(line), removal: whole && { start: whole.start, end: endOf(whole) } },
      ];
    }),
  );
}

/** Only in functions, since a test may read any other variable. What was junk already is the student's to keep. */
function addedJunk(before: readonly Statement[], after: readonly Statement[]): Junk[] {
  const junkOf = (top: readonly Statement[]): Junk[] =>
    top.filter(({ key }) => /^(def|class) /.test(key)).flatMap(junkIn);
  const junk = junkOf(after);
  const own = new Set(junk.length > 0 ? junkOf(before).map(({ line }) => line.key) : []);
  return junk.filter(({ line }) => !own.has(line.key));
}

export function addedClutter(code: string, fixed: string): number {
  const [before, after] = [outline(code), outline(fixed)];
  const oddFlow = Math.max(0, oddFlowIn(after) - oddFlowIn(before));
  return addedJunk(before, after).reduce((sum, { cost }) => sum + cost, oddFlow);
}

/** The fix without the junk that it made. An unused value may come from a call that matters, so run the result. */
export function tidied(code: string, fixed: string): string {
  let tidy = fixed;
  for (let round = 0; round < MAX_TIDYING_ROUNDS; round++) {
    const spans = addedJunk(outline(code), outline(tidy)).flatMap(({ removal }) => removal ?? []);
    const outer = spans.filter(
      (span, at) => !spans.slice(0, at).some(({ start, end }) => start <= span.start && span.start < end),
    );
    if (outer.length === 0) break;
    tidy = edited(
      tidy,
      outer.map((span) => ({ kind: "drop", ...span, insert: "" })),
    );
  }
  return tidy;
}
