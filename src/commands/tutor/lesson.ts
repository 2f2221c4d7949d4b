import type { AdmittedCase } from "../../cases/case.ts";
import type { Log } from "../../core/log.ts";
import type { Finding, RejectedDraft } from "../../core/records.ts";
import type { CallOptions } from "../../engine/agents.ts";
import { modeOf, runChecks } from "../../engine/checks.ts";
import type { TaskContext } from "../../engine/task.ts";
import { askVerifier } from "../../engine/verifier.ts";
import { deployedPlanner, deployedTutor, planOf, withDecisions } from "../../evaluation/deployed.ts";
import type { TutorUnderTest } from "../../evaluation/tutors.ts";
import type { Reply } from "../../models/models.ts";
import { EXECUTED_CHECKS, type TutorTurn } from "../../tutoring/checks/tutor-checks.ts";
import { tutorContext } from "../../tutoring/contexts.ts";
import type { Plan } from "../../tutoring/dialogue.ts";
import { type AwaitingTutor, afterTurn, type DialogueState, repairStatus } from "../../tutoring/dialogue-state.ts";
import { turnOf } from "../../tutoring/nodes.ts";
import { offlinePlan } from "../../tutoring/offline/planner.ts";
import type { Range } from "../../tutoring/settings.ts";
import { tutorVerifierBinding } from "../../tutoring/verifiers.ts";
import { numberedPlan } from "../../tutoring/writers.ts";

/** An unreadable answer is asked for again with no feedback, which would make a prompt that wasn't trained on. */
const ATTEMPTS = 3;
/** A reply that leaks or is false is asked for again with the reason, or it would most likely come back the same. */
const DRAFTS = 4;

export interface Lesson {
  testedTutor: TutorUnderTest;
  context: TaskContext;
  /** A verifier doubles the calls and the wait, so it is asked only where the config names one. */
  asksVerifier: boolean;
}

async function persisting<Value>(ask: (attempt: number) => Promise<Reply<Value>>): Promise<Reply<Value>> {
  let reply = await ask(1);
  for (let attempt = 2; !reply.ok && attempt <= ATTEMPTS; attempt++) reply = await ask(attempt);
  return reply;
}

/** The model's own plan or, if it can't write one, a plan made from the case's evidence. */
export async function ownPlan(
  kase: AdmittedCase,
  testedTutor: TutorUnderTest,
  { context, log, range }: { context: TaskContext; log: Log; range: Range },
): Promise<Plan> {
  const planner = deployedPlanner(testedTutor);
  const reply = await persisting((attempt) =>
    context.agents.ask(planner, kase, { item: kase.id, attempt: `plan/${attempt}` }),
  );
  if (reply.ok && reply.value.steps.length > 0) return planOf(reply.value);
  log.warn({}, "The model wrote no usable plan, so it will follow one that was made from the case's evidence.");
  return numberedPlan(await offlinePlan({ kase, range, sandbox: await context.sandbox() }));
}

/** A step that names its bugs isn't credited while running the code shows that they are there. */
function isRefuted(id: number, { plan, assessment }: AwaitingTutor): boolean {
  const step = plan.steps.find((candidate) => candidate.id === id);
  return step?.kind === "repair" && step.bugs.length > 0 && repairStatus(step, assessment) === "present";
}

/** What running a reply shows to be wrong with it. A verifier is asked only for what it can write down to be run. */
async function faultsIn(
  draft: TutorTurn,
  dialogue: AwaitingTutor,
  { context: task, asksVerifier }: Lesson,
  call: CallOptions,
): Promise<Finding[]> {
  const checks = EXECUTED_CHECKS.filter(({ name }) => modeOf(task.modes, name) === "on");
  const context = tutorContext({ dialogue, state: draft.state, sandbox: await task.sandbox() }, task);
  const found = await runChecks(checks, draft, context, task.modes);
  if (found.length > 0 || checks.length === 0 || !asksVerifier || !context.verifierDecides) return found;
  const { answer, findings } = await askVerifier(task.agents, tutorVerifierBinding, { draft, context }, call);
  const evidenced = answer && (await tutorVerifierBinding.evidence?.addTo(draft, answer, context));
  return evidenced ? runChecks(checks, evidenced, context, task.modes) : findings;
}

/** The student is told this. The findings would tell them the fix. */
const WITHHELD = "Each reply that it wrote gave a fix away or failed a check of what it states, so none is shown.";

/** The dialogue after the tutor's turn, or why there is none. `place` tells one try at a round from the next. */
export async function tutorAnswers(
  dialogue: AwaitingTutor,
  lesson: Lesson,
  place: number,
): Promise<DialogueState | string> {
  const binding = deployedTutor(lesson.testedTutor);
  let feedback: RejectedDraft | undefined;
  for (let draft = 1; draft <= DRAFTS; draft++) {
    const callOf = (attempt: number): CallOptions => {
      return { item: dialogue.kase.id, attempt: `${place}/tutor/${(draft - 1) * ATTEMPTS + attempt}`, feedback };
    };
    const reply = await persisting((attempt) => lesson.context.agents.ask(binding, { dialogue }, callOf(attempt)));
    if (!reply.ok) return reply.reason;
    const answer = withDecisions(reply.value);
    const findings = await faultsIn(answer, dialogue, lesson, callOf(1));
    if (findings.length === 0) {
      const turn = turnOf(dialogue, answer.state, answer);
      return afterTurn(dialogue, { ...turn, demonstrated: turn.demonstrated.filter((id) => !isRefuted(id, dialogue)) });
    }
    feedback = { text: JSON.stringify(reply.value), findings };
  }
  return WITHHELD;
}
