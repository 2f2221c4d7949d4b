import { uniqBy } from "es-toolkit/array";
import { shuffled } from "../../core/random.ts";
import { bracketPairs, extentOf, type Token, textOf, tokenize } from "../../python/program.ts";
import { itemsIn } from "../../python/repair/spans.ts";
import { callOf } from "../../python/test-calls.ts";
import type { Test } from "../../sandbox/sandbox.ts";

const MAX_PROBES = 100;
const MAX_EDGE_PROBES = 40;
const MAX_CALL_TOKENS = 150;
const MAX_STAND_INS = 8;

/** An argument of a test's call. `items` are its elements, where it is a list or a tuple that is written out. */
interface Argument {
  tokens: Token[];
  text: string;
  items: string[] | null;
}

function argumentsOf(call: string): Argument[] {
  const tokens = tokenize(call);
  const pairs = bracketPairs(tokens);
  const [open] = [...pairs].find(([, close]) => close === tokens.length - 1) ?? [];
  if (open === undefined || tokens.length > MAX_CALL_TOKENS) return [];
  return itemsIn(tokens, open, tokens.length - 1).map(([from, to]) => {
    const spans = pairs.get(from) === to - 1 ? itemsIn(tokens, from, to - 1) : null;
    const items = spans?.map((span) => textOf(call, tokens.slice(...span))) ?? null;
    // A tuple of unlike things is a record.
    const isCollection = new Set(items?.map(shapeOf)).size === 1;
    const own = tokens.slice(from, to);
    return { tokens: own, text: textOf(call, own), items: isCollection ? items : null };
  });
}

/** `("May", "14")` and `("June", "9")` have one shape, and so may stand in for each other. */
const shapeOf = (text: string): string =>
  text
    .replace(/\s/g, "")
    .replace(/\p{L}+/gu, "a")
    .replace(/-?\d+/g, "0");

function isOrdered(items: readonly string[]): boolean {
  const order = items.slice(1).map((item, index) => {
    const previous = items[index] as string;
    return Math.sign(Number(item) - Number(previous)) || Number(item > previous) - Number(item < previous);
  });
  return !order.includes(1) || !order.includes(-1);
}

/** Fewer items. Unless the tests keep all their collections sorted, also other items and other orders. */
function collectionsNear(items: readonly string[], others: readonly string[], staysSorted: boolean): string[][] {
  const fewer = items.flatMap((_, index) => [items.toSpliced(index, 1), items.slice(0, index + 1)]);
  if (staysSorted) return fewer;
  const more = others
    .filter((item) => !items.includes(item))
    .flatMap((item) => [
      [...items, item],
      [item, ...items],
    ]);
  const mixed = items.map((_, draw) => shuffled([...items.keys()], [draw], String).map((at) => items[at] as string));
  return [...fewer, ...more, ...mixed, items.toReversed(), items.toSorted()];
}

const written = ({ text }: Argument, items: readonly string[]): string =>
  `${text[0]}${items.map((item) => `${item}, `).join("")}${text.at(-1)}`;

/** The call with other text for some of its arguments. */
function callWith(call: string, ...replacements: [Argument, string][]): string {
  const splices = replacements.map(([{ tokens }, insert]) => ({ extent: extentOf(tokens), insert }));
  return splices
    .sort((a, b) => b.extent[0] - a.extent[0])
    .reduce((text, { extent: [start, end], insert }) => text.slice(0, start) + insert + text.slice(end), call);
}

/** Which of a collection's first three different items stands in each place. */
const SHORT_PATTERNS = ["0", "01"];
const SORTED_REPEATS = ["00", "0000", "001", "011", "0011"];
const MIXED_REPEATS = ["010", "0110", "0101", "1001", "01210", "01122"];

/** Where slips hide: one item, two, repeated items, and another argument that equals an item or lies beside it. */
function edgesOf(call: string, patterns: readonly string[]): string[] {
  const all = argumentsOf(call);
  return all.flatMap((collection) => {
    if (!collection.items) return [];
    const distinct = [...new Set(collection.items)];
    const small = patterns
      .map((pattern) => [...pattern].map((at) => distinct[Number(at)]))
      .filter((items): items is string[] => !items.includes(undefined));
    const peers = all.filter(({ items, text }) => !items && shapeOf(text) === shapeOf(distinct[0] ?? ""));
    return [...small, distinct.slice(1, 2), collection.items].flatMap((items) => {
      if (items.length === 0) return [];
      const resized: [Argument, string] = [collection, written(collection, items)];
      const ties = peers.flatMap((peer) =>
        [...new Set([...distinct.slice(0, 3), ...items.slice(-1)])]
          .filter((item) => keepsSign(peer.text, item))
          .map((item) => callWith(call, resized, [peer, item])),
      );
      return [callWith(call, resized), ...ties];
    });
  });
}

/** A number that isn't negative may be a count. */
const keepsSign = (text: string, other: string): boolean => !other.startsWith("-") || text.startsWith("-");

/** Calls like the tests' own. Among thousands of edits some pass a few tests by luck, and these tell them apart. */
export function probesNear(tests: readonly Test[]): string[] {
  const calls = tests.flatMap((test) => callOf(test)?.call ?? []);
  const all = calls.flatMap(argumentsOf);
  const staysSorted = all.every(({ items }) => isOrdered(items ?? []));
  const literals = calls.flatMap(tokenize).filter(({ kind }) => kind === "number" || kind === "string");
  const values = [...all.flatMap(({ items }) => items ?? []), ...literals.map(({ text }) => text)];
  const near = calls.flatMap((call) =>
    argumentsOf(call).flatMap((argument) => {
      const { text, items } = argument;
      const put = (insert: string): string => callWith(call, [argument, insert]);
      const alike = uniqBy(values, (value) => value.replaceAll(" ", "")).filter(
        (value) => shapeOf(value) === shapeOf(items?.[0] ?? text),
      );
      const others = shuffled(alike, [call], String).slice(0, MAX_STAND_INS);
      if (!items) return others.filter((other) => keepsSign(text, other)).map(put);
      return collectionsNear(items, others, staysSorted).map((collection) => put(written(argument, collection)));
    }),
  );
  // Where no test repeats an item, the task may promise that none is repeated.
  const hasRepeats = all.some(({ items }) => items && new Set(items).size < items.length);
  const repeats = hasRepeats ? [...SORTED_REPEATS, ...(staysSorted ? [] : MIXED_REPEATS)] : [];
  const edges = calls.flatMap((call) => edgesOf(call, [...SHORT_PATTERNS, ...repeats]));
  const drawn = (probes: string[]): string[] => shuffled([...new Set(probes)], ["probes"], String);
  return [...new Set([...drawn(edges).slice(0, MAX_EDGE_PROBES), ...drawn(near)])].slice(0, MAX_PROBES);
}
