import { compareText } from "../core/hash.ts";
import type { Rejection } from "../core/records.ts";
import { groupBy } from "../core/splits.ts";
import { forEachConcurrently } from "../engine/pool.ts";
import type { Admitter, InputStatus, ValidInput } from "./admission.ts";
import { rejectionAt } from "./identities.ts";
import type { Candidate } from "./inputs.ts";

export type AcceptedInput = ValidInput & { id: string };

export interface Selection {
  accepted: AcceptedInput[];
  rejected: Rejection[];
  errored: { id: string; reason: string }[];
  unfinished: number;
  /** The ids of the items that it took to get there. */
  tried: string[];
}

/** A piece of work that gives any number of results. It takes its turn under its first candidate's group. */
export interface ImportItem {
  id: string;
  candidate: Candidate;
  run(): Promise<InputStatus[]>;
}

/** One item for each set of duplicates, and with `inject`, one for each distinct correct program. */
export function importItemsFor(candidates: readonly Candidate[], inject: number, admitter: Admitter): ImportItem[] {
  const injects = ({ kind }: Candidate): boolean => inject > 0 && kind === "program";
  const byKey = groupBy(
    candidates.filter((candidate) => !injects(candidate)),
    ({ key }) => key,
  );
  const items = [...byKey.values()].map((duplicates): ImportItem => {
    const candidate = duplicates[0] as Candidate;
    return { id: candidate.id, candidate, run: () => admitter.firstValid(duplicates) };
  });
  const hosts = inject === 0 ? [] : candidates.filter(({ program }) => program !== "");
  for (const same of groupBy(hosts, ({ program }) => program).values()) {
    const candidate = same.toSorted((a, b) => compareText(a.id, b.id))[0] as Candidate;
    const run = (): Promise<InputStatus[]> => admitter.inject(candidate, inject, (key) => byKey.has(key));
    items.push({ id: `${candidate.id}/injected`, candidate, run });
  }
  return items;
}

export interface SelectionOptions {
  limit: number;
  concurrency: number;
  signal: AbortSignal | undefined;
  onProgress(done: number, total: number): void;
}

/**
 * Takes items in order until `limit` inputs are valid. Each wave starts only as many as are still wanted, and its
 * results are counted in order, so the choice doesn't depend on which ends first. An input that errored or is
 * unfinished keeps its place for the next run.
 */
export async function select(
  items: readonly ImportItem[],
  { limit, concurrency, signal, onProgress }: SelectionOptions,
): Promise<Selection> {
  const selection: Selection = { accepted: [], rejected: [], errored: [], unfinished: 0, tried: [] };
  const wanted = (): number => limit - selection.accepted.length - selection.errored.length - selection.unfinished;
  const keys = new Set<string>();
  let done = 0;

  function count(result: InputStatus): void {
    if (result.status === "rejected") selection.rejected.push(rejectionAt(result, result.stage, result));
    else if (wanted() <= 0) return;
    else if (result.status === "unfinished") selection.unfinished++;
    else if (result.status === "errored") selection.errored.push({ id: result.id, reason: result.reason });
    else if (!keys.has(result.value.key)) {
      keys.add(result.value.key);
      selection.accepted.push({ id: result.id, ...result.value });
    }
  }

  while (done < items.length && wanted() > 0) {
    const wave = items.slice(done, done + wanted());
    const total = done + wave.length;
    const results: InputStatus[][] = [];
    await forEachConcurrently(wave.entries(), concurrency, async ([index, item]) => {
      results[index] = signal?.aborted
        ? [{ id: item.id, place: item.candidate.place, stage: "input", status: "unfinished" }]
        : await item.run();
      onProgress(++done, total);
    });
    results.flat().forEach(count);
  }
  return { ...selection, tried: items.slice(0, done).map(({ id }) => id) };
}
