import { sum } from "es-toolkit/math";
import { UserError } from "../core/errors.ts";
import type { RejectedDraft } from "../core/records.ts";
import { UNJUDGED } from "../engine/verifier.ts";
import type { RejectedDialogue, Turn } from "../tutoring/dialogue.ts";
import { splitDialogueId } from "../tutoring/dialogue.ts";
import { byState, type Cohort, type Pace } from "../tutoring/mix/pace.ts";
import { drawnMix } from "../tutoring/settings.ts";
import { advances, stateAt } from "../tutoring/states.ts";
import { dialogueTask, planTask, profileTask } from "../tutoring/tasks.ts";
import type { Manifest } from "./manifest.ts";
import { readRecords } from "./reader.ts";

/** One attempt at a dialogue, accepted or not. */
interface Attempt extends RejectedDialogue {
  /** `refused`: it finished, and its verifier rejected it. */
  ending: "accepted" | "refused" | "round_cap" | "turn";
}

interface Item {
  id: string;
  attempts: Attempt[];
}

function attemptOf({ text, findings }: RejectedDraft): Attempt {
  const attempt: RejectedDialogue = JSON.parse(text);
  const capped = findings[0]?.check === "round_cap";
  return { ...attempt, ending: attempt.failed.length > 0 ? "turn" : capped ? "round_cap" : "refused" };
}

/** A draft costs one call, and one more if it got as far as its verifier. */
function callsOf(drafts: readonly RejectedDraft[]): number {
  const wasJudged = ({ check }: { check: string }): boolean => check.endsWith("_verifier") || check === UNJUDGED;
  return drafts.length + drafts.filter(({ findings }) => findings.some(wasJudged)).length;
}

function callsOfTurn({ rejected_student, rejected_tutor }: Turn): number {
  return 4 + callsOf(rejected_student) + callsOf(rejected_tutor);
}

/** For the first, second, ... advancing turn: the attempts that had one, and those that it ended. */
interface Endings {
  items: number;
  reached: number[];
  ended: number[];
}

function countEndings(endings: Endings, { turns, ending }: Attempt): void {
  const advancing = turns.filter(({ state }) => advances(state)).length;
  for (let turn = 0; turn < advancing; turn++) endings.reached[turn] = (endings.reached[turn] ?? 0) + 1;
  if (ending === "accepted" || ending === "refused")
    endings.ended[advancing - 1] = (endings.ended[advancing - 1] ?? 0) + 1;
}

/** Kaplan and Meier's estimate: an attempt that the cap cut short says only that it needed more than it had. */
function cohortOf({ items, reached, ended }: Endings, allItems: number): Cohort {
  const ends = reached.map((count, turn) => (ended[turn] ?? 0) / count);
  return { share: items / allItems, ends: ends.at(-1) === 1 ? ends : [...ends, 1] };
}

async function* itemsOf(
  folder: string,
  unprepared: { count: number },
  planCalls: Map<string, number>,
): AsyncGenerator<Item> {
  for await (const { row } of readRecords(folder, "dialogues")) {
    planCalls.set(row.case_id, 3 + callsOf(row.rejected_plans));
    yield {
      id: row.id,
      attempts: [...row.rejected_dialogues.map(attemptOf), { turns: row.turns, failed: [], ending: "accepted" }],
    };
  }
  for await (const { row } of readRecords(folder, "rejected")) {
    if (row.stage === dialogueTask.kind) yield { id: row.id, attempts: row.drafts.map(attemptOf) };
    if (row.stage === planTask.kind || row.stage === profileTask.kind) unprepared.count++;
  }
}

/** How a run's dialogues went, from its exported files. Cases with the same number of bugs make one cohort. */
export async function measurePace(folder: string, { settings }: Manifest): Promise<Pace> {
  const bugCounts = new Map<string, number>();
  for await (const { row } of readRecords(folder, "cases")) bugCounts.set(row.id, row.evidence.bugs.length);
  const cohorts = new Map<number, Endings>();
  const rounds = byState(() => ({ survived: 0, lost: 0 }));
  const counts = { accepted: 0, refused: 0, round_cap: 0, turn: 0 };
  const [unprepared, planCalls] = [{ count: 0 }, new Map<string, number>()];
  let roundCalls = 0;
  for await (const { id, attempts } of itemsOf(folder, unprepared, planCalls)) {
    const { caseId, variant } = splitDialogueId(id);
    const bugs = bugCounts.get(caseId) ?? 0;
    const endings = cohorts.get(bugs) ?? { items: 0, reached: [], ended: [] };
    cohorts.set(bugs, endings);
    endings.items++;
    for (const [index, attempt] of attempts.entries()) {
      countEndings(endings, attempt);
      counts[attempt.ending]++;
      roundCalls += sum(attempt.turns.map(callsOfTurn)) + callsOf(attempt.failed);
      for (const { state } of attempt.turns) rounds[state as "start"].survived++;
      if (attempt.ending !== "turn") continue;
      const place = { seed: settings.seed, item: id, attempt: index + 1, round: attempt.turns.length + 1 };
      rounds[stateAt(drawnMix(settings.tutoring, variant), place) as "start"].lost++;
    }
  }
  if (counts.accepted === 0) {
    throw new UserError(`${folder} holds no accepted dialogue, so there are no rates to measure. Use --steps instead.`);
  }
  const items = sum([...cohorts.values()].map((endings) => endings.items));
  return {
    cohorts: [...cohorts.values()].map((endings) => cohortOf(endings, items)),
    survival: byState((state) =>
      rounds[state].lost === 0 ? 1 : rounds[state].survived / sum(Object.values(rounds[state])),
    ),
    prepared: items / (items + unprepared.count),
    approved: counts.accepted / (counts.accepted + counts.refused),
    calls: {
      case: sum([...planCalls.values()]) / planCalls.size,
      round: roundCalls / sum(Object.values(rounds).map(({ survived, lost }) => survived + lost)),
      finished: 1,
    },
  };
}
