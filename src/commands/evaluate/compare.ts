import { sum } from "es-toolkit/math";
import { groupBy } from "../../core/splits.ts";
import type { Comparison, Contrast } from "../../evaluation/report.ts";
import { type Bootstrap, createBootstrap } from "../../evaluation/statistics/bootstrap.ts";
import { holm } from "../../evaluation/statistics/holm.ts";
import { rankBiserial, wilcoxon } from "../../evaluation/statistics/wilcoxon.ts";
import { dialogueId } from "../../tutoring/dialogue.ts";
import { BUG_COUNTS, bugCountOf, type Measure, OUTCOMES, SCORES, type Scored } from "./measures.ts";

const ALPHA = 0.05;
/** 5/3 - 4/3 and 2/3 - 1/3 differ as floats, and must tie as ranks. */
const DIGITS = 12;

/** One student's dialogues, by tutor. */
export type Match = ReadonlyMap<string, Scored>;

interface Pair {
  of: Scored;
  a: number;
  b: number;
  difference: number;
}

const average = (values: readonly number[]): number => sum(values) / values.length;
const differencesOf = (pairs: readonly Pair[]): number[] => pairs.map(({ difference }) => difference);

/** The students whom every tutor has met. */
export function matchesOf(dialogues: readonly Scored[], tutors: number): Match[] {
  return [...groupBy(dialogues, ({ case_id, variant }) => dialogueId(case_id, variant)).values()]
    .filter((met) => met.length === tutors)
    .map((met) => new Map(met.map((dialogue) => [dialogue.tutor, dialogue])));
}

function pairsOf(dialogues: readonly (readonly [Scored, Scored])[], measure: Measure): Pair[] {
  return dialogues.flatMap(([first, second]) => {
    const [a, b] = [measure(first), measure(second)];
    return a === null || b === null ? [] : [{ of: first, a, b, difference: Number((a - b).toFixed(DIGITS)) }];
  });
}

function contrastOf(
  pairs: readonly Pair[],
  bootstrap: Bootstrap,
): Omit<Contrast, "measure" | "holm_p" | "significant"> {
  // A case's students share its program, plan and profile, so they are resampled together.
  const clusters = [...groupBy(pairs, ({ of }) => of.case_id).values()].map(differencesOf);
  const byBugCount = groupBy(pairs, ({ of }) => bugCountOf(of));
  return {
    pairs: pairs.length,
    mean_a: average(pairs.map(({ a }) => a)),
    mean_b: average(pairs.map(({ b }) => b)),
    difference: bootstrap(clusters, average),
    rank_biserial: bootstrap(clusters, rankBiserial),
    ...wilcoxon(differencesOf(pairs)),
    by_bug_count: BUG_COUNTS.flatMap((name) => {
      const own = byBugCount.get(name);
      return own ? [{ name, pairs: own.length, difference: average(differencesOf(own)) }] : [];
    }),
  };
}

function familyOf(
  dialogues: readonly (readonly [Scored, Scored])[],
  measures: Readonly<Record<string, Measure>>,
  bootstrap: Bootstrap,
): Contrast[] {
  const contrasts = Object.entries(measures).flatMap(([name, measure]) => {
    const pairs = pairsOf(dialogues, measure);
    return pairs.length === 0 ? [] : [{ measure: name, ...contrastOf(pairs, bootstrap) }];
  });
  const adjusted = holm(contrasts.map(({ p }) => p));
  return contrasts.map((contrast, index) => {
    const holm_p = adjusted[index] as number;
    return { ...contrast, holm_p, significant: holm_p < ALPHA };
  });
}

/** Every pair of tutors, in the order in which they were named. */
export function compare(matches: readonly Match[], labels: readonly string[], seed: number): Comparison[] {
  const bootstrap = createBootstrap(seed);
  return labels.flatMap((a, index) =>
    labels.slice(index + 1).map((b) => {
      const dialogues = matches.map((match) => [match.get(a), match.get(b)] as [Scored, Scored]);
      const [dimensions, outcomes] = [familyOf(dialogues, SCORES, bootstrap), familyOf(dialogues, OUTCOMES, bootstrap)];
      return { a, b, dimensions, outcomes };
    }),
  );
}
