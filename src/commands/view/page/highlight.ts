import { el } from "./element.ts";

/** Text that reads on across the elements inside it, such as a line of coloured tokens. */
const RUNS_ON = ".prose, pre, .line > span";

/** The page's own labels, which no search looks through. */
const NOT_CONTENT = ".gutter, h2, dt, thead, textarea, select";

function passagesIn(root: Element): Text[][] {
  const passages = new Map<Element, Text[]>();
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const parent = walker.currentNode.parentElement as Element;
    if (parent.closest(NOT_CONTENT)) continue;
    const owner = parent.closest(RUNS_ON) ?? (parent.matches(".found") ? (parent.parentElement as Element) : parent);
    passages.set(owner, [...(passages.get(owner) ?? []), walker.currentNode as Text]);
  }
  return [...passages.values()];
}

function markRange(node: Text, from: number, to: number): void {
  if (from >= to || node.parentElement?.matches(".found")) return;
  const range = new Range();
  range.setStart(node, from);
  range.setEnd(node, to);
  range.surroundContents(el("mark", "found"));
}

/** Marks every match that isn't marked yet. */
export function highlight(root: Element, terms: readonly RegExp[]): void {
  for (const term of terms) {
    for (const nodes of passagesIn(root)) {
      const matches = [
        ...nodes
          .map(({ data }) => data)
          .join("")
          .matchAll(term),
      ];
      let start = 0;
      for (const node of matches.length > 0 ? nodes : []) {
        const { length } = node;
        // From the end, so that the node keeps the text before each mark.
        for (const { index, 0: text } of matches.toReversed()) {
          markRange(node, Math.max(0, index - start), Math.min(node.length, index + text.length - start));
        }
        start += length;
      }
    }
  }
}

/** A fold builds its content when it first hears that it has opened. */
export function buildFold(fold: HTMLDetailsElement): void {
  fold.dispatchEvent(new Event("toggle"));
}

const isHidden = (node: Text): boolean => Boolean(node.parentElement?.closest("details:not([open]) > :not(summary)"));

/** Opens the folds that hold a term which is nowhere in sight, and marks every match. */
export function reveal(root: Element, terms: readonly RegExp[]): void {
  const holding = (term: RegExp): Text[] =>
    passagesIn(root).flatMap((nodes) =>
      nodes
        .map(({ data }) => data)
        .join("")
        .search(term) < 0
        ? []
        : nodes,
    );
  for (const term of terms) {
    if (!holding(term).every(isHidden)) continue;
    // The collection is live, so it takes in the folds that are built inside others.
    for (const fold of root.getElementsByTagName("details")) buildFold(fold);
    for (const node of holding(term)) {
      while (isHidden(node)) {
        const content = node.parentElement?.closest("details:not([open]) > :not(summary)") as Element;
        (content.parentElement as HTMLDetailsElement).open = true;
      }
    }
  }
  highlight(root, terms);
}
