import type { Answer } from "./answers/answer.ts";
import { closeness, sameDimension } from "./answers/equivalence.ts";
import { audit } from "./audit.ts";
import type { Audit, Grounds } from "./grounds.ts";
import { type Formulas, NO_FORMULAS } from "./physics/formula-schema.ts";
import type { ReasoningSettings } from "./settings.ts";
import {
  chosenValue,
  equivalent,
  type Kind,
  labelOf,
  looseSolution,
  type Solution,
  strictSolution,
} from "./solution.ts";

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
  const hasUnit = (): boolean => sameDimension(chosenValue(solution, kind), chosenValue(gold, kind));
  return {
    p1: Number(equivalent(solution, gold, kind)),
    p2: kind.task === "logic" ? premiseF1(solution.premises, gold.premises) : Number(hasUnit()),
    p3: depth(soundSteps),
    p3_counted: depth(solution.trace.filter((step) => step.trim() !== "").length),
  };
}

export interface Reward {
  total: number;
  /** Each is between 0 and 1, before its weight. */
  parts: Record<keyof ReasoningSettings["reward"], number>;
}

/** The RLVR reward of any text. If Z3 fails this throws, since a zero would teach the model that it was wrong. */
export async function reward(
  record: Grounds & Gold,
  completion: string,
  settings: Pick<ReasoningSettings, "reward" | "depth">,
  formulas: Formulas = NO_FORMULAS,
): Promise<Reward> {
  const wellFormed = strictSolution(completion);
  const solution = wellFormed ?? looseSolution(completion);
  if (!solution || solution.answer.trim() === "")
    return { total: 0, parts: { exact: 0, dense: 0, p2: 0, p3: 0, format: 0 } };
  const audited = await audit(solution, record, formulas);
  const { p1, p2, p3, p3_counted } = scoreSolution(solution, record, record, audited);
  const isLabelled = labelOf(record, record) !== null;
  const isAnotherProof =
    record.task === "logic" &&
    p1 === 1 &&
    audited.confirmed &&
    solution.premises.every((number) => number >= 1 && number <= record.premises_fol.length);
  const parts = {
    exact: p1,
    dense: isLabelled ? p1 : closeness(solution, record),
    p2: isAnotherProof ? 1 : p2,
    p3: settings.depth === "checked" ? p3 : p3_counted,
    format: Number(wellFormed !== null && wellFormed.explanation.trim() !== ""),
  };
  const names = Object.keys(parts) as (keyof typeof parts)[];
  return { total: names.reduce((sum, name) => sum + settings.reward[name] * parts[name], 0), parts };
}
