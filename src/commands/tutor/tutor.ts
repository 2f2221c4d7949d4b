import type { AdmittedCase } from "../../cases/case.ts";
import { describeExecution } from "../../cases/describe.ts";
import type { Config } from "../../config/config.ts";
import { loadConfig, sessionOptions } from "../../config/load.ts";
import type { RunOptions } from "../../config/options.ts";
import { OutsideError, UserError } from "../../core/errors.ts";
import { type Session, withSession } from "../../engine/session.ts";
import { type CaseSource, findCaseSource, readCases } from "../../evaluation/case-source.ts";
import { NO_PLAN } from "../../evaluation/deployed.ts";
import { Condition } from "../../evaluation/rows.ts";
import { type TutorUnderTest, tutorUnderTest } from "../../evaluation/tutors.ts";
import { resolveRole } from "../../models/roles.ts";
import type { Plan, Turn } from "../../tutoring/dialogue.ts";
import { isFinished, openingState } from "../../tutoring/dialogue-state.ts";
import type { StudentAnswer } from "../../tutoring/student-turn.ts";
import { converse, type Said, type TutorEvent } from "./conversation.ts";
import { ownPlan } from "./lesson.ts";

export interface TutorOptions
  extends Omit<RunOptions, "limit" | "concurrency" | "batch" | "newBudget" | "upgrade" | "force"> {
  /** A run's folder, or files and folders of cases in any format that `import` reads. */
  inputs: readonly string[];
  /** The case's id. By default the first in the seed's order. */
  case?: string;
  /** By default the run's verified plan where there is one, and else the model's own. */
  plans?: Condition;
  /** The folder of the model's adapter or corpus: it gets the prompts that it learned from. */
  adapter?: string;
  /** The person's turns. The next is taken only once the last has been dealt with. */
  student: Iterable<Said> | AsyncIterable<Said>;
  onEvent?(event: TutorEvent): void;
}

export interface TutorSession {
  case_id: string;
  model: string;
  plans: Condition;
  plan: Plan;
  /** `state` is the tutor's reading of the message. */
  turns: Pick<
    Turn,
    "student" | "code" | "execution" | "experiment" | "state" | "demonstrated" | "reopened" | "tutor"
  >[];
  demonstrated: number[];
  /** The program as of the last reply, and whether it passes every test. */
  code: string;
  passed: boolean;
  /** Whether every step is demonstrated, too. */
  finished: boolean;
  /** A last turn that got no answer, or null. */
  unanswered: StudentAnswer | null;
  stopped: string | null;
  calls: { made: number; reused: number };
  /** Null when the model's price isn't known. */
  cost_usd: number | null;
}

async function chosenCase(
  source: CaseSource,
  session: Session,
  config: Config,
  { case: id, inputs, onProgress }: TutorOptions,
): Promise<{ kase: AdmittedCase; verified: Plan | undefined }> {
  const cases = await readCases(source, session, config, { id, limit: 1, onProgress });
  const entry = cases.entries.find((candidate) => id === undefined || candidate.id === id);
  if (entry) return { kase: await cases.load(entry.id), verified: cases.prepared.get(entry.id)?.plan };
  const outage = session.runner.stoppedBy()?.message ?? cases.errored[0]?.reason;
  if (outage !== undefined) throw new OutsideError(outage);
  const fault = cases.left_out.find((row) => id === undefined || row.id === id)?.reason;
  const remedy = id === undefined ? "Give buggy programs with their tests." : "Give --case the id of one of its cases.";
  throw new UserError(
    `${inputs.join(", ")} holds no valid case${id === undefined ? "" : ` "${id}"`}. ${fault ?? remedy}`,
  );
}

async function teach(
  options: TutorOptions,
  config: Config,
  source: CaseSource,
  session: Session,
  tested: TutorUnderTest,
): Promise<TutorSession> {
  const { context, log } = session;
  const { onEvent = () => {} } = options;
  const { kase, verified } = await chosenCase(source, session, config, options);
  const plans = options.plans ?? (verified ? "verified" : "own");
  const testedTutor = { ...tested, plans };
  const range = source.tutoring.plan_steps;
  const plan =
    plans === "own" ? await ownPlan(kase, testedTutor, { context, log, range }) : plans === "none" ? NO_PLAN : verified;
  if (plan === undefined) {
    throw new UserError(`"${kase.id}" has no verified plan. Give a run that has a dialogue for it, or --plans own.`);
  }
  const result = describeExecution(kase, kase.evidence.failure);
  onEvent({ kind: "opening", case_id: kase.id, problem: kase.problem, code: kase.buggy_code, result });
  const { dialogue, ...end } = await converse(openingState(kase, plan, source.tutoring.states), options.student, {
    testedTutor,
    context,
    asksVerifier: config.roles.verifier !== undefined,
    onEvent,
  });
  return {
    ...{ case_id: kase.id, model: session.models.identity(testedTutor.role)?.label ?? "", plans, plan },
    turns: dialogue.turns.map(({ student, code, execution, experiment, state, demonstrated, reopened, tutor }) => {
      return { student, code, execution, experiment, state, demonstrated, reopened, tutor };
    }),
    ...{ demonstrated: [...dialogue.demonstrated], code: dialogue.code, passed: dialogue.assessment.execution.passed },
    ...{ finished: isFinished(dialogue), ...end, calls: session.calls(), cost_usd: await session.cost() },
  };
}

/** Lets a person be the student. The model gets the very prompts of its training records. Nothing is stored. */
export async function tutor(options: TutorOptions): Promise<TutorSession> {
  const { plans = "own", adapter } = options;
  if (!Condition.safeParse(plans).success) throw new UserError(`Give --plans ${Condition.options.join(", ")}.`);
  const loaded = await loadConfig(options);
  const { config } = loaded;
  if (config.batch) throw new UserError("A live student can't wait for a batch. Take batch out of the config.");
  const model = resolveRole(config, "tutor");
  if (model === null) throw new UserError("A tutor needs a model. Give one with --model, and its --base-url.");
  const testedTutor = {
    ...tutorUnderTest(model.name, { model: model.name, plans, ...(adapter && { adapter }) }),
    role: "tutor",
  };
  const shared = sessionOptions(loaded, options);
  const source = await findCaseSource(options.inputs, shared.templates, config.tutoring);
  return withSession({ ...shared, database: "", templates: source.templates }, (session) =>
    teach(options, config, source, session, testedTutor),
  );
}
