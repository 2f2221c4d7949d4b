import { plainNotation } from "../answers/notation.ts";

export interface PhraseToken {
  text: string;
  /** What phrases are matched on: lower case and singular, unless it is a symbol. */
  key: string;
}

/** A phrase's place among the tokens: from `start` up to, but without, `end`. */
export interface Span {
  key: string;
  start: number;
  end: number;
}

const LONGEST_PHRASE = 7;
/** A capital A is an article only where a sentence starts. Elsewhere it is a point or an area. */
const ARTICLES = /(?<![\p{L}\d_'])(?:[Tt]he|[Aa]n|[Ii]ts|a|(?<=^|[.?!:] )A)(?= +[\p{L}#(])|(?<=\p{L}{3})'s\b/gu;

function keyOf(text: string): string {
  if (!/^\p{L}\p{Ll}+$|^[A-Z]{3,}$|^(?:AC|DC|LC|RC|RL|LR)$/u.test(text)) return text.replaceAll("_", "");
  const word = text.toLowerCase();
  return word.length > 3 ? word.replace(/(?<=..)ies$/, "y").replace(/(?<=ss|sh|ch|x)es$|(?<![su])s$/, "") : word;
}

/** Words, symbols, `#n` for each number, and punctuation. Articles and hyphens inside words are left out. */
export function tokenizeProse(text: string): PhraseToken[] {
  const bare = text.replace(ARTICLES, " ").replace(/(?<=\p{L}|#\d+)-(?=\p{L}{2})/gu, " ");
  return (bare.match(/#\d+|\p{L}[\p{L}\d_]*'*|\S/gu) ?? []).map((word) => ({ text: word, key: keyOf(word) }));
}

export function phraseKey(phrase: string): string {
  return tokenizeProse(plainNotation(phrase))
    .map(({ key }) => key)
    .join(" ");
}

/** Every occurrence of a known phrase, overlapping ones too: by start, and the longest first. */
export function findPhrases(tokens: readonly PhraseToken[], phrases: ReadonlySet<string>): Span[] {
  return tokens.flatMap((_, start) => {
    const spans: Span[] = [];
    let key = "";
    for (const [offset, token] of tokens.slice(start, start + LONGEST_PHRASE).entries()) {
      key = offset === 0 ? token.key : `${key} ${token.key}`;
      if (phrases.has(key)) spans.unshift({ key, start, end: start + offset + 1 });
    }
    return spans;
  });
}

/** Drops each span that lies within a longer one: "electric field energy" doesn't mention an electric field. */
export function outermost(spans: readonly Span[], rivals: readonly Span[] = spans): Span[] {
  const holds = (outer: Span, { start, end }: Span): boolean =>
    outer.start <= start && end <= outer.end && outer.end - outer.start > end - start;
  return spans.filter((span) => !rivals.some((outer) => holds(outer, span)));
}

/** The first token that is no punctuation, number or single letter, and that no span covers. */
export function firstUncovered(tokens: readonly PhraseToken[], spans: readonly Span[]): string | undefined {
  const isCovered = (index: number): boolean => spans.some(({ start, end }) => start <= index && index < end);
  return tokens.find(({ text }, index) => !/^(?:#\d+|[A-Za-z.,;:?()])$/.test(text) && !isCovered(index))?.text;
}
