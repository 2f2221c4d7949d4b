// The programs that a reply's code could make of the student's, and running the likeliest of them.

import type { Fragment, Swap } from "../python/leaks/fragments.ts";
import { type Insertion, placementsOf, swapPlacements, type Target } from "../python/leaks/insertions.ts";
import { spliced } from "../python/splice.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { AdmittedCase } from "./case.ts";
import { passes } from "./execution.ts";

/** The most trial runs that one reply may cost. */
export const MAX_RUNS = 96;
const MAX_FRAGMENTS = 24;
const PLACEMENTS_PER_FRAGMENT = 36;
/** A fix in parts is tried with each of the first few parts at its few likeliest places. */
const MAX_PARTS = 4;
const PLACEMENTS_PER_PART = 3;
const LEAST_SCORE = 0.5;
/** So that every fragment has its best place tried before any has its tenth. */
const COST_OF_RANK = 0.05;

export interface Trial {
  bug: number;
  fragment: string;
  code: string;
  /** The program with those lines only removed. If that passes too, the fragment did nothing. */
  control: string | undefined;
  score: number;
}

interface Offer {
  fragment: string;
  placements: Insertion[];
}

const overlap = (a: Insertion, b: Insertion): boolean => a.start < b.end && b.start < a.end;

/** Two offers together, and all of them at once. */
function combinations(offers: Offer[]): { fragment: string; placements: Insertion[] }[] {
  const isWithin = (part: Offer, whole: Offer): boolean => part !== whole && whole.fragment.includes(part.fragment);
  const parts = offers.filter(
    (offer) =>
      offer.placements.length > 0 && !offers.some((other) => other.fragment.includes("\n") && isWithin(other, offer)),
  );
  const few = parts
    .toSorted((a, b) => (b.placements[0]?.score ?? 0) - (a.placements[0]?.score ?? 0))
    .slice(0, MAX_PARTS);
  const ordered = parts.filter((part) => few.includes(part));
  const best = ({ placements }: Offer): Insertion[] => placements.slice(0, PLACEMENTS_PER_PART);
  const pairs = ordered.flatMap((first, index) =>
    ordered
      .slice(index + 1)
      .flatMap((second) =>
        best(first).flatMap((a) =>
          best(second).map((b) => ({ fragment: `${first.fragment} … ${second.fragment}`, placements: [a, b] })),
        ),
      ),
  );
  const all: Insertion[] = [];
  for (const part of parts)
    all.push(
      ...best(part)
        .filter((a) => !all.some((b) => overlap(a, b)))
        .slice(0, 1),
    );
  const together =
    all.length > 2 ? [{ fragment: parts.map(({ fragment }) => fragment).join(" … "), placements: all }] : [];
  return [...together, ...pairs.filter(({ placements: [a, b] }) => !overlap(a as Insertion, b as Insertion))];
}

/** `target` is the student's program, with only `bug` between it and a pass. */
export function trialsOf(fragments: readonly Fragment[], swaps: readonly Swap[], bug: number, target: Target): Trial[] {
  const { text } = target.program;
  const swapped = swaps.map((swap) => ({ fragment: swap.replacement, placements: swapPlacements(swap, target) }));
  const offers = [
    ...swapped.filter(({ placements }) => placements.length > 0).slice(0, MAX_FRAGMENTS),
    ...fragments
      .slice(0, MAX_FRAGMENTS)
      .map((fragment) => ({ fragment: fragment.code, placements: placementsOf(fragment, target) })),
  ].map(({ fragment, placements }) => ({
    fragment,
    placements: placements.filter(({ score }) => score >= LEAST_SCORE).slice(0, PLACEMENTS_PER_FRAGMENT),
  }));
  const trial = (fragment: string, placements: Insertion[], score: number): Trial => {
    const emptied = placements.map((one) =>
      one.isUnlike ? { ...one, insert: one.insert.replace(/\S.*/s, "pass\n") } : one,
    );
    const control = placements.some(({ isUnlike }) => isUnlike) ? spliced(text, emptied) : undefined;
    return { bug, fragment, code: spliced(text, placements), control, score };
  };
  const alone = offers.flatMap(({ fragment, placements }) =>
    placements.map((placement, rank) => trial(fragment, [placement], placement.score - COST_OF_RANK * rank)),
  );
  // The same slip may have been made at several places.
  const everywhere = swapped
    .filter(({ placements }) => placements.length > 1)
    .slice(0, MAX_PARTS)
    .map(({ fragment, placements }) =>
      trial(
        fragment,
        placements.filter(({ score }) => score === placements[0]?.score),
        1,
      ),
    );
  const joint = combinations(offers).map(({ fragment, placements }) =>
    trial(fragment, placements, Math.min(...placements.map(({ score }) => score)) - 0.5),
  );
  return [...alone, ...everywhere, ...joint];
}

/** For each bug, the likeliest trial that passes every test. */
export async function passingTrials(kase: AdmittedCase, trials: readonly Trial[], sandbox: Sandbox): Promise<Trial[]> {
  const verdicts = new Map<string, boolean>();
  const works = async (code: string): Promise<boolean> => {
    if (!verdicts.has(code)) verdicts.set(code, await passes(kase, code, sandbox));
    return verdicts.get(code) as boolean;
  };
  const found: Trial[] = [];
  for (const trial of trials.toSorted((a, b) => b.score - a.score)) {
    if (verdicts.size >= MAX_RUNS - 1) break;
    if (found.some(({ bug }) => bug === trial.bug) || !(await works(trial.code))) continue;
    if (trial.control === undefined || !(await works(trial.control))) found.push(trial);
  }
  return found;
}
