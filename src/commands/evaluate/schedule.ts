import type { AdmittedCase } from "../../cases/case.ts";
import type { Runner } from "../../engine/runner.ts";
import type { TaskStatus } from "../../engine/task.ts";
import { type Task, type UpcomingTask, upcomingOf } from "../../engine/task.ts";
import { deployedPlanner, deployedTutor, NO_PLAN } from "../../evaluation/deployed.ts";
import type { EvaluatedDialogue, OwnPlan } from "../../evaluation/rows.ts";
import {
  ownPlanTask,
  type ReviewedPlan,
  type TrialResult,
  trialExpectation,
  trialTask,
} from "../../evaluation/tasks.ts";
import type { TutorUnderTest } from "../../evaluation/tutors.ts";
import type { Plan, Profile } from "../../tutoring/dialogue.ts";
import { dialogueId } from "../../tutoring/dialogue.ts";
import { designOf, type TutoringSettings } from "../../tutoring/settings.ts";
import { planInput, planTask, profileInput, profileTask, tutoredPart } from "../../tutoring/tasks.ts";

export interface EvaluationPlan {
  runner: Runner;
  testedTutors: readonly TutorUnderTest[];
  tutoring: TutoringSettings;
  maxRounds: number;
}

type Missing = Exclude<TaskStatus<unknown>, { status: "accepted" }>;

export interface CaseResult {
  /** The ids of the case's tasks. */
  tasks: string[];
  plans: OwnPlan[];
  dialogues: EvaluatedDialogue[];
  missing: (Missing & { id: string })[];
}

/** Something that dialogues wait for: the tasks that it takes, and how to get it. */
interface Need<Value> {
  upcoming: UpcomingTask[];
  settle(): Promise<TaskStatus<Value>>;
}

type Followed = Pick<ReviewedPlan, "plan"> | ReviewedPlan;

function atHand<Value>(value: Value): Need<Value> {
  return { upcoming: [], settle: async () => ({ status: "accepted", value }) };
}

function fromTask<Input extends object, Made, Value>(
  runner: Runner,
  [task, id, input]: [Task<Input, Made>, string, Input],
  take: (made: Made) => Value,
): Need<Value> {
  let settling: Promise<TaskStatus<Made>> | undefined;
  return {
    upcoming: [upcomingOf(task, id, input)],
    async settle() {
      settling ??= runner.settle(task, id, input);
      const settled = await settling;
      return settled.status === "accepted" ? { status: "accepted", value: take(settled.value) } : settled;
    },
  };
}

/** The profile, and each tutor's plan. What the run hasn't verified is written and verified as `generate` would. */
function needsOf(
  kase: AdmittedCase,
  prepared: { plan: Plan; profile: Profile } | undefined,
  { runner, testedTutors, tutoring }: EvaluationPlan,
): { profile: Need<Profile>; plans: Need<Followed>[] } {
  const range = tutoring.plan_steps;
  const verified = prepared
    ? atHand({ plan: prepared.plan })
    : fromTask(runner, [planTask, kase.id, planInput(kase, tutoring)], ({ value }) => ({ plan: value }));
  const own = (testedTutor: TutorUnderTest): Need<Followed> => {
    const input = { case: kase, range, template: deployedPlanner(testedTutor).template ?? null };
    return fromTask(
      runner,
      [ownPlanTask(testedTutor), `${kase.id}/${testedTutor.label}`, input],
      (reviewed) => reviewed,
    );
  };
  return {
    profile: prepared
      ? atHand(prepared.profile)
      : fromTask(runner, [profileTask, kase.id, profileInput(kase, tutoring)], ({ value }) => value),
    plans: testedTutors.map((testedTutor) => {
      if (testedTutor.plans === "own") return own(testedTutor);
      return testedTutor.plans === "verified" ? verified : atHand({ plan: NO_PLAN });
    }),
  };
}

/** A tutor that can't write a plan fails with every student of that case. */
function failureToPlan(followed: Followed): TaskStatus<TrialResult> | null {
  if (!("findings" in followed) || followed.plan.steps.length > 0) return null;
  const failed = [{ text: followed.raw, findings: followed.findings }];
  return { status: "accepted", value: { turns: [], ending: "tutor", repaired: false, failed } };
}

/** Each of a case's students meets each tutor. With a budget, a case is finished before a later one is paid for. */
export async function evaluateCase(
  admitted: AdmittedCase,
  prepared: { plan: Plan; profile: Profile } | undefined,
  evaluation: EvaluationPlan,
): Promise<CaseResult> {
  const { runner, testedTutors, tutoring } = evaluation;
  const kase = tutoredPart(admitted);
  const needs = needsOf(kase, prepared, evaluation);
  const settings = { max_rounds: evaluation.maxRounds, student_attempts: tutoring.regenerations + 1 };
  const steps = (testedTutor: TutorUnderTest): number | null =>
    (testedTutor.plans === "none" ? null : prepared?.plan.steps.length) ?? null;
  const trials = Object.entries(tutoring.variants).flatMap(([variant, mix]) =>
    testedTutors.map((testedTutor, position) => {
      const task = trialTask(testedTutor);
      const student = dialogueId(kase.id, variant);
      const input = {
        case: kase,
        student,
        mix,
        ...designOf(tutoring, variant),
        settings,
        template: deployedTutor(testedTutor).template ?? null,
      };
      const expected = trialExpectation(task, input, steps(testedTutor));
      return {
        task,
        id: `${student}/${testedTutor.label}`,
        expected,
        input,
        variant,
        tutor: testedTutor.label,
        position,
      };
    }),
  );
  const upcoming = [...[needs.profile, ...new Set(needs.plans)].flatMap((need) => need.upcoming), ...trials];
  const result: CaseResult = {
    tasks: [...new Set(upcoming.map(({ id }) => id))],
    plans: [],
    dialogues: [],
    missing: [],
  };

  await runner.holding(upcoming, async () => {
    const [profile, ...plans] = await Promise.all([
      needs.profile.settle(),
      ...needs.plans.map((need) => need.settle()),
    ]);
    for (const [position, { label: tutor }] of testedTutors.entries()) {
      const plan = plans[position];
      if (plan?.status !== "accepted" || !("findings" in plan.value)) continue;
      result.plans.push({ id: `${kase.id}/${tutor}`, case_id: kase.id, tutor, ...plan.value });
    }
    // A case that one tutor can't be given is given to none, since the students could not be matched.
    const lacking = [profile, ...plans].filter((settled) => settled.status !== "accepted");
    const blocker = lacking.find(({ status }) => status === "rejected") ?? lacking[0];
    if (blocker?.status === "unfinished") await runner.foresee(trials);
    if (blocker || profile.status !== "accepted") {
      result.missing.push(...trials.map(({ id }) => ({ ...(blocker as Missing), id })));
      return;
    }
    const meet = async ({ task, id, input, variant, tutor, position }: (typeof trials)[number]): Promise<void> => {
      const { value: followed } = plans[position] as { value: Followed };
      const given = { plan: followed.plan, profile: profile.value };
      const trial = failureToPlan(followed) ?? (await runner.settle(task, id, { ...input, ...given }));
      if (trial.status !== "accepted") return void result.missing.push({ ...trial, id });
      const bug_count = kase.evidence.bugs.length;
      result.dialogues.push({ id, case_id: kase.id, variant, tutor, bug_count, ...given, ...trial.value });
    };
    // The inner hold gives up the place of a dialogue that turns out to need no task.
    await Promise.all(trials.map((trial) => runner.holding([trial], () => meet(trial))));
  });
  return result;
}
