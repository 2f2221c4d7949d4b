import { fixSize } from "../../python/repair/fix-size.ts";
import { variantsOf } from "../../python/repair/variants.ts";
import type { Screen, Screened } from "./screen.ts";

/** The search's bounds: the variants that are tried of one program, and the programs whose variants are tried. */
const MAX_VARIANTS = 1500;
const MAX_LATER_VARIANTS = 900;
const MAX_LAST_VARIANTS = 500;
const MAX_EXPANSIONS = 5;
/** No edit is smaller, so a program can't be improved into a fix within this of the best. */
const LEAST_EDIT = 3.5;
/** The points of score that are worth one more token of change. */
const POINTS_PER_TOKEN = 1.5;

export interface SearchSpace {
  /** The failing program. */
  code: string;
  donors: readonly string[];
  /** The functions that may be edited. None means all. */
  scopes: ReadonlySet<string>;
  screen: Screen;
}

export interface EditSearch {
  /** The passing programs that are one edit away. */
  oneEdit(): Promise<Screened[]>;
  /** Those that are one edit from `almost`, which is nearly fixed. */
  lastEdit(almost: string): Promise<Screened[]>;
  /** Those that are several edits away, and smaller than `size`. It also builds on `leads`. */
  severalEdits(size: number, leads: readonly string[]): Promise<Screened[]>;
}

/** A best-first search: an edit that brings the results nearer to the right ones is built on. */
export function createSearch({ code, donors, scopes, screen }: SearchSpace): EditSearch {
  const tried = new Set([code]);
  let frontier: (Screened & { size: number })[] = [];

  async function sift(variants: readonly string[], parent: string): Promise<Screened[]> {
    for (const variant of variants) tried.add(variant);
    const found = await screen.promising(variants, parent);
    frontier.push(
      ...found.filter(({ score }) => score < 100).map((one) => ({ ...one, size: fixSize(code, one.code) })),
    );
    return found.filter(({ score }) => score === 100);
  }

  function expand(parent: string, count: number): Promise<Screened[]> {
    const fresh = variantsOf(parent, donors, scopes).filter((variant) => !tried.has(variant));
    return sift(fresh.slice(0, count), parent);
  }

  return {
    oneEdit: () => expand(code, MAX_VARIANTS),
    lastEdit: (almost) => screen.passing(variantsOf(almost, donors, scopes).slice(0, MAX_LAST_VARIANTS)),
    async severalEdits(size, leads) {
      const found = await sift(leads, code);
      let bound = size;
      for (let expansions = 0; expansions < MAX_EXPANSIONS; expansions++) {
        const promise = (one: (typeof frontier)[number]): number => one.score - POINTS_PER_TOKEN * one.size;
        frontier = frontier.filter((one) => one.size + LEAST_EDIT < bound).sort((a, b) => promise(b) - promise(a));
        const next = frontier.shift();
        if (!next) break;
        const passing = await expand(next.code, MAX_LATER_VARIANTS);
        found.push(...passing);
        bound = Math.min(bound, ...passing.filter(({ holds }) => holds).map((one) => fixSize(code, one.code)));
      }
      return found;
    },
  };
}
