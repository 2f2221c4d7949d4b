import type { RowList, RowSummary } from "./row-list.ts";

export interface Listed extends Omit<RowSummary, "text"> {
  /** How many rows before it have the same id. */
  earlier: number;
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
  /** Every word must be somewhere in the row. */
  words: string;
  facets: Record<string, string>;
  /** Zero asks only for the counts. */
  limit: number;
}

/** After this long, what has been found so far is shown. */
const PATIENCE_MS = 150;
const FAULTS_SHOWN = 5;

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

export async function search(list: RowList<unknown>, query: SearchQuery): Promise<Listing> {
  const words = query.words.toLowerCase().split(/\s+/);
  const wanted = Object.entries(query.facets);
  const fits = ({ facets, text }: RowSummary): boolean =>
    wanted.every(([name, value]) => !Object.hasOwn(facets, name) || facets[name]?.includes(value)) &&
    words.every((word) => text.includes(word));
  const found: Listed[] = [];
  const seen = new Map<string, number>();
  let total = 0;
  function lookOn(): void {
    for (const summary of list.summaries.slice(total)) {
      const earlier = seen.get(summary.id) ?? 0;
      seen.set(summary.id, earlier + 1);
      if (fits(summary)) found.push({ id: summary.id, summary: summary.summary, facets: summary.facets, earlier });
    }
    total = list.summaries.length;
  }
  const deadline = performance.now() + PATIENCE_MS;
  const isWhole = await list.fill(() => {
    lookOn();
    return (query.limit > 0 && found.length > query.limit) || performance.now() > deadline;
  });
  lookOn();
  const more = list.faults.length - FAULTS_SHOWN;
  return {
    rows: found.slice(0, query.limit),
    matches: found.length,
    total,
    isWhole,
    facets: facetCounts(list.summaries),
    faults: [...list.faults.slice(0, FAULTS_SHOWN), ...(more > 0 ? [`So are ${more} more.`] : [])],
  };
}
