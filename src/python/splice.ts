/** Text that replaces a range of a program, by offsets. */
export interface Splice {
  /** `add` and `drop` are of whole lines. */
  kind: "add" | "indent" | "tokens" | "drop";
  start: number;
  end: number;
  insert: string;
}

/** At one offset, new lines go before the indentation, and that before the first token. */
const RANK = { add: 0, indent: 1, tokens: 2, drop: 3 };

export function inOrder<S extends Splice>(splices: readonly S[]): S[] {
  return splices.toSorted((a, b) => a.start - b.start || RANK[a.kind] - RANK[b.kind]);
}

export function spliced(text: string, splices: readonly Splice[]): string {
  let [result, done] = ["", 0];
  for (const { start, end, insert } of inOrder(splices)) {
    result += text.slice(done, start) + insert;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}

/** Where a splice starts once the `made` ones are in the text. It may be one of them. */
export function startAfter(made: readonly Splice[], splice: Splice): number {
  const all = inOrder(made.includes(splice) ? made : [...made, splice]);
  const earlier = all.slice(0, all.indexOf(splice));
  return earlier.reduce((offset, { start, end, insert }) => offset + insert.length - (end - start), splice.start);
}
