import { dropWhile, takeWhile } from "es-toolkit/array";
import type { Breakpoint } from "../models/models.ts";

/** Where a placeholder's value lies in a rendered prompt. */
export interface FilledPlaceholder {
  name: string;
  message: number;
  start: number;
  end: number;
}

/** The same in every call about one case or problem. */
const OF_THE_CASE = new Set(["problem", "tests", "buggy_code", "failure", "correct_code", "bugs"]);
/** New in every turn, so that nothing after one is met again. */
const OF_THE_TURN = new Set([
  "latest_code",
  "result",
  "progress",
  "repairs",
  "focus",
  "code_rule",
  "state",
  "turn",
  "reply",
]);
const NEXT_SPEAKER = /\n\n(?=(Student|Tutor): )/g;

/**
 * Where later calls are likely to begin as this one does: after the instructions, the case, what is fixed for the
 * dialogue, and each turn of the history. A cached prefix is found only at such a place, so the places in a history
 * must stay where they were as it grows.
 */
export function breakpointsOf(texts: readonly string[], placements: readonly FilledPlaceholder[]): Breakpoint[] {
  const prefix = (message: number, offset: number): Breakpoint => ({ message, offset, kind: "prefix" });
  const history = placements.find(({ name }) => name === "history" || OF_THE_TURN.has(name));
  const fixed = takeWhile(placements, (placement) => placement !== history);
  const isOfTheCase = ({ name }: FilledPlaceholder): boolean => OF_THE_CASE.has(name);
  const ofTheCase = takeWhile(
    dropWhile(fixed, (placement) => !isOfTheCase(placement)),
    isOfTheCase,
  );

  // A placeholder in a system message, ahead of the case, is taken to be part of the instructions.
  const first = texts.length > 1 ? (ofTheCase[0] ?? history) : placements[0];
  const found = [prefix(0, first?.message === 0 ? first.start : (texts[0]?.length ?? 0))];
  const last = ofTheCase.at(-1);
  if (last) found.push(prefix(last.message, last.end));

  if (history?.name !== "history") return found;
  const { message, start, end } = history;
  const turnEnds = [...(texts[message] ?? "").slice(start, end).matchAll(NEXT_SPEAKER)].map(
    ({ index }) => start + index,
  );
  const turns = [...turnEnds, end].map((offset): Breakpoint => ({ message, offset, kind: "turn" }));
  return [...found, prefix(message, start), ...turns];
}
