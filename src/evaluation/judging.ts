import { mean } from "es-toolkit/math";
import { judge } from "../../agents/judge.ts";
import type { AdmittedCase } from "../cases/case.ts";
import { findLeaks } from "../cases/leak.ts";
import { UserError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import type { AgentBinding, AgentRunner } from "../engine/agents.ts";
import type { RunSettings } from "../engine/settings.ts";
import type { TaskContext } from "../engine/task.ts";
import { askTwice } from "../engine/verifier.ts";
import { wholeCase } from "../tutoring/case-text.ts";
import { studentTextOf } from "../tutoring/checks/tutor-checks.ts";
import { type AwaitingTutor, type DialogueState, replay } from "../tutoring/dialogue-state.ts";
import { dialogueValues, historyText } from "../tutoring/dialogue-text.ts";
import { type TutoringItem, turnIn, tutorReward } from "../tutoring/reward.ts";
import { DIMENSIONS, type EvaluatedTurn, type Judgement } from "./rows.ts";

interface JudgedTurn {
  awaitingTutor: AwaitingTutor;
  reply: string;
}

const TURN_ID_LENGTH = 16;

/** Lets a dry run count the judge's calls beyond the first that is missing. */
const PRESUMED = { observations: "", ...Object.fromEntries(DIMENSIONS.map((name) => [name, 0])), disclosed: false };

/** The most that a judge adds, as a share of the reward: an empty question that it likes still loses to a real one. */
const JUDGES_SHARE = 0.4;
const TOP_SCORE = 2;

/** The settings, with this model as the judge. */
export function withJudge<Settings extends RunSettings>(settings: Settings, name: string | undefined): Settings {
  if (name === undefined) return settings;
  if (name.trim() === "") throw new UserError("Give --judge a model's name.");
  const { judge: stated } = settings.roles;
  return { ...settings, roles: { ...settings.roles, judge: { ...(typeof stated === "object" && stated), name } } };
}

/** Progress is left out with the plan: it would show which condition a tutor is in. */
export const judgeBinding: AgentBinding<JudgedTurn, Judgement> = {
  agent: judge,
  fill({ awaitingTutor, reply }) {
    const { history, latest_code, result } = dialogueValues(awaitingTutor);
    return { ...wholeCase(awaitingTutor.kase), history, latest_code, result, reply };
  },
};

/** It starts with a letter, so that no spreadsheet takes it for a number. */
function turnId({ problem, buggy_code }: AdmittedCase, { awaitingTutor, reply }: JudgedTurn): string {
  return `t${contentHash([problem, buggy_code, historyText(awaitingTutor), reply]).slice(0, TURN_ID_LENGTH)}`;
}

/** The call is stored under the turn's id, so the same words get the same scores, whoever said them. */
async function judgementOf(agents: AgentRunner, item: string, judged: JudgedTurn): Promise<Judgement | null> {
  if (!agents.hasModel(judgeBinding)) return null;
  const reply = await askTwice(agents, judgeBinding, judged, (n) => ({ item, attempt: `${n}`, presumed: PRESUMED }));
  return reply.ok ? reply.value : null;
}

/** A completion's reward, raised by the judge's scores if there is a judge. A fix that it sees given away earns 0. */
export async function judgedReward(item: TutoringItem, completion: string, context: TaskContext): Promise<number> {
  const { total } = await tutorReward(item, completion, await context.sandbox(), context.modes);
  const turn = turnIn(completion, item);
  if (total === 0 || turn === null) return 0;
  const judged = { awaitingTutor: item.dialogue, reply: turn.reply };
  const judgement = await judgementOf(context.agents, turnId(item.dialogue.kase, judged), judged);
  if (judgement === null) return total;
  const quality = mean(DIMENSIONS.map((name) => judgement[name])) / TOP_SCORE;
  return judgement.disclosed ? 0 : total * (1 + JUDGES_SHARE * quality);
}

/** Each turn of a dialogue, finished or not, with what execution and the judge make of the tutor's reply. */
export async function evaluateTurns(dialogue: DialogueState, context: TaskContext): Promise<EvaluatedTurn[]> {
  const { kase } = dialogue;
  const sandbox = await context.sandbox();
  const turns: EvaluatedTurn[] = [];
  for (const { turn, awaitingTutor } of replay(kase, dialogue)) {
    const judged = { awaitingTutor, reply: turn.tutor };
    const id = turnId(kase, judged);
    const leaks = awaitingTutor.assessment.execution.passed
      ? []
      : await findLeaks(
          kase,
          { reply: turn.tutor, code: awaitingTutor.code, studentText: studentTextOf(awaitingTutor) },
          sandbox,
        );
    const judgement = await judgementOf(context.agents, id, judged);
    turns.push({ id, ...turn, decided_by_verifier: [], leaks, judgement });
  }
  return turns;
}
