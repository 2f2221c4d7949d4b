import type { AdmittedCase } from "../../cases/case.ts";
import type { Log } from "../../core/log.ts";
import type { TaskContext } from "../../engine/task.ts";
import { deployedPlanner, deployedTutor, planOf, withDecisions } from "../../evaluation/deployed.ts";
import type { TutorUnderTest } from "../../evaluation/tutors.ts";
import type { Reply } from "../../models/models.ts";
import type { Plan } from "../../tutoring/dialogue.ts";
import { type AwaitingTutor, afterTurn, type DialogueState, repairStatus } from "../../tutoring/dialogue-state.ts";
import { turnOf } from "../../tutoring/nodes.ts";
import { offlinePlan } from "../../tutoring/offline/planner.ts";
import type { Range } from "../../tutoring/settings.ts";
import { numberedPlan } from "../../tutoring/writers.ts";

/** An unreadable answer is asked for again with no feedback, which would make a prompt that wasn't trained on. */
const ATTEMPTS = 3;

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

/** The dialogue after the tutor's turn. `place` tells one try at a round from the next. */
export async function tutorAnswers(
  dialogue: AwaitingTutor,
  testedTutor: TutorUnderTest,
  { agents }: TaskContext,
  place: number,
): Promise<Reply<DialogueState>> {
  const binding = deployedTutor(testedTutor);
  const reply = await persisting((attempt) =>
    agents.ask(binding, { dialogue }, { item: dialogue.kase.id, attempt: `${place}/tutor/${attempt}` }),
  );
  if (!reply.ok) return reply;
  const answered = turnOf(dialogue, reply.value.state, withDecisions(reply.value));
  const turn = { ...answered, demonstrated: answered.demonstrated.filter((id) => !isRefuted(id, dialogue)) };
  return { ok: true, value: afterTurn(dialogue, turn) };
}
