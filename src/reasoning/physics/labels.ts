import { type Abstention, abstain, isAbstention } from "./abstention.ts";
import { ASKING } from "./answer-format.ts";
import { findPhrases, outermost, type PhraseToken, type Span, tokenizeProse } from "./phrases.ts";
import { type Measurement, type Reading, sameKind } from "./reading.ts";
import { type FormulaTable, inScope, type Quantity } from "./table.ts";

/** A phrase that names quantities, or that marks them among others of their unit. */
export interface Mention extends Span {
  names: boolean;
  quantities: Quantity[];
}

/** What each number may be, and what may be asked for. Several candidates mean that the wording leaves it open. */
export interface Labels {
  givens: { measure: Measurement; sign: number; candidates: Quantity[] }[];
  targets: Quantity[];
  /** The mentions that label a number or the unknown, and those that label nothing. */
  attached: Mention[];
  loose: Mention[];
}

interface Page {
  measures: Measurement[];
  tokens: PhraseToken[];
  mentions: Mention[];
  quantities: Quantity[];
}

const CLAUSE_END = /^(?:[.,;?]|#\d+|and|if|when|given|while|but|where|what)$/;
/** All that may stand between "find" and the name of the unknown. */
const BEFORE_UNKNOWN = new Set(
  "is are was will would be must should of magnitude value size amount total net resultant required resulting average his her their circuit point electric electrical stored pure rms effective or ( ) much many out".split(
    " ",
  ),
);

/** The situations that a question's words and units set. */
export function situationsOf({ text, measures }: Reading, table: FormulaTable): Map<string, Span[]> {
  const spans = findPhrases(tokenizeProse(text), new Set(table.situations.flatMap(({ words }) => words)));
  const symbols = measures.flatMap((measure) => measure.symbols.map(({ name }) => name));
  const found = new Map<string, Span[]>();
  for (const situation of table.situations) {
    const own = spans.filter(({ key }) => situation.words.includes(key));
    const hasUnit = measures.some(({ unit }) => situation.units.some((other) => sameKind(unit, other)));
    const isSet =
      own.length > 0 ||
      hasUnit ||
      symbols.some((name) => situation.words.includes(name)) ||
      situation.words.length + situation.units.length === 0;
    if (isSet && inScope(situation, new Set(found.keys())))
      found.set(situation.name, [...(found.get(situation.name) ?? []), ...own]);
  }
  return found;
}

function findMentions(tokens: PhraseToken[], quantities: Quantity[]): Mention[] {
  const find = (field: "words" | "marks"): Span[] =>
    findPhrases(tokens, new Set(quantities.flatMap((own) => own[field])));
  const mention = (span: Span, field: "words" | "marks"): Mention => ({
    ...span,
    names: field === "words",
    quantities: quantities.filter((quantity) => quantity[field].includes(span.key)),
  });
  const names = outermost(find("words"));
  const marks = outermost(find("marks"), [...names, ...find("marks")]);
  return [...names.map((span) => mention(span, "words")), ...marks.map((span) => mention(span, "marks"))].sort(
    (a, b) => a.start - b.start,
  );
}

function bySymbol(symbol: string, quantities: Quantity[]): Quantity[] {
  return quantities.filter(({ aliases }) => aliases.includes(symbol.replaceAll("_", "")));
}

/** Narrows the quantities of one unit by each clue in turn. A clue that contradicts those before it isn't taken. */
function narrow(kind: Quantity[], clues: Mention[]): { candidates: Quantity[]; taken: Mention[] } {
  let candidates: Quantity[] | null = null;
  const taken: Mention[] = [];
  for (const clue of clues) {
    const own = clue.quantities.filter((quantity) => kind.includes(quantity));
    const shared: Quantity[] = own.filter((quantity) => candidates?.includes(quantity) ?? true);
    // "Voltage" fits a peak voltage too, so the name of a usual quantity narrows nothing. "Initial speed" does.
    const isMarked = ({ marks }: Quantity): boolean => clue.key.split(" ").some((word) => marks.includes(word));
    const isGeneric = clue.names && own.length > 0 && own.every((quantity) => quantity.usual && !isMarked(quantity));
    if (isGeneric || shared.length > 0) taken.push(clue);
    if (!isGeneric && shared.length > 0) candidates = shared;
  }
  return { candidates: candidates ?? [], taken };
}

/** In "the peak current at 10 V", the mark belongs to the current. */
function marksAnother(mark: Mention, kind: Quantity[], { mentions }: Page): boolean {
  const next = mentions.find(({ names, start }) => names && start >= mark.end && start <= mark.end + 1);
  return !mark.names && next !== undefined && !next.quantities.some((quantity) => kind.includes(quantity));
}

/** Far from its number, a mark counts only beside a name: "the amplitude of the current is". */
function isAnchored(mention: Mention, others: Mention[]): boolean {
  const isBeside = ({ names, start, end }: Mention): boolean =>
    names && start <= mention.end + 1 && mention.start <= end + 1;
  return mention.names || others.some(isBeside);
}

function symbolClue(symbol: string, at: number, { quantities }: Page): Mention {
  return { key: symbol, start: at, end: at + 1, names: true, quantities: bySymbol(symbol, quantities) };
}

function labelTarget(page: Page, { request }: Reading): { targets: Quantity[]; taken: Mention[] } | Abstention {
  const { tokens, mentions, quantities } = page;
  const asked = tokens.findIndex(({ text }, at) => `${text} ${tokens[at + 1]?.text}`.search(ASKING) === 0);
  const isMark = (at: number): boolean => mentions.some(({ start, end }) => start <= at && at < end);
  let head: Mention | undefined;
  for (let at = asked; !head && at < tokens.length; at++) {
    const { text = "", key = "" } = tokens[at] ?? {};
    const symbol = symbolClue(text, at, page);
    head = mentions.find(({ names, start }) => names && start === at) ?? (symbol.quantities[0] && symbol);
    if (at > asked && !BEFORE_UNKNOWN.has(key) && !isMark(at)) break;
  }
  if (!head) return abstain("The quantity asked for is not one that the formula table knows.");
  const { end: headEnd } = head;
  const named = head.quantities.filter(({ unit }) => !request.unit || sameKind(unit, request.unit));
  const kind = quantities.filter(({ unit }) => named.some((other) => sameKind(unit, other.unit)));
  const stop = tokens.findIndex(({ key }, at) => at >= headEnd && CLAUSE_END.test(key));
  const marks = mentions.filter(
    (mark) => !mark.names && mark.start >= asked && (stop < 0 || mark.end <= stop) && !marksAnother(mark, kind, page),
  );
  // A mark just before a number, as in "the speed from 3 m", is that number's.
  const own = marks.filter(({ end }) => !tokens[end]?.key.startsWith("#"));
  const symbols = [headEnd, headEnd + 1].map((at) => symbolClue(tokens[at]?.text ?? "", at, page));
  const after = tokens[headEnd]?.text === "(" ? symbols : symbols.slice(0, 1);
  const { candidates, taken } = narrow(kind, [head, ...own, ...after]);
  if (named.length === 0) return abstain(`The ${head.quantities[0]?.name} can't be given in ${request.unit?.text}.`);
  return { targets: candidates.length > 0 ? candidates : named, taken };
}

function labelMeasure(page: Page, measure: Measurement, at: number, symbol: string): ReturnType<typeof narrow> {
  const kind = page.quantities.filter(({ unit }) => sameKind(unit, measure.unit));
  const start = page.tokens.findLastIndex(({ key }, index) => index < at && CLAUSE_END.test(key));
  const before = page.mentions.filter((mention) => mention.start > start && mention.end <= at).reverse();
  // In "10 cm separated by 1 mm", the mark is the second length's.
  const isNext = (end: number): boolean =>
    page.measures.some(({ unit }, index) => page.tokens[end]?.key === `#${index}` && sameKind(unit, measure.unit));
  const after = page.mentions.filter(({ start, end }) => start === at + 1 && !isNext(end));
  const near = [
    ...before.filter(({ end }) => end >= at - 1),
    ...after,
    ...before.filter((mention) => mention.end < at - 1 && isAnchored(mention, before)),
  ];
  const clues = [...near.filter(({ names }) => names), ...near.filter(({ names }) => !names)];
  const written = symbolClue(symbol, at, page);
  // "From" in "5 cm from a charge" is the distance's, though the name of another quantity follows.
  const own = clues.filter((clue) => clue.start > at || !marksAnother(clue, kind, page));
  const { candidates, taken } = narrow(kind, [...own, written]);
  const exact = written.quantities.filter((quantity) => kind.includes(quantity));
  // An unknown subscript, as in U_AB, may mean anything.
  const usual = exact.length > 0 ? exact : symbol.length > 1 ? [] : kind.filter((quantity) => quantity.usual);
  return { candidates: candidates.length > 0 ? candidates : usual, taken };
}

/** Decides from the words around each number what it measures, and from the ask what is unknown. */
export function labelQuestion(reading: Reading, quantities: Quantity[]): Labels | Abstention {
  const tokens = tokenizeProse(reading.text);
  const page = { tokens, quantities, measures: reading.measures, mentions: findMentions(tokens, quantities) };
  const target = labelTarget(page, reading);
  if (isAbstention(target)) return target;
  const rest = { ...page, mentions: page.mentions.filter((mention) => !target.taken.includes(mention)) };
  const attached = [...target.taken];
  const givens: Labels["givens"] = [];
  for (const [index, measure] of reading.measures.entries()) {
    const at = tokens.findIndex(({ key }) => key === `#${index}`);
    for (const { name, sign } of measure.symbols.length > 0 ? measure.symbols : [{ name: "", sign: 1 }]) {
      const { candidates, taken } = labelMeasure(rest, measure, at, name);
      if (candidates.length === 0) return abstain(`It isn't clear which quantity the given ${measure.text} is.`);
      givens.push({ measure, sign, candidates });
      attached.push(...taken);
    }
  }
  return { givens, targets: target.targets, attached, loose: page.mentions.filter((own) => !attached.includes(own)) };
}
