// The nodes that end an attempt at a dialogue, and where the next attempt starts.

import type { Finding, RejectedDraft } from "../core/records.ts";
import { plural } from "../core/text.ts";
import { reviewFinding } from "../engine/redo.ts";
import { type Drafts, NO_DRAFTS, passDraft, rejectDraft, verifyDraft } from "../engine/refine.ts";
import type { RejectedDialogue, Turn } from "./dialogue.ts";
import { afterTurn, type DialogueState, isFinished, openingState, openSteps, replay } from "./dialogue-state.ts";
import { idsText } from "./dialogue-text.ts";
import {
  attemptNumber,
  type DialogueGraphState,
  type DialogueRedo,
  type DialogueSetup,
  type Transcript,
  type Update,
} from "./graph-state.ts";

/**
 * Goes on from these turns, or from the opening if there are none. The writers are told why the last of
 * `dialogueDrafts.rejected` was rejected, and the states ahead are drawn anew.
 */
export function resumeFrom(
  { kase, plan, states }: DialogueState,
  turns: readonly Turn[],
  dialogueDrafts: Drafts<Transcript>,
): Pick<DialogueGraphState, "dialogue" | "studentDrafts" | "tutorDrafts" | "dialogueDrafts"> {
  const last = [...replay(kase, { plan, turns }, states)].at(-1);
  const dialogue = last ? afterTurn(last.awaitingTutor, last.turn) : openingState(kase, plan, states);
  return { dialogue, studentDrafts: NO_DRAFTS, tutorDrafts: NO_DRAFTS, dialogueDrafts };
}

/** How many turns an attempt keeps when no turn of the last one is known to be at fault. */
const turnsApproved = ({ redo }: DialogueSetup): number => (redo ? redo.turn - 1 : 0);

/** The dialogue that was sent back becomes a rejected attempt, and the next one goes on from the marked turn. */
export function sendBack(
  opening: DialogueState,
  redo: DialogueRedo,
): Omit<DialogueGraphState, "maxRounds" | "canGoOn"> {
  const {
    value: { turns, draws = [] },
    rejected,
  } = redo.earlier;
  const attempt = rejected.length + 1;
  const played: RejectedDialogue = { turns, failed: [], draws: draws.filter((draw) => draw.attempt === attempt) };
  const sentBack = { text: JSON.stringify(played), findings: [reviewFinding(redo)] };
  return {
    ...resumeFrom(opening, turns.slice(0, redo.turn - 1), { ...NO_DRAFTS, rejected: [...rejected, sentBack] }),
    draws,
    firstTurnAttempt: attempt + 1,
    isFirstTurnFaulted: true,
  };
}

/** Where another attempt follows, it keeps the first `kept` turns. */
function goBack({ dialogue }: DialogueGraphState, kept: number, dialogueDrafts: Drafts<Transcript>): Update {
  if (dialogueDrafts.status !== "regenerate") return { dialogueDrafts };
  return resumeFrom(dialogue, dialogue.turns.slice(0, kept), dialogueDrafts);
}

function attemptText(now: DialogueGraphState, failed: RejectedDraft[]): string {
  const draws = now.draws.filter(({ attempt }) => attempt === attemptNumber(now));
  return JSON.stringify({ turns: now.dialogue.turns, failed, draws } satisfies RejectedDialogue);
}

export async function verifyDialogue(now: DialogueGraphState, setup: DialogueSetup): Promise<Update> {
  const { task, item, attempts, verifier, recover } = setup;
  const { kase, plan, states, turns } = now.dialogue;
  let faulted = 0;
  function onRuling({ turn }: { turn?: number | null }): void {
    if (recover && turn && turn > 0 && turn <= turns.length) faulted = turn;
  }
  const kind = { verifier: verifier && { ...verifier, onRuling }, textOf: () => attemptText(now, []) };
  const finished = passDraft<Transcript, DialogueState>(kind, { turns, draws: now.draws }, now.dialogueDrafts, task);
  if (finished.status === "accepted") return { dialogueDrafts: finished };
  const loop = { item, place: "dialogue", attempts, context: openingState(kase, plan, states) };
  const ruled = await verifyDraft(kind, loop, finished, task);
  return {
    ...goBack(now, faulted > 0 ? faulted - 1 : turnsApproved(setup), ruled),
    firstTurnAttempt: now.firstTurnAttempt + Number(faulted === 1),
    isFirstTurnFaulted: now.isFirstTurnFaulted || faulted === 1,
  };
}

/** How an attempt ended. `student` and `tutor`: that side used up its drafts of a turn, which are in `failed`. */
export function endingOf({ dialogue, studentDrafts, tutorDrafts }: DialogueGraphState): {
  ending: "finished" | "round_cap" | "student" | "tutor";
  failed: RejectedDraft[];
} {
  if (studentDrafts.status === "failed") return { ending: "student", failed: studentDrafts.rejected };
  if (tutorDrafts.status === "failed") return { ending: "tutor", failed: tutorDrafts.rejected };
  return { ending: isFinished(dialogue) ? "finished" : "round_cap", failed: [] };
}

function whyUnfinished(
  { dialogue, maxRounds }: DialogueGraphState,
  { ending, failed }: ReturnType<typeof endingOf>,
): Finding[] {
  const rounds = dialogue.turns.length;
  if (ending === "round_cap") {
    const open = idsText(openSteps(dialogue).map(({ id }) => id));
    const tests = dialogue.assessment.execution.passed ? "the tests pass" : "a test still fails";
    const lead =
      rounds < maxRounds
        ? `After ${plural(rounds, "round")}, no draw has enough advancing turns to finish within ${maxRounds}`
        : `Not finished after ${plural(rounds, "round")}`;
    return [{ check: ending, message: `${lead}: ${tests}; steps open: ${open}.` }];
  }
  const lead = `In round ${rounds + 1} the ${ending}'s turn was rejected ${plural(failed.length, "time")}, last because:`;
  return (failed.at(-1)?.findings ?? []).map(({ check, message }, index) => ({
    check,
    message: index === 0 ? `${lead} ${message}` : message,
  }));
}

export function rejectAttempt(now: DialogueGraphState, setup: DialogueSetup): Update {
  const { attempts, recover } = setup;
  const played = now.dialogue.turns.length;
  const ended = endingOf(now);
  const rejection = { text: attemptText(now, ended.failed), findings: whyUnfinished(now, ended) };
  const isOutOfRounds = ended.ending === "round_cap";
  // What can't finish from the opening can't at another attempt either.
  const dialogueDrafts = rejectDraft(rejection, isOutOfRounds && played === 0 ? 0 : attempts, now.dialogueDrafts);
  return {
    ...goBack(now, recover && !isOutOfRounds ? played : turnsApproved(setup), dialogueDrafts),
    firstTurnAttempt: now.firstTurnAttempt + Number(ended.ending === "student" && played === 0),
  };
}
