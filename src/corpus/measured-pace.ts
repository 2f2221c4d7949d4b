import { mean, sum, sumBy } from "es-toolkit/math";
import { UserError } from "../core/errors.ts";
import type { RejectedDraft } from "../core/records.ts";
import { UNJUDGED } from "../engine/verifier.ts";
import { type RejectedDialogue, splitDialogueId, type Turn } from "../tutoring/dialogue.ts";
import { firstReleaseState, keptTurns, stateAt } from "../tutoring/draws.ts";
import type { Cohort, Pace } from "../tutoring/mix/pace.ts";
import { drawnMix } from "../tutoring/settings.ts";
import { advances, type State } from "../tutoring/states.ts";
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
  steps: number;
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

interface CohortCounts {
  items: number;
  steps: number;
  /** The advancing turns that were needed before one, to how often each number was needed after it. */
  progress: Map<number, Map<number, number>>;
}

function countProgress({ steps, progress }: CohortCounts, { turns, draws, ending }: Attempt): void {
  const isFinished = ending === "accepted" || ending === "refused";
  let [open, before] = [steps, steps];
  for (const [index, { state, demonstrated, reopened }] of turns.entries()) {
    open += reopened.length - demonstrated.length;
    if (!advances(state)) continue;
    const after = isFinished && index === turns.length - 1 ? 0 : Math.max(1, open);
    const counts = progress.get(before) ?? new Map<number, number>();
    if (index >= keptTurns(draws)) progress.set(before, counts.set(after, (counts.get(after) ?? 0) + 1));
    before = after;
  }
}

function cohortOf({ items, steps, progress }: CohortCounts, allItems: number): Cohort {
  const chances = [...progress].map(([before, counts]) => {
    const total = sum([...counts.values()]);
    return [before, [...counts].map(([after, count]) => [after, count / total])];
  });
  return { share: items / allItems, steps, progress: Object.fromEntries(chances) };
}

async function* itemsOf(
  folder: string,
  unprepared: { count: number },
  planCalls: Map<string, number>,
): AsyncGenerator<Item> {
  const stepsOfCase = new Map<string, number>();
  for await (const { row } of readRecords(folder, "dialogues")) {
    const { id, case_id, plan, turns, draws = [] } = row;
    planCalls.set(case_id, 3 + callsOf(row.rejected_plans));
    stepsOfCase.set(case_id, plan.steps.length);
    const accepted: Attempt = { turns, failed: [], draws, ending: "accepted" };
    yield { id, steps: plan.steps.length, attempts: [...row.rejected_dialogues.map(attemptOf), accepted] };
  }
  for await (const { row } of readRecords(folder, "rejected")) {
    if (row.stage === planTask.kind || row.stage === profileTask.kind) unprepared.count++;
    if (row.stage !== dialogueTask.kind) continue;
    const attempts = row.drafts.map(attemptOf);
    // A rejection keeps no plan, and those of the first release keep no draws either.
    const reached = attempts.flatMap(({ turns }) => turns.flatMap(({ demonstrated }) => demonstrated));
    const known = stepsOfCase.get(splitDialogueId(row.id).caseId) ?? attempts[0]?.draws?.[0]?.needed;
    yield { id: row.id, steps: known ?? Math.max(0, ...reached) + 1, attempts };
  }
}

/** How a run's dialogues went, from its exported files. Cases with as many steps and bugs make one cohort. */
export async function measurePace(folder: string, { settings }: Manifest): Promise<Pace> {
  const bugCounts = new Map<string, number>();
  for await (const { row } of readRecords(folder, "cases")) bugCounts.set(row.id, row.evidence.bugs.length);
  const cohorts = new Map<string, CohortCounts>();
  const rounds = new Map<State, { played: number; lost: number }>();
  const counts = { accepted: 0, refused: 0, round_cap: 0, turn: 0 };
  const [unprepared, planCalls] = [{ count: 0 }, new Map<string, number>()];
  const keptOfRefused: number[] = [];
  let roundCalls = 0;
  function countRound(state: State, wasLost: boolean): void {
    const { played = 0, lost = 0 } = rounds.get(state) ?? {};
    rounds.set(state, { played: played + 1, lost: lost + Number(wasLost) });
  }
  for await (const { id, steps, attempts } of itemsOf(folder, unprepared, planCalls)) {
    const { caseId, variant } = splitDialogueId(id);
    const key = `${steps} ${bugCounts.get(caseId)}`;
    const cohort = cohorts.get(key) ?? { items: 0, steps, progress: new Map() };
    cohorts.set(key, cohort);
    cohort.items++;
    for (const [index, attempt] of attempts.entries()) {
      const { turns, draws = [], failed, ending } = attempt;
      const own = turns.slice(keptTurns(draws));
      countProgress(cohort, attempt);
      counts[ending]++;
      if (attempts[index - 1]?.ending === "refused") keptOfRefused.push(keptTurns(draws));
      roundCalls += sumBy(own, callsOfTurn) + callsOf(failed);
      for (const { state } of own) countRound(state, false);
      if (ending !== "turn") continue;
      const place = { seed: settings.seed, item: id, attempt: index + 1, round: turns.length + 1 };
      countRound(stateAt(draws, place.round) ?? firstReleaseState(drawnMix(settings.tutoring, variant), place), true);
    }
  }
  if (counts.accepted === 0) {
    throw new UserError(`${folder} holds no accepted dialogue, so there are no rates to measure. Use --steps instead.`);
  }
  const items = sumBy([...cohorts.values()], (cohort) => cohort.items);
  return {
    cohorts: [...cohorts.values()].map((cohort) => cohortOf(cohort, items)),
    survival: Object.fromEntries([...rounds].map(([state, { played, lost }]) => [state, 1 - lost / played])),
    prepared: items / (items + unprepared.count),
    approved: counts.accepted / (counts.accepted + counts.refused),
    kept: keptOfRefused.length === 0 ? 0 : mean(keptOfRefused),
    calls: {
      case: mean([...planCalls.values()]),
      round: roundCalls / sumBy([...rounds.values()], ({ played }) => played),
      finished: 1,
    },
  };
}
