import { compareText } from "../../core/hash.ts";
import type { RejectedDraft, Rejection } from "../../core/records.ts";
import type { CheckInfo } from "../../engine/checks.ts";
import type { AnswerRow } from "../../reasoning/answer-row.ts";
import { answerTask } from "../../reasoning/answer-task.ts";
import type { Dialogue } from "../../tutoring/dialogue.ts";
import type { TutoringSettings } from "../../tutoring/settings.ts";
import { createCatchCounter } from "./catches.ts";
import { type Credits, createCredits } from "./credits.ts";
import { createRepetitionMeter } from "./repetition.ts";
import type { ReasonCount, Report } from "./report.ts";
import { countDialogue, noCounts, type VariantCounts, variantReport } from "./variant-report.ts";

const SAMPLE_ROUNDS = 3;

/** The parts of the report that are counted from the rows as they are written. */
export interface Tally {
  input: Credits["input"];
  dialogue(dialogue: Dialogue, options: { isCasesFirst: boolean }): void;
  answer(answer: AnswerRow): void;
  rejection(rejection: Rejection): void;
  totals(): Pick<
    Report,
    | "rejected"
    | "answers"
    | "mix"
    | "reasons"
    | "regenerations"
    | "checks"
    | "judges"
    | "sample"
    | "sources"
    | "models"
    | "repetition"
  > & {
    dialogues: Omit<Report["dialogues"], "rejected">;
  };
}

function reasonCounter(): { add(stage: string, check: string, example: string): void; counts(): ReasonCount[] } {
  const counts = new Map<string, ReasonCount>();
  return {
    add(stage, check, example) {
      const reason = counts.get(`${stage} ${check}`) ?? { stage, check, count: 0, example };
      reason.count++;
      counts.set(`${stage} ${check}`, reason);
    },
    counts: () => [...counts.values()].sort((a, b) => b.count - a.count || compareText(a.check, b.check)),
  };
}

export function createTally(settings: TutoringSettings, checks: readonly CheckInfo[]): Tally {
  const catches = createCatchCounter(checks);
  const credits = createCredits();
  const repetition = createRepetitionMeter();
  const seen = new Map(Object.keys(settings.variants).map((name) => [name, noCounts()]));
  const dialogues = { accepted: 0, turns: 0, by_split: { train: 0, validation: 0, test: 0 } };
  const answers: Report["answers"] = {
    accepted: 0,
    rejected: 0,
    disputed: 0,
    by_task: { logic: 0, physics: 0 },
    by_level: { proved: 0, formalized: 0, reproduced: 0, recomputed: 0, unverified: 0 },
  };
  const [reasons, regenerations] = [reasonCounter(), reasonCounter()];
  const judges = new Set<string>();
  let sample: Report["sample"] = null;
  let rejected = 0;

  function drafts(stage: string, all: readonly RejectedDraft[]): void {
    for (const [finding] of all.map(({ findings }) => findings)) {
      if (finding) regenerations.add(stage, finding.check, finding.message);
    }
  }

  return {
    input: credits.input,
    dialogue(row, { isCasesFirst }) {
      const { id, variant, split, turns, provenance } = row;
      catches.dialogue(row, isCasesFirst);
      credits.written(provenance);
      countDialogue(seen.get(variant) as VariantCounts, row);
      dialogues.accepted++;
      dialogues.turns += turns.length;
      dialogues.by_split[split]++;
      for (const turn of turns) {
        repetition.add(turn.tutor);
        drafts("student", turn.rejected_student);
        drafts("tutor", turn.rejected_tutor);
      }
      if (isCasesFirst) drafts("plan", row.rejected_plans);
      drafts("dialogue", row.rejected_dialogues);
      for (const judge of provenance.judges) judges.add(judge);
      sample ??= {
        id,
        turns: turns.slice(0, SAMPLE_ROUNDS).map(({ state, student, tutor }) => ({ state, student, tutor })),
      };
    },
    answer({ task, verification, rejected_drafts, provenance }) {
      credits.written(provenance);
      catches.answer({ rejected_drafts, verification });
      for (const judge of provenance.judges) judges.add(judge);
      answers.accepted++;
      answers.by_task[task]++;
      answers.by_level[verification.level]++;
      drafts(answerTask.kind, rejected_drafts);
    },
    rejection(row) {
      const { stage, check, reason } = row;
      catches.rejection(row);
      if (stage === answerTask.kind) answers.rejected++;
      if (check === "disputed_gold") answers.disputed++;
      rejected++;
      reasons.add(stage, check, reason);
    },
    totals: () => ({
      rejected,
      mix: Object.fromEntries([...seen].map(([name, counts]) => [name, variantReport(settings, name, counts)])),
      dialogues,
      answers,
      reasons: reasons.counts(),
      regenerations: regenerations.counts(),
      checks: catches.counts(),
      judges: [...judges],
      ...credits.totals(),
      repetition: repetition.measure(),
      sample,
    }),
  };
}
