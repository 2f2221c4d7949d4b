import { anyOf, type UnreadText } from "./unread-text.ts";

export type Join = "series" | "parallel";

/** A component's place in the question's list, or a group of such joined one way. */
export type Network = number | { join: Join; parts: Network[] };

const LIST_GLUE =
  /^(?:,|and|of|with|resistors?|capacitors?|inductors?|resistances?|capacitances?|inductances?|lamps?|bulbs?)$/;

/** In "with a lamp and a battery", the second word is a component that has no value. */
function isUnvalued(
  [before = "", noun = "", ...after]: readonly string[],
  componentsOf: (word: string) => number[],
): boolean {
  const isComponent = /^(?:with|and|to)$/.test(before) && /^(?:resistor|capacitor|inductor|lamp|bulb)s?$/.test(noun);
  return isComponent && !after.some((word) => componentsOf(word).length > 0);
}

/**
 * The shape of a description, one letter a step: c for a component, J for "series" or "parallel", w for the "with" after
 * it, k for a word that refers back to a group, x for a component without a value, and - where anything else parts two.
 */
function outline(
  words: readonly string[],
  componentsOf: (word: string) => number[],
): { shape: string; components: number[]; joins: Join[] } {
  const [components, joins]: [number[], Join[]] = [[], []];
  let [shape, isApart] = ["", false];
  for (const [index, word] of words.entries()) {
    const own = componentsOf(word);
    if (own.length > 0) {
      shape += (isApart && shape.endsWith("c") ? "-" : "") + "c".repeat(own.length);
      components.push(...own);
      isApart = false;
    } else if (word === "series" || word === "parallel") {
      shape += /^(?:with|to)$/.test(words[index + 1] ?? "") ? "Jw" : "J";
      joins.push(word);
    } else if (isUnvalued(words.slice(index - 1, index + 4), componentsOf)) shape += "x";
    else if (/^(?:combination|pair|group)$/.test(word) && !shape.endsWith("wJ")) shape += "k";
    else isApart ||= !LIST_GLUE.test(word);
  }
  return { shape, components, joins };
}

function build({ shape, components, joins }: ReturnType<typeof outline>): Network | null {
  const [first, second, third] = joins;
  if (!first || third) return null;
  if (!second || second === first) {
    // A trailing w joins the whole to its source: "in series with a battery".
    return /^(?:c+Jw?k*J?k*|Jk?c+k*J?k*|cJwc+k*)$/.test(shape) && (first === "series" || !/wcc/.test(shape))
      ? { join: first, parts: components }
      : null;
  }
  const inner = /^(c{2,}J|cJwc|Jk?c{2,})k*Jwck*$/.exec(shape)?.[1];
  if (inner && (shape.includes("k") || !inner.includes("w"))) {
    return { join: second, parts: [{ join: first, parts: components.slice(0, -1) }, ...components.slice(-1)] };
  }
  if (!/^cJw(?:Jc{2,}|c{2,}J)k*$/.test(shape)) return null;
  return { join: first, parts: [...components.slice(0, 1), { join: second, parts: components.slice(1) }] };
}

/** How components are joined: all one way, or one of them joined to a group of the others. Null for anything else. */
export function readNetwork(unread: UnreadText, components: readonly { mark: string; name: string }[]): Network | null {
  const words = unread.rest.trim().split(" ");
  const placesOf =
    (field: "mark" | "name") =>
    (word: string): number[] =>
      components.flatMap((component, index) => (component[field] === word ? [index] : []));
  const isNamed = new RegExp(` ${anyOf(components.flatMap(({ name }) => name || []))} `).test(unread.rest);
  const network = outline(words, placesOf(isNamed ? "name" : "mark"));
  const isWhole =
    new Set(network.components).size === components.length && network.components.length === components.length;
  return isWhole ? build(network) : null;
}
