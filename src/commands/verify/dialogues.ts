import { namedList } from "../../core/records.ts";
import { plural } from "../../core/text.ts";
import type { CaseRow } from "../../corpus/files.ts";
import type { Manifest } from "../../corpus/manifest.ts";
import { modeOf } from "../../engine/checks.ts";
import type { Dialogue } from "../../tutoring/dialogue.ts";
import { dialogueId } from "../../tutoring/dialogue.ts";
import {
  afterTurn,
  type DialogueState,
  isFinished,
  openingState,
  openSteps,
  replay,
} from "../../tutoring/dialogue-state.ts";
import { idsText } from "../../tutoring/dialogue-text.ts";
import { dialogueTask, planTask, profileTask } from "../../tutoring/tasks.ts";
import { plannerBinding, profilerBinding } from "../../tutoring/writers.ts";
import type { CheckSet } from "./checks.ts";
import { compareClaims, compareRules, findingsUnder, repeatChecks } from "./checks.ts";
import { compareFields } from "./difference.ts";
import { checkDraws } from "./draws.ts";
import type { Rerunner } from "./executions.ts";
import { type RowFindings, within } from "./report.ts";
import { checkRound } from "./turns.ts";

export interface CaseVerification extends CheckSet {
  kase: CaseRow;
  rerunner: Rerunner;
}

export const DIALOGUE_TASKS = [planTask, profileTask, dialogueTask];

export const VERIFIERS = DIALOGUE_TASKS.flatMap(({ bindings }) => bindings.filter(({ isVerifier }) => isVerifier));

/** A plan or profile may have been kept from an earlier model, so only the turns' authors must be the manifest's. */
function checkProvenance(
  { provenance }: Dialogue,
  { checks, models, settings }: Manifest,
  findings: RowFindings,
): void {
  const authors = dialogueTask.bindings.flatMap(({ agent, role = agent.role, offline }) => {
    const label = models[role]?.label ?? (offline && "offline");
    return label && modeOf(checks, agent.name) !== "off" ? [[agent.name, label]] : [];
  });
  const ofTurns = provenance.models.filter(({ name }) =>
    dialogueTask.bindings.some(({ agent }) => agent.name === name),
  );
  const asked = provenance.models.map(({ name }) => name);
  const derived = {
    seed: settings.seed,
    models: namedList(Object.fromEntries(authors)),
    judges: VERIFIERS.map(({ agent }) => agent.name).filter(
      (name) => asked.includes(name) && modeOf(checks, name) === "on",
    ),
  };
  compareFields({ ...provenance, models: ofTurns }, derived, "the manifest", within(findings, "Provenance"));
}

function checkEnding(last: DialogueState, maxRounds: number, findings: RowFindings): void {
  if (last.turns.length > maxRounds) {
    findings.disagree("round_cap", `It has ${plural(last.turns.length, "round")}, but the cap is ${maxRounds}.`);
  }
  if (isFinished(last)) return;
  const tests = last.assessment.execution.passed ? "the tests pass" : "a test still fails";
  const open = idsText(openSteps(last).map(({ id }) => id));
  findings.disagree("ending", `It ends unfinished: ${tests}; steps open: ${open}.`);
}

export async function checkDialogue(
  dialogue: Dialogue,
  verification: CaseVerification,
  findings: RowFindings,
): Promise<void> {
  const { kase, manifest } = verification;
  const { tutoring } = manifest.settings;
  const { variant } = dialogue;
  compareFields(dialogue, { id: dialogueId(kase.id, variant), split: kase.split }, "its case", findings);
  compareFields(dialogue, { attempt: dialogue.rejected_dialogues.length + 1 }, "rejected_dialogues", findings);
  compareRules(dialogue, DIALOGUE_TASKS, manifest, findings);
  for (const task of DIALOGUE_TASKS) compareClaims(dialogue, task, manifest, findings);
  const ofMethod = findingsUnder(dialogueTask, dialogue, findings);
  checkProvenance(dialogue, manifest, ofMethod);
  if (Object.hasOwn(tutoring.variants, variant)) checkDraws(dialogue, kase, manifest, ofMethod);
  else findings.disagree("variant", `The manifest has no variant "${variant}".`);

  let last = openingState(kase, dialogue.plan);
  for (const round of replay(kase, dialogue, tutoring.states)) {
    const number = round.before.turns.length + 1;
    const ofTurn = within(findings, `Turn ${number}`);
    if (isFinished(round.before)) ofTurn.disagree("ending", "the dialogue was already finished.");
    await checkRound(round, dialogue, verification, ofTurn);
    last = afterTurn(round.awaitingTutor, round.turn);
  }
  checkEnding(last, tutoring.max_rounds, findings);
}

export async function checkPlanAndProfile(
  dialogue: Dialogue,
  verification: CaseVerification,
  findings: RowFindings,
): Promise<void> {
  const { kase, manifest, rerunner } = verification;
  const { plan, profile, recorded, rules } = dialogue;
  const { plan_steps, misconceptions } = manifest.settings.tutoring;
  const steps = plan.steps.map((step, index) => ({ ...step, id: index + 1 }));
  compareFields(plan, { steps }, "their order", within(findings, "Plan"));
  const planned = { draft: plan, context: { kase, range: plan_steps, sandbox: rerunner.sandbox }, recorded, rules };
  await repeatChecks(plannerBinding, planned, verification, within(findings, "Plan"));
  const profiled = { draft: profile, context: { kase, range: misconceptions }, recorded, rules };
  await repeatChecks(profilerBinding, profiled, verification, within(findings, "Profile"));
}
