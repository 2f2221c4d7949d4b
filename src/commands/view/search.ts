import { searchTerms } from "./page/terms.ts";
import type { RowList, RowSummary } from "./row-list.ts";

export interface Listed extends Omit<RowSummary, "text" | "inputId"> {
  /** How many rows before it have the same id. */
  earlier: number;
  /** The first of the words that were searched for, where it stands. */
  excerpt?: string;
}

export interface Listing {
  rows: Listed[];
  matches: number;
  total: number;
  /** False while the file is still being read: the counts will grow. */
  isWhole: boolean;
  /** For each facet, how many of all the rows have each value. */
  facets: Record<string, [value: string, count: number][]>;
  faults: string[];
}

export interface SearchQuery {
  /** Each of its terms must be somewhere on the row's page. */
  words: string;
  facets: Record<string, string>;
  /** Zero asks only for the counts. */
  limit: number;
  /** A row to list, with all before it, even if it lies beyond the limit. */
  through?: Pick<Listed, "id" | "earlier">;
}

/** After this long, what has been found so far is shown. */
const PATIENCE_MS = 150;
const FAULTS_SHOWN = 5;
const EXCERPT = { before: 16, after: 80 };
/** How many rows follow the one that was asked for. */
const ROWS_AFTER = 20;

function facetCounts(summaries: readonly RowSummary[]): Listing["facets"] {
  const counts = new Map<string, Map<string, number>>();
  for (const { facets } of summaries) {
    for (const [name, values] of Object.entries(facets)) {
      const own = counts.get(name) ?? new Map<string, number>();
      counts.set(name, own);
      for (const value of values) own.set(value, (own.get(value) ?? 0) + 1);
    }
  }
  const { compare } = new Intl.Collator("en", { numeric: true });
  return Object.fromEntries([...counts].map(([name, own]) => [name, [...own].sort(([a], [b]) => compare(a, b))]));
}

function excerptAt(text: string, at: number): string {
  const lineStart = text.lastIndexOf("\n", at) + 1;
  const from = Math.max(lineStart, at - EXCERPT.before);
  const [line = ""] = text.slice(from, at + EXCERPT.after).split("\n");
  return `${from > lineStart ? "…" : ""}${line.trim()}`;
}

/** Null unless every term is on the row's page. */
async function match(
  list: RowList<unknown>,
  row: RowSummary,
  terms: RegExp[],
): Promise<Pick<Listed, "excerpt"> | null> {
  let excerpt: string | undefined;
  for (const term of terms) {
    let [text, at] = [row.text, row.text.search(term)];
    if (at < 0) {
      text = (await list.textBeside?.(row)) ?? "";
      at = text.search(term);
    }
    if (at < 0) return null;
    // The id comes first, and is in sight already.
    if (text !== row.text || at > row.id.length) excerpt ??= excerptAt(text, at);
  }
  return excerpt === undefined ? {} : { excerpt };
}

export async function search(list: RowList<unknown>, query: SearchQuery): Promise<Listing> {
  const terms = searchTerms(query.words);
  const wanted = Object.entries(query.facets);
  const found: Listed[] = [];
  const seen = new Map<string, number>();
  let { limit, through } = query;
  let total = 0;
  async function lookOn(): Promise<void> {
    for (const row of list.summaries.slice(total)) {
      const { id, summary, facets } = row;
      const earlier = seen.get(id) ?? 0;
      seen.set(id, earlier + 1);
      total++;
      const fits = wanted.every(([name, value]) => !Object.hasOwn(facets, name) || facets[name]?.includes(value));
      const matched = fits && (await match(list, row, terms));
      if (matched) found.push({ id, summary, facets, earlier, ...matched });
      if (id !== through?.id || earlier !== through.earlier) continue;
      if (matched) limit = Math.max(limit, found.length + ROWS_AFTER);
      through = undefined;
    }
  }
  const deadline = performance.now() + PATIENCE_MS;
  const isEnough = (): boolean => (limit > 0 && found.length > limit && !through) || performance.now() > deadline;
  let isWhole: boolean;
  do {
    isWhole = await list.fill(() => list.summaries.length > total || isEnough());
    await lookOn();
  } while (!isWhole && !isEnough());
  const more = list.faults.length - FAULTS_SHOWN;
  return {
    rows: found.slice(0, limit),
    matches: found.length,
    total,
    isWhole,
    facets: facetCounts(list.summaries),
    faults: [...list.faults.slice(0, FAULTS_SHOWN), ...(more > 0 ? [`So are ${more} more.`] : [])],
  };
}
