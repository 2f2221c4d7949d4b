import { definedName, flatten, outline, type Statement } from "../../python/outline.ts";
import { anonymized } from "../../python/repair/variables.ts";
import { type FeatureSet, featureSet, overlap } from "../grouping/features.ts";

/** A whole program, named "", or one of its functions. */
interface Unit {
  name: string;
  phrases: FeatureSet;
  shape: string;
}

/** Every task's index is held for a whole import, so an entry keeps only hashes. */
interface Entry {
  program: string;
  phrases: FeatureSet;
}

/** A task's correct programs, by unit. Of units that differ only in names, one is kept. */
export type SolutionIndex = ReadonlyMap<string, readonly Entry[]>;

/** Runs of three tokens, and each line's first word with its depth. A repeat is a phrase of its own. */
function unitOf(name: string, lines: readonly Statement[]): Unit {
  const depths = (block: readonly Statement[], depth: number): number[] =>
    block.flatMap(({ body }) => [depth, ...depths(body, depth + 1)]);
  const depth = depths(lines, 0);
  const rows = anonymized(flatten(lines)).map((texts, row) => [String(depth[row]), ...texts, ""]);
  const counts = new Map<string, number>();
  const phrases = rows
    .flatMap((texts) => texts.slice(1).map((_, index) => texts.slice(Math.max(0, index - 1), index + 2).join(" ")))
    .map((phrase) => {
      counts.set(phrase, (counts.get(phrase) ?? 0) + 1);
      return `${counts.get(phrase)} ${phrase}`;
    });
  return { name, phrases: featureSet(phrases), shape: rows.join("\n") };
}

function unitsOf(program: string): Unit[] {
  const lines = outline(program);
  return [unitOf("", lines), ...lines.filter(definedName).map((line) => unitOf(definedName(line), [line]))];
}

export function indexSolutions(programs: readonly string[]): SolutionIndex {
  const index = new Map<string, Entry[]>();
  const seen = new Set<string>();
  for (const program of programs) {
    for (const { name, phrases, shape } of unitsOf(program)) {
      if (seen.has(`${name} ${shape}`)) continue;
      seen.add(`${name} ${shape}`);
      if (!index.has(name)) index.set(name, []);
      index.get(name)?.push({ program, phrases });
    }
  }
  return index;
}

function ranked(entries: readonly Entry[], own: FeatureSet): string[] {
  return entries
    .map(({ program, phrases }) => ({ program, likeness: overlap(own, phrases) / (own.length + phrases.length) }))
    .sort((a, b) => b.likeness - a.likeness)
    .map(({ program }) => program);
}

/** Up to `count` programs: in turn the nearest to the whole of `code`, and to each of its functions. */
export function nearestSolutions(index: SolutionIndex, code: string, count: number): string[] {
  const rankings = unitsOf(code).map(({ name, phrases }) => ranked(index.get(name) ?? [], phrases));
  const inTurn = Array.from({ length: count }, (_, rank) => rankings.flatMap((ranking) => ranking[rank] ?? []));
  return [...new Set(inTurn.flat())].slice(0, count);
}
