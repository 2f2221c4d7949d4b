import { trainedPlanner } from "../../agents/trained-planner.ts";
import { trainedTutor } from "../../agents/trained-tutor.ts";
import { tutor } from "../../agents/tutor.ts";
import type { AdmittedCase } from "../cases/case.ts";
import type { RejectedDraft } from "../core/records.ts";
import {
  type PreferenceRecord,
  type SftRecord,
  segmentedCompletion,
  type WeighedKeys,
} from "../core/training-records.ts";
import type { CheckInfo } from "../engine/checks.ts";
import { versionIn } from "../engine/fingerprint.ts";
import { renderPrompt, type Templates } from "../engine/prompts.ts";
import type { AnyTask } from "../engine/task.ts";
import { checksOf } from "../engine/task.ts";
import { FAILED_ATTEMPTS } from "../engine/verifier.ts";
import { fenced, visibleCase } from "./case-text.ts";
import { isConfirmed, replyKeepsFixBack, type TutorTurn } from "./checks/tutor-checks.ts";
import type { Dialogue, Turn } from "./dialogue.ts";
import { type AwaitingTutor, decisionsFor, replay } from "./dialogue-state.ts";
import { dialogueValues, planText } from "./dialogue-text.ts";
import type { TutoringSettings } from "./settings.ts";
import { answerWith, type OwnStates, ownStatesText } from "./states.ts";
import { dialogueTask, planTask } from "./tasks.ts";

/** Records are a function of the exported case and dialogue alone, so that `verify` can rebuild them. */

export interface RecordSettings {
  templates: Templates;
  /** They say which of a row's checks were on its plan, and which on its turns. */
  checks: readonly CheckInfo[];
  settings: Pick<TutoringSettings, "weights" | "planning_repeats" | "states">;
}

/** The placeholders of the prompt that a planner is trained on and deployed with. */
export function trainedPlannerValues(kase: AdmittedCase): Record<(typeof trainedPlanner.inputs)[number], string> {
  return { ...visibleCase(kase), correct_code: fenced(kase.correct_code) };
}

/** The placeholders of the prompt that a tutor is trained on and deployed with. */
export function trainedTutorValues(awaitingTutor: AwaitingTutor): Record<(typeof trainedTutor.inputs)[number], string> {
  return {
    ...visibleCase(awaitingTutor.kase),
    ...dialogueValues(awaitingTutor),
    plan: planText(awaitingTutor.plan),
    states: ownStatesText(awaitingTutor.states, "tutor"),
  };
}

function verifiedBy({ provenance }: Dialogue, task: AnyTask, checks: readonly CheckInfo[]): string[] {
  const names = [...checksOf(task, checks), ...task.bindings.map(({ agent }) => agent)].map(({ name }) => name);
  return [...provenance.checks, ...provenance.judges].filter((name) => names.includes(name));
}

/** A case's plan is the same in each of its dialogues, so any one of them will do. */
export function planningRecords(
  kase: AdmittedCase,
  dialogue: Dialogue,
  { templates, settings, checks }: RecordSettings,
): SftRecord[] {
  const steps = dialogue.plan.steps.map(({ id, kind, objective }) => ({ id, kind, objective }));
  return Array.from({ length: settings.planning_repeats }, (_, copy) => ({
    id: `${kase.id}/plan/${copy + 1}`,
    task: "planning",
    source_id: kase.id,
    group: kase.group,
    verified_by: verifiedBy(dialogue, planTask, checks),
    prompt: renderPrompt(templates, trainedPlanner, trainedPlannerValues(kase)),
    ...segmentedCompletion({ summary: dialogue.plan.summary, steps }, settings.weights),
  }));
}

/** The tutor's turn as a record teaches it: with the drawn state. */
export function taughtTurn(turn: Turn, awaitingTutor: AwaitingTutor): TutorTurn {
  return { state: turn.state, decisions: decisionsFor(awaitingTutor, turn.demonstrated), reply: turn.tutor };
}

/** The first release weighed the whole list of decisions, and its rows keep their records. */
function weighedKeysOf({ rules }: Dialogue): WeighedKeys {
  return versionIn(rules, "task", dialogueTask.kind) === 1 ? {} : { decisions: "demonstrated" };
}

export function recordId({ id }: Dialogue, { turns }: AwaitingTutor): string {
  return `${id}/${String(turns.length + 1).padStart(3, "0")}`;
}

/** A draft says what a good turn isn't only where it could be read, and its fault is confirmed. */
function rejectedForContent(
  { text, findings }: RejectedDraft,
  { rules, provenance }: Dialogue,
  states: OwnStates,
): TutorTurn | null {
  // The first finding is one that rejected it. Later ones may only have been recorded.
  if (findings.slice(0, 1).every(({ check }) => FAILED_ATTEMPTS.includes(check))) return null;
  // The first release made a pair of any other, and its rows keep their pairs.
  const isReleased = versionIn(rules, "check", replyKeepsFixBack.name) === 1;
  const binding = findings.filter(({ check }) => provenance.checks.includes(check));
  if (!isReleased && !binding.some(isConfirmed)) return null;
  return answerWith<TutorTurn>(tutor.output, states).parse(JSON.parse(text));
}

export function tutoringRecords(
  kase: AdmittedCase,
  dialogue: Dialogue,
  { templates, settings, checks }: RecordSettings,
): { sft: SftRecord[]; preference: PreferenceRecord[] } {
  const sft: SftRecord[] = [];
  const preference: PreferenceRecord[] = [];
  const verified_by = verifiedBy(dialogue, dialogueTask, checks);
  for (const { turn, awaitingTutor } of replay(kase, dialogue, settings.states)) {
    const id = recordId(dialogue, awaitingTutor);
    const prompt = renderPrompt(templates, trainedTutor, trainedTutorValues(awaitingTutor));
    const shared = { task: "tutoring", source_id: dialogue.id, group: kase.group, verified_by, prompt };
    const { completion, segments } = segmentedCompletion(
      { ...taughtTurn(turn, awaitingTutor) },
      settings.weights,
      weighedKeysOf(dialogue),
    );
    sft.push({ id, ...shared, completion, segments });
    const seen = new Set([completion[0]?.content]);
    for (const [index, draft] of turn.rejected_tutor.entries()) {
      const worse = rejectedForContent(draft, dialogue, awaitingTutor.states);
      const content = JSON.stringify(worse);
      if (worse === null || seen.has(content)) continue;
      seen.add(content);
      const reason = draft.findings.map(({ message }) => message).join(" ");
      preference.push({
        id: `${id}/${index + 1}`,
        ...shared,
        chosen: completion,
        rejected: [{ role: "assistant", content }],
        reason,
      });
    }
  }
  return { sft, preference };
}
