import { parseUnit } from "../answers/units.ts";
import { findPhrases, firstUncovered, tokenizeProse } from "./phrases.ts";
import { type Measurement, type Reading, sameKind } from "./reading.ts";

/** A question's text, from which a solver crosses out what it has understood. */
export interface UnreadText {
  rest: string;
  readonly measures: readonly Measurement[];
}

/** Its words are spaced evenly and have no articles, which keeps patterns short. */
export function unreadTextOf({ text, measures }: Reading): UnreadText {
  const words = tokenizeProse(text).map((token) =>
    /^\p{L}\p{Ll}+$/u.test(token.text) ? token.text.toLowerCase() : token.text.replaceAll("_", ""),
  );
  return { rest: ` ${words.join(" ")} `, measures };
}

/** Crosses out every match of a pattern of whole words, and gives the groups of each. */
export function crossOut(unread: UnreadText, pattern: string): string[][] {
  const found: string[][] = [];
  unread.rest = unread.rest.replace(new RegExp(`(?<= )(?:${pattern})(?= )`, "gu"), (...match: unknown[]) => {
    found.push(match.slice(1, -2).map((group) => String(group ?? "")));
    return ";";
  });
  return found;
}

/** The marks (`#2`) of the numbers that are in a kind of unit. */
export function marksIn({ measures }: UnreadText, unit: string): string[] {
  const kind = parseUnit(unit);
  return measures.flatMap((measure, index) => (kind && sameKind(measure.unit, kind) ? [`#${index}`] : []));
}

/** A pattern for any one of some texts. With none, it matches nothing. */
export function anyOf(texts: readonly string[]): string {
  return `(?:${texts.join("|") || "(?!)"})`;
}

export function measureAt({ measures }: UnreadText, mark: string): Measurement {
  const measure = measures[Number(mark.slice(1))];
  if (!measure) throw new RangeError(`There is no number ${mark}.`);
  return measure;
}

/** The first word or number that is left, and that isn't among the harmless ones. */
export function leftover(unread: UnreadText, harmless: readonly string[]): Measurement | string | undefined {
  const tokens = tokenizeProse(unread.rest);
  const phrases = new Set(harmless.flatMap((word) => tokenizeProse(word).map(({ key }) => key)));
  const mark = /#\d+/.exec(unread.rest)?.[0];
  return firstUncovered(tokens, findPhrases(tokens, phrases)) ?? (mark && measureAt(unread, mark));
}
