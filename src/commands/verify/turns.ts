import { assess } from "../../cases/assess.ts";
import { runClaims } from "../../cases/claims.ts";
import { runProgram } from "../../cases/execution.ts";
import type { AnyBinding } from "../../engine/agents.ts";
import { demonstratedBy, exchangeOf } from "../../tutoring/checks/tutor-checks.ts";
import { studentContext, tutorContext } from "../../tutoring/contexts.ts";
import type { Dialogue, Turn } from "../../tutoring/dialogue.ts";
import { type AwaitingTutor, type DialogueState, unprovenAmong } from "../../tutoring/dialogue-state.ts";
import { taughtTurn } from "../../tutoring/training-records.ts";
import { studentBinding, tutorBinding } from "../../tutoring/writers.ts";
import type { CheckSet } from "./checks.ts";
import { repeatChecks } from "./checks.ts";
import { compareFields } from "./difference.ts";
import { compareExecution, compareExperiment, type Rerunner } from "./executions.ts";
import type { RowFindings } from "./report.ts";

interface Round {
  turn: Turn;
  before: DialogueState;
  awaitingTutor: AwaitingTutor;
}

/** A turn keeps the steps that were demonstrated, and not the tutor's own list of decisions. */
const UNREPEATABLE = ["every_step_decided"];

async function checkProgram(
  { turn, before }: Round,
  { sandbox, exact }: Rerunner,
  findings: RowFindings,
): Promise<void> {
  const { code, execution } = turn;
  if (code === null) {
    return compareFields(turn, { execution: null, bugs: before.assessment.bugs }, "a turn without code", findings);
  }
  const fresh = await assess(before.kase, code, sandbox);
  const again = exact && (() => runProgram(before.kase, code, exact));
  if (execution === null) findings.disagree("execution", "it has a program, but no test results.");
  else await compareExecution(execution, fresh.execution, again, findings);
  compareFields(turn, { bugs: fresh.bugs }, "running the program", findings);
}

/** A value's own text may differ from one Python to the next, so only whether it holds is compared. */
async function checkClaims(
  { turn, awaitingTutor }: Round,
  { sandbox }: Rerunner,
  findings: RowFindings,
): Promise<void> {
  if (!turn.claims) return;
  const fresh = await runClaims(awaitingTutor.kase, turn.claims, exchangeOf(turn.tutor, awaitingTutor), sandbox);
  const values = fresh.values.map((value, index) => ({ ...value, actual: turn.claims?.values[index]?.actual ?? "" }));
  compareFields(turn, { claims: { ...fresh, values } }, "running them", findings);
}

/** Runs a round's program, derives its progress, and repeats the checks on both messages. */
export async function checkRound(
  round: Round,
  { profile, provenance, rules }: Dialogue,
  { rerunner, ...checkSet }: CheckSet & { rerunner: Rerunner },
  findings: RowFindings,
): Promise<void> {
  const { turn, before, awaitingTutor } = round;
  const { state, recorded } = turn;
  const { sandbox } = rerunner;
  await checkProgram(round, rerunner, findings);
  if (turn.experiment) await compareExperiment(turn.experiment, awaitingTutor, rerunner, findings);

  await checkClaims(round, rerunner, findings);

  const said = { ...taughtTurn(turn, awaitingTutor), state: turn.predicted_state, claims: turn.claims };
  const demonstrated = demonstratedBy(said, awaitingTutor);
  const progress = {
    reopened: awaitingTutor.reopened,
    demonstrated,
    decided_by_verifier: unprovenAmong(demonstrated, awaitingTutor),
  };
  compareFields(turn, progress, "the dialogue so far", findings);

  const hasModel = ({ agent }: AnyBinding): boolean => provenance.models.some(({ name }) => name === agent.name);
  const settings = { modes: checkSet.manifest.checks, agents: { hasModel } };
  const student = {
    draft: { ...awaitingTutor.said, assessment: turn.execution && awaitingTutor.assessment },
    context: studentContext({ dialogue: before, state, profile, sandbox }, settings),
  };
  await repeatChecks(studentBinding, { ...student, recorded, rules }, checkSet, findings);
  const tutor = { draft: said, context: tutorContext({ dialogue: awaitingTutor, state, sandbox }, settings) };
  await repeatChecks(tutorBinding, { ...tutor, recorded, rules, except: UNREPEATABLE }, checkSet, findings);
}
