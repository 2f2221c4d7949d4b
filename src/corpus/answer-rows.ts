import type { Split } from "../core/records.ts";
import { acceptedOutcome } from "../engine/outcome-cache.ts";
import type { Templates } from "../engine/prompts.ts";
import type { AnswerRow } from "../reasoning/answer-row.ts";
import { answerTask } from "../reasoning/answer-task.ts";
import { reasoningRecords } from "../reasoning/records.ts";
import type { ReasoningSettings } from "../reasoning/settings.ts";
import type { Store } from "../store/store.ts";
import type { ProblemRow } from "./files.ts";
import { type Decisions, NO_DECISIONS } from "./reviews/decisions.ts";
import type { CorpusWriter } from "./writer.ts";

export async function loadAnswer(store: Store, storedAs: string, split: Split): Promise<AnswerRow> {
  const { value, rules } = await acceptedOutcome(store, answerTask, storedAs);
  const { id, ...rest } = value;
  return { id, split, ...rest, rules };
}

/** Writes an accepted answer and its training records unless a review leaves it out. */
export function writeAnswer(
  writer: CorpusWriter,
  problem: ProblemRow,
  answer: AnswerRow,
  {
    templates,
    settings,
  }: { templates: Templates; settings: Pick<ReasoningSettings, "weights" | "calibration_weights"> },
  decisions: Decisions = NO_DECISIONS,
): void {
  writer.add("answers", answer);
  if (decisions.leavesOut(answer)) return;
  const records = reasoningRecords(problem, answer, templates, settings);
  for (const kind of ["sft", "calibration", "preference", "rlvr"] as const) {
    for (const record of records[kind]) writer.add(kind, record, problem.split);
  }
}
