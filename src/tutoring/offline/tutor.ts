import { type RandomKey, shuffled } from "../../core/random.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";
import type { TutorContext, TutorTurn } from "../checks/tutor-checks.ts";
import {
  type AwaitingTutor,
  decisionsFor,
  isFinished,
  openSteps,
  repairStatus,
  withProgress,
} from "../dialogue-state.ts";
import { advances } from "../states.ts";
import { type Focus, focusOf, phaseOf } from "./focus.ts";
import { LESSONS } from "./lessons.ts";
import { observationOf } from "./observation.ts";
import { capital, leadsFor, NUDGES, QUERIES, stageDirection, WRONG_REPAIRS } from "./phrases.ts";

/** A right answer demonstrates the active conceptual step. A repair step goes by execution. */
function decide({ dialogue, state }: TutorContext): number[] {
  if (!advances(state)) return [];
  return openSteps(dialogue)
    .filter((step, index) =>
      step.kind === "repair" ? repairStatus(step, dialogue.assessment) === "repaired" : index === 0,
    )
    .map(({ id }) => id);
}

async function questionsFor(dialogue: AwaitingTutor, focus: Focus, sandbox: Sandbox): Promise<string[]> {
  const { at, test, kind, lesson } = focus;
  switch (phaseOf(dialogue)) {
    case "observe":
      return (await observationOf(focus, sandbox)).asks;
    case "diagnose":
      return kind === "syntax"
        ? [lesson.ask, `How does ${at} differ from the way that such a statement is usually written?`]
        : [lesson.ask, `With ${test}, what goes wrong at ${at}?`];
    case "reflect":
      return [
        `Why does your program behave differently now at ${at}?`,
        `What was going wrong at ${at} before your change?`,
      ];
    case "repair":
      return kind === "rewrite"
        ? [
            "How would you rework the program so that it takes the same steps as you do by hand?",
            "What would a version that follows your own steps look like?",
          ]
        : [
            `How would you change the program at ${at} to put that right?`,
            `What change at ${at} would deal with the cause that you found?`,
          ];
  }
}

/** Brings in the place that the next question is about. */
function introduction({ kind, quoted, outcome, alone }: Focus, afterRepair: boolean): string {
  const lead = afterRepair ? "There is another fault" : "";
  if (kind === "syntax") return `${lead ? `${lead}. ` : ""}Look at ${quoted}.`;
  const look = alone ? `Look at ${quoted}.` : `Start with ${quoted}.`;
  return lead ? `${lead}: ${outcome}. ${look}` : look;
}

function answerTo(message: string, pairs: readonly (readonly [string, string])[]): string | undefined {
  return pairs.find(([said]) => message.includes(said))?.[1];
}

async function helpWith({ dialogue, state, sandbox }: TutorContext, focus: Focus): Promise<string> {
  const { message, code } = dialogue.said;
  const action = stageDirection(dialogue.states, state, "tutor_action");
  if (action) return action;
  if (state === "irrelevant") return "";
  if (state === "question") {
    const queries = [...Object.values(LESSONS).map(({ query }) => query), ...QUERIES];
    return answerTo(message, queries) ?? "You can settle that with a small experiment at the Python prompt.";
  }
  const phase = phaseOf(dialogue);
  if (phase === "observe") return (await observationOf(focus, sandbox)).hint;
  if (code !== null) return `I ran your change: ${focus.outcome}.`;
  if (state === "confusion" && phase === "repair")
    return `Say in words what should happen at ${focus.at}, and then turn the words into code.`;
  return answerTo(message, WRONG_REPAIRS) ?? focus.lesson.hint;
}

function closing({ kase }: AwaitingTutor): string {
  const { length } = kase.evidence.bugs;
  const count = kase.tests.length;
  const tests = count === 1 ? "The test passes now." : `${count === 2 ? "Both" : `All ${count}`} tests pass now.`;
  if (length === 0) return `${tests} Solving it by hand first showed you what the program had to do.`;
  return `${tests} You followed the failure to its ${length === 1 ? "cause and mended it" : "causes and mended each one"} yourself.`;
}

/** It is told the drawn state, which a model has to read, so its `predicted_state` measures nothing. */
export async function offlineTutor(context: TutorContext, key: RandomKey): Promise<TutorTurn> {
  const { dialogue, state, sandbox } = context;
  const shown = decide(context);
  const decisions = decisionsFor(dialogue, shown);
  const after = withProgress(dialogue, shown);
  const leads = shuffled<string>(leadsFor(state), key, (lead) => lead);
  if (isFinished(after)) return { state, decisions, reply: `${leads[0]} ${closing(after)}` };

  const focus = await focusOf(after, openSteps(after)[0], sandbox);
  const afterRepair = advances(state) && dialogue.said.code !== null;
  const turnsToPlace = (state === "start" || afterRepair) && phaseOf(after) === "diagnose";
  const help = advances(state) || state === "start" ? "" : await helpWith(context, focus);
  const middle = turnsToPlace ? introduction(focus, afterRepair) : help;
  const timesAsked = (question: string): number =>
    dialogue.turns.filter(({ tutor }) => tutor.endsWith(question)).length;
  const questions = (await questionsFor(after, focus, sandbox)).toSorted((a, b) => timesAsked(a) - timesAsked(b));
  const replies = NUDGES.flatMap((nudge) =>
    questions.flatMap((question) =>
      leads.map((lead) => [lead, capital(middle), nudge, question].filter(Boolean).join(" ")),
    ),
  );
  const reply = replies.find((candidate) => !dialogue.turns.some(({ tutor }) => tutor === candidate)) ?? replies[0];
  return { state, decisions, reply: reply as string };
}
