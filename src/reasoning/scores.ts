import type { Answer } from "./answers/answer.ts";
import { closeness, sameDimension } from "./answers/equivalence.ts";
import type { Audit, Grounds } from "./grounds.ts";
import type { ReasoningSettings } from "./settings.ts";
import { chosenValue, equivalent, type Kind, labelOf, type Solution } from "./solution.ts";

/** What a solution is scored against. */
export interface Gold extends Answer {
  premises: readonly number[];
}

/** Each is between 0 and 1. */
export interface Scores {
  /** The answer is right. */
  p1: number;
  /** Logic: the F1 of the premises. Physics: the unit has gold's dimension. */
  p2: number;
  /** Depth, from the distinct steps that check out. */
  p3: number;
  /** Depth as the paper has it, from the number of steps, whatever they say. */
  p3_counted: number;
}

export const NO_SCORES: Scores = { p1: 0, p2: 0, p3: 0, p3_counted: 0 };

/** The number of steps that earns a P3 of 1. */
const FULL_DEPTH = 4;

function depth(steps: number): number {
  return Math.min(1, steps / FULL_DEPTH);
}

function premiseF1(cited: readonly number[], gold: readonly number[]): number {
  const [chosen, wanted] = [new Set(cited), new Set(gold)];
  const shared = [...chosen].filter((number) => wanted.has(number)).length;
  return chosen.size + wanted.size === 0 ? 1 : (2 * shared) / (chosen.size + wanted.size);
}

export function scoreSolution(
  solution: Solution,
  gold: Gold,
  kind: Kind,
  { soundSteps }: Pick<Audit, "soundSteps">,
): Scores {
  const hasUnit = (): boolean => sameDimension(chosenValue(solution, kind), chosenValue(gold, kind), kind.parse);
  return {
    p1: Number(equivalent(solution, gold, kind)),
    p2: kind.task === "logic" ? premiseF1(solution.premises, gold.premises) : Number(hasUnit()),
    p3: depth(soundSteps),
    p3_counted: depth(solution.trace.filter((step) => step.trim() !== "").length),
  };
}

/** Each is between 0 and 1, before its weight. */
export type RewardParts = Record<keyof ReasoningSettings["reward"], number>;

/** The parts of a reward that are paid for the answer. Any minimal proof's premises are as good as gold's. */
export function answerParts(
  solution: Solution,
  record: Grounds & Gold & Kind,
  isProved: boolean,
): Pick<RewardParts, "exact" | "dense" | "p2"> {
  const { p1, p2 } = scoreSolution(solution, record, record, { soundSteps: 0 });
  const isAnotherProof =
    record.task === "logic" &&
    p1 === 1 &&
    isProved &&
    solution.premises.every((number) => number >= 1 && number <= record.premises_fol.length);
  return {
    exact: p1,
    dense: labelOf(record, record) === null ? closeness(solution, record, record.parse) : p1,
    p2: isAnotherProof ? 1 : p2,
  };
}
