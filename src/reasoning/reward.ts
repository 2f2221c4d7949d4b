import type { Finding } from "../core/records.ts";
import { auditWorking, type WorkingAudit } from "./audit.ts";
import type { Grounds } from "./grounds.ts";
import { negation } from "./logic/formula.ts";
import { allNumbers, entails } from "./logic/prove.ts";
import { areVerdicts, claimOf, readTheory } from "./logic/theory.ts";
import { withZ3 } from "./logic/z3.ts";
import { paperParts } from "./paper-reward.ts";
import { type Formulas, NO_FORMULAS } from "./physics/formula-schema.ts";
import { answerParts, type Gold, type RewardParts } from "./scores.ts";
import { DEFAULT_WORKING_REWARD, type ReasoningSettings } from "./settings.ts";
import { equivalent, formatAnswer, looseSolution, type Solution, siValueOf, strictSolution } from "./solution.ts";

export type RewardSettings = Pick<ReasoningSettings, "reward" | "depth" | "working_reward">;

export interface Reward {
  total: number;
  parts: RewardParts;
  /** Why it isn't higher. */
  findings: Finding[];
}

/** What working earns when nothing is wrong with it, but its last link to the answer can't be checked. */
const PARTIAL_CREDIT = 0.5;
/** More findings cost no more, so that a right answer always beats a wrong one. */
const MOST_PENALTIES = 2;

/** Gold, or the solution's option where the premises prove both. */
async function goldFor(solution: Solution, record: Grounds & Gold): Promise<Grounds & Gold> {
  if (record.task !== "logic" || areVerdicts(record.options) || equivalent(solution, record, record)) return record;
  const { errors, ...theory } = readTheory(record);
  const [own, gold] = [solution, record].map(({ answer }) => claimOf(answer, theory, record.options));
  if (errors.length > 0 || !own || !gold) return record;
  const areBothProved = await withZ3(async (ask) => {
    const follows = async (claim: typeof own): Promise<boolean> =>
      (await entails(ask, theory.premises, allNumbers(theory.premises), claim)).status === "proved";
    return (await follows(own)) && (await follows(gold)) && !(await follows(negation(own)));
  });
  return areBothProved ? { ...record, answer: solution.answer } : record;
}

/** All or nothing for a working as a whole, so that no added step can raise it. */
function workingCredit(audited: WorkingAudit, record: Grounds & Gold, p2: number): number {
  if (audited.confirmed) return 1;
  // An answer in words, or a question with no formula, is one that no step can be seen to reach.
  const isUnreachable =
    record.task === "logic"
      ? record.goals_fol.length === 0 && record.premises.length > 1 && p2 === 1
      : siValueOf(record, record) === null && !/\d/.test(record.answer);
  const isSoundSoFar = isUnreachable && audited.findings.length === 0 && audited.soundSteps > 0;
  return audited.restsOnRecall || isSoundSoFar ? PARTIAL_CREDIT : 0;
}

function weighted(parts: RewardParts, weights: RewardSettings["reward"]): number {
  return (["exact", "dense", "p2", "p3", "format"] as const).reduce(
    (sum, name) => sum + weights[name] * parts[name],
    0,
  );
}

function answerFindings(solution: Solution, gold: Gold, { exact, format }: RewardParts): Finding[] {
  const wrong = {
    check: "wrong_answer",
    message: `The answer is ${formatAnswer(gold)}, not ${formatAnswer(solution)}.`,
  };
  const malformed = {
    check: "format",
    message: "The reply isn't exactly the JSON object asked for, with an explanation.",
  };
  return [...(exact ? [] : [wrong]), ...(format ? [] : [malformed])];
}

/** The RLVR reward of any text. If Z3 fails this throws, since a zero would teach the model that it was wrong. */
export async function reward(
  record: Grounds & Gold,
  completion: string,
  settings: RewardSettings,
  formulas: Formulas = NO_FORMULAS,
): Promise<Reward> {
  const wellFormed = strictSolution(completion);
  const solution = wellFormed ?? looseSolution(completion);
  if (!solution || solution.answer.trim() === "") {
    const findings = [{ check: "format", message: 'The reply has no "answer".' }];
    return { total: 0, parts: { exact: 0, dense: 0, p2: 0, p3: 0, format: 0 }, findings };
  }
  const format = Number(wellFormed !== null && wellFormed.explanation.trim() !== "");
  const { working_reward = DEFAULT_WORKING_REWARD } = settings;
  if (!working_reward || settings.depth === "counted") {
    const parts = { ...(await paperParts(solution, record, settings.depth, formulas)), format };
    return { total: weighted(parts, settings.reward), parts, findings: answerFindings(solution, record, parts) };
  }
  const gold = await goldFor(solution, record);
  const audited = await auditWorking(solution, record, formulas);
  // Steps that there are no formulas to check are not refuted.
  const faults = record.task === "logic" && record.premises_fol.length === 0 ? [] : audited.findings;
  const answered = answerParts(solution, gold, audited.confirmed);
  // With no proof and no premises in gold, there is nothing to hold the cited ones against.
  const isUnproved = record.task === "logic" && record.goals_fol.length === 0;
  const p2 = isUnproved && record.premises.length === 0 ? answered.exact : answered.p2;
  // The checker knows no laws, so working that reaches a wrong answer has used a wrong one.
  const parts = { ...answered, p2, p3: answered.exact * workingCredit(audited, gold, answered.p2), format };
  const { share, penalty } = working_reward;
  const earned = (1 - share) * weighted(parts, settings.reward) + share * parts.p3;
  const total = Math.max(0, earned - penalty * Math.min(faults.length, MOST_PENALTIES));
  const isUnchecked = parts.exact === 1 && parts.p3 < 1 && faults.length === 0;
  const unchecked = {
    check: "unchecked_working",
    message: "Nothing in the working is refuted, but it can't be followed from the question to the answer.",
  };
  return {
    total: Number(total.toFixed(9)),
    parts,
    findings: [...answerFindings(solution, gold, parts), ...faults, ...(isUnchecked ? [unchecked] : [])],
  };
}
