import { uniqBy } from "es-toolkit/array";
import type { Provenance } from "../core/records.ts";
import { acceptedOutcome } from "../engine/outcome-cache.ts";
import type { Store } from "../store/store.ts";
import type { Dialogue } from "../tutoring/dialogue.ts";
import { dialogueId } from "../tutoring/dialogue.ts";
import { dialogueTask, planTask, profileTask } from "../tutoring/tasks.ts";
import { planningRecords, type RecordSettings, tutoringRecords } from "../tutoring/training-records.ts";
import type { CaseRow } from "./files.ts";
import { type Decisions, NO_DECISIONS } from "./reviews/decisions.ts";
import type { CorpusWriter } from "./writer.ts";

function joined(parts: [Provenance, ...Provenance[]]): Provenance {
  return {
    models: parts.flatMap(({ models }) => models),
    prompts: parts.flatMap(({ prompts }) => prompts),
    seed: parts[0].seed,
    drafts: parts.reduce((sum, { drafts }) => sum + drafts, 0),
    checks: parts.flatMap(({ checks }) => checks),
    judges: parts.flatMap(({ judges }) => judges),
  };
}

/** An accepted dialogue, put together from the stored outcomes of its three tasks. */
export async function loadDialogue(
  store: Store,
  kase: Pick<CaseRow, "id" | "split">,
  variant: string,
  storedAs = dialogueId(kase.id, variant),
): Promise<Dialogue> {
  const id = dialogueId(kase.id, variant);
  const outcomes = await Promise.all([
    acceptedOutcome(store, planTask, kase.id),
    acceptedOutcome(store, profileTask, kase.id),
    acceptedOutcome(store, dialogueTask, storedAs),
  ]);
  const [{ value: plan }, { value: profile }, { value: dialogue }] = outcomes;
  return {
    id,
    case_id: kase.id,
    variant,
    split: kase.split,
    plan: plan.value,
    profile: profile.value,
    turns: [...dialogue.value.turns],
    attempt: dialogue.rejected.length + 1,
    ...(dialogue.value.draws && { draws: [...dialogue.value.draws] }),
    rejected_plans: plan.rejected,
    rejected_dialogues: dialogue.rejected,
    recorded: [...plan.recorded, ...profile.recorded, ...dialogue.recorded],
    provenance: joined([plan.provenance, profile.provenance, dialogue.provenance]),
    rules: uniqBy(
      outcomes.flatMap(({ rules }) => rules),
      ({ name }) => name,
    ),
  };
}

/** Writes a case, its accepted dialogues, and the training records of those that no review leaves out. */
export function writeCase(
  writer: CorpusWriter,
  kase: CaseRow,
  dialogues: Dialogue[],
  settings: RecordSettings,
  decisions: Decisions = NO_DECISIONS,
): void {
  writer.add("cases", kase);
  writer.include("dialogues");
  for (const dialogue of dialogues) writer.add("dialogues", dialogue);
  const taught = dialogues.filter((dialogue) => !decisions.leavesOut(dialogue));
  const [first] = taught;
  for (const record of first ? planningRecords(kase, first, settings) : []) writer.add("sft", record, kase.split);
  for (const dialogue of taught) {
    const { sft, preference } = tutoringRecords(kase, dialogue, settings);
    for (const record of sft) writer.add("sft", record, kase.split);
    for (const record of preference) writer.add("preference", record, kase.split);
  }
}
