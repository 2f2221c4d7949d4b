import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { attempt } from "es-toolkit/util";
import { z } from "zod";
import { UserError } from "../../core/errors.ts";
import { groupBy } from "../../core/splits.ts";
import { type Label, sampleTurns } from "../../evaluation/labels.ts";
import type { Evaluation } from "./evaluation.ts";

const SAMPLE_SIZE = 100;

function storedSample(path: string): string[] | null {
  if (!existsSync(path)) return null;
  const [, ids] = attempt(() => z.array(z.string()).parse(JSON.parse(readFileSync(path, "utf8"))));
  if (!ids) throw new UserError(`${path} is no list of turns' ids. Delete it to draw again. No label is lost.`);
  return ids;
}

/**
 * The ids of the turns to label, in order. Those that raters have begun on keep their places, and further turns follow
 * for any tutor that has less than its share, as one that was added since.
 */
export async function sampleOf(evaluation: Evaluation, labels: readonly Label[]): Promise<string[]> {
  const { dialogues, report, samplePath } = evaluation;
  await dialogues.fill();
  const tutors = new Map(dialogues.summaries.flatMap(({ tutor, turns }) => turns.map(({ id }) => [id, tutor])));
  const begun = storedSample(samplePath) ?? [...new Set(labels.map(({ id }) => id))].slice(0, SAMPLE_SIZE);
  const kept = new Set(begun.filter((id) => tutors.has(id)));
  const drawn = sampleTurns(dialogues.summaries, SAMPLE_SIZE, report.seed).map(({ id }) => id);
  const held = groupBy(kept, (id) => tutors.get(id));
  const wanted = [...groupBy(drawn, (id) => tutors.get(id))].flatMap(([tutor, share]) =>
    share.filter((id) => !kept.has(id)).slice(0, Math.max(0, share.length - (held.get(tutor)?.length ?? 0))),
  );
  return [...kept, ...drawn.filter((id) => wanted.includes(id))];
}

/** Turns that the evaluation has lost stay listed, since their tutor may come back. */
export function keepSample({ samplePath }: Evaluation, sample: readonly string[]): void {
  const stored = storedSample(samplePath) ?? [];
  const ids = [...new Set([...stored, ...sample])];
  if (ids.length === stored.length) return;
  const pending = `${samplePath}.${process.pid}`;
  writeFileSync(pending, `${JSON.stringify(ids, null, 2)}\n`, { flush: true });
  renameSync(pending, samplePath);
}
