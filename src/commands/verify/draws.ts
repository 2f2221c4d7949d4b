import type { CaseRow } from "../../corpus/files.ts";
import type { Manifest } from "../../corpus/manifest.ts";
import { versionIn } from "../../engine/fingerprint.ts";
import type { Dialogue, Draw } from "../../tutoring/dialogue.ts";
import { replay } from "../../tutoring/dialogue-state.ts";
import { drawAhead, drawInForce, firstReleaseState, stateAt } from "../../tutoring/draws.ts";
import { learnerOf } from "../../tutoring/settings.ts";
import { dialogueTask } from "../../tutoring/tasks.ts";
import { compareFields } from "./difference.ts";
import { type RowFindings, within } from "./report.ts";

/** Those that were made on the way to the accepted turns. The others followed turns that were later given up. */
function lastingDraws(draws: readonly Draw[]): Draw[] {
  const isGivenUp = ({ attempt, round }: Draw): boolean =>
    draws.some((later) => later.attempt > attempt && later.round <= round);
  return draws.filter((draw) => !isGivenUp(draw));
}

/** Draws every state again from the seed. Of the row's own draws it takes only the attempt that each round is from. */
export function checkDraws(dialogue: Dialogue, kase: CaseRow, { settings }: Manifest, findings: RowFindings): void {
  const { seed, tutoring } = settings;
  const { id: item, variant, attempt, rules, draws: stored = [] } = dialogue;
  const learner = learnerOf(tutoring, variant);
  const drawing = { learner, seed, item, maxRounds: tutoring.max_rounds, recover: tutoring.recover };
  const isFirstRelease = versionIn(rules, "task", dialogueTask.kind) === 1;
  let draws: Draw[] = [];
  for (const { turn, before } of replay(kase, dialogue)) {
    const round = before.turns.length + 1;
    if (!isFirstRelease) draws = drawAhead(before, draws, drawInForce(stored, round)?.attempt ?? attempt, drawing);
    const state = isFirstRelease
      ? firstReleaseState(learner.mix, { seed, item, attempt, round })
      : stateAt(draws, round);
    compareFields(turn, { state }, "the seeded draw", within(findings, `Turn ${round}`));
  }
  const recorded = { draws: lastingDraws(stored), attempt };
  compareFields(recorded, { draws, attempt: draws.at(-1)?.attempt ?? attempt }, "the seeded draw", findings);
}
