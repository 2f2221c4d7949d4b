import { z } from "zod";
import { reasoner } from "../../agents/reasoner.ts";
import type { Message } from "../core/records.ts";
import { type PreferenceRecord, SftRecord, segmentedCompletion } from "../core/training-records.ts";
import { renderPrompt, type Templates } from "../engine/prompts.ts";
import type { AnswerRow } from "./answer-row.ts";
import { groundsOf } from "./experts.ts";
import { Grounds } from "./grounds.ts";
import { makesPair } from "./preference.ts";
import { presentProblem } from "./present.ts";
import { type Problem, withoutGold } from "./problem.ts";
import type { ReasoningSettings } from "./settings.ts";
import { type Solution, solutionFields, strictSolution } from "./solution.ts";

/** A prompt, and all that `reward` needs to score a completion of it. */
export const RlvrRecord = SftRecord.omit({ completion: true, segments: true }).extend({
  ...Grounds.shape,
  answer: z.string(),
  unit: z.string(),
  premises: z.array(z.int()),
});
export type RlvrRecord = z.infer<typeof RlvrRecord>;

export interface ReasoningRecords {
  sft: SftRecord[];
  /** The SFT record again, with its weight on the answer. Keeping the rest keeps the format that `solve` reads. */
  calibration: SftRecord[];
  preference: PreferenceRecord[];
  rlvr: RlvrRecord[];
}

function completionOf(solution: Solution): Message[] {
  return segmentedCompletion(solutionFields(solution), {}).completion;
}

/** The training records that follow from a verified answer. It is pure, so `verify` can rebuild them. */
export function reasoningRecords(
  problem: Problem,
  row: AnswerRow,
  templates: Templates,
  settings: Pick<ReasoningSettings, "weights" | "calibration_weights">,
): ReasoningRecords {
  const { task, answer, unit, premises, verification } = row;
  const head = {
    task,
    source_id: row.id,
    group: problem.group,
    verified_by: [verification.level, ...row.provenance.checks, ...row.provenance.judges],
    prompt: renderPrompt(templates, reasoner, { problem: presentProblem(withoutGold(problem)) }),
  };
  const id = `${row.id}/${task}`;
  const chosen = completionOf(row);
  const seen = new Set([chosen[0]?.content]);
  // A draft that isn't a solution at all would teach only the format, which SFT already does.
  const preference = row.rejected_drafts.flatMap((rejection, index) => {
    const draft = strictSolution(rejection.text);
    if (!draft || !makesPair(draft, rejection, row, { task, options: problem.options })) return [];
    const rejected = completionOf(draft);
    if (seen.has(rejected[0]?.content)) return [];
    seen.add(rejected[0]?.content);
    const reason = rejection.findings.map(({ message }) => message).join(" ");
    return [{ id: `${id}/${index + 1}`, ...head, chosen, rejected, reason }];
  });
  return {
    sft: [{ id, ...head, ...segmentedCompletion(solutionFields(row), settings.weights) }],
    calibration: [{ id, ...head, ...segmentedCompletion(solutionFields(row), settings.calibration_weights) }],
    preference,
    rlvr: [{ id, ...head, ...groundsOf(problem, task, verification), answer, unit, premises }],
  };
}
