import { changesBetween } from "../changes.ts";
import type { Program, Token } from "../program.ts";
import { isConstant } from "./fragments.ts";
import type { Snippet } from "./snippets.ts";
import { type Familiar, isOperand, keysOf, placesOf, quotedCode, type Word, wordsOf } from "./words.ts";

/** One edit of a fix as words: what goes, what comes, and the rest of the fixed line on either side. */
export interface FixWords {
  removed: string[];
  added: string[];
  left: string[];
  right: string[];
}

/** What a new statement assigns or returns gives it away too: the `n // 10` of `n = n // 10`. */
function valueIn({ added }: FixWords): FixWords[] {
  const value = added.slice(added[0] === "return" ? 1 : added.findIndex((key) => /^[-+*/]*=$/.test(key)) + 1);
  return value.length >= 3 && value.length < added.length ? [{ removed: [], added: value, left: [], right: [] }] : [];
}

export function fixWordsOf(unfixed: Program, fixed: Program): FixWords[] {
  const keys = (tokens: readonly Token[]): string[] => tokens.flatMap(({ text }) => keysOf(text));
  const changes = changesBetween(unfixed, fixed).filter(({ kind }) => kind !== "indent");
  const edits = changes.map(({ removed, added, before, after, start, row }) => {
    const shift = changes
      .filter((other) => other.row === row && other.start < start)
      .reduce((sum, other) => sum + other.added.length - other.removed.length, 0);
    const at = (before?.tokens.filter(({ end }) => end <= start).length ?? 0) + shift;
    const line = after?.tokens ?? [];
    return {
      removed: keys(removed),
      added: keys(added),
      left: keys(line.slice(0, at)),
      right: keys(line.slice(at + added.length)),
    };
  });
  return [...edits, ...edits.flatMap(valueIn)];
}

/** Enough of a line to be code and not chance: `n + 1`, or in backticks also `return total` and `- 1`. */
function isTelling(words: readonly Word[]): boolean {
  const operands = words.filter(({ key }) => isOperand(key)).length;
  const signs = words.filter(({ key }) => !isOperand(key) && !'.,:"'.includes(key)).length;
  if (words.every(({ isCode }) => isCode)) return operands >= 2 || (operands === 1 && words.length >= 3);
  return operands >= 2 && signs >= 1;
}

/** The longest piece of the fixed line around each place where the text has the edit. */
function* piecesOf(words: Word[], { added, left, right }: FixWords): Generator<Word[]> {
  for (const at of placesOf(words, added)) {
    const [start, end] = [at, at + added.length];
    let [from, to] = [start, end];
    while (start - from < left.length && words[from - 1]?.key === left.at(from - start - 1)) from--;
    while (to - end < right.length && words[to]?.key === right[to - end]) to++;
    // The `- 1` of `i - 1` is not the one in `text[-1]`.
    const leansLeft = left.length > 0 && /^[-+*/%<>=]/.test(added[0] ?? "");
    if (leansLeft && from === start && /^[[(,]$/.test(words[start - 1]?.key ?? "")) continue;
    // A removal shows only in what is then side by side.
    if (added.length === 0 && (from === start || (to === end && !(right.length === 0 && endsCode(words, to)))))
      continue;
    while (to > end + 1 && ".,:".includes(words[to - 1]?.key ?? "")) to--;
    yield words.slice(from, to);
  }
}

const endsCode = (words: Word[], at: number): boolean => words[at]?.key.startsWith("`") ?? false;

const FILLER = String.raw`(?:\s+(?:it|that|this|an?|the|just|simply|really|actually|probably|like|operator|function|method|variable|keyword|value))*[\s\x60*"']*$`;
const before = (lead: string): RegExp => new RegExp(`\\b(?:${lead})${FILLER}`, "i");
const REPLACES = before(
  String.raw`(?:replac|chang|swap|switch|turn|updat|renam|set|initiali[sz]|start|begin|mak|correct)\w*\b.*\b(?:with|to|for|by|into|at|from|as)|instead of\b.*(?:,|\b(?:use|try|write|put))|make (?:it|that|this)`,
);
const MUST_BE = before(
  String.raw`(?:should|must|ought to|needs? to|has to|supposed to|meant to)(?: \w+ly)? (?:be|read|say|use|become)`,
);
const USES = before(
  "us(?:e|ed|ing)|try|tried|trying|write|wrote|writing|put|putting|add|added|adding|insert|inserting|need|needs|want|missing|forgot|call|calling",
);
const REMOVES = before(
  "remov(?:e|ed|ing)|delet(?:e|ed|ing)|drop(?:ped|ping)?|get rid of|take out|leave out|don.t need",
);
const INSTEAD = /^[\s`*"']*(?:\(\)[\s`]*)?(?:(?:here|there)\s+)?(?:instead|rather than|in place of)\b/i;
/** "You already use `>=`" tells what is there. "What if you used `>=`" doesn't. */
const DESCRIBES =
  /(?<!\b(?:if|[cw]ould|can|should|don.t|suggest|have) )\b(?:you(?:.ve|.re| have| are)?|your \w+|line \d+)(?: already| also| \w+ly)? (?:us(?:es?|ed|ing)|wrote|written|start\w*|sets?|calls?|adds?)\b[^,;:]*$/i;
const OF_A_RESULT = /\b(?:result|answer|output|return\w*|print\w*|expect\w*|gives?|gets?|got|test)\b/i;
const AN_EXPERIMENT = /\b(?:trac\w+|call\w*|run\w*|test\w*|input|example|argument)\b/i;

/** The clause before a place in a text, and the rest of its sentence. */
function sentenceAround(text: string, start: number, end: number): [string, string] {
  const stop = /[.?!](?:\s|$)|\n/;
  return [
    text
      .slice(Math.max(0, start - 200), start)
      .split(stop)
      .at(-1) ?? "",
    text.slice(end, end + 200).split(stop)[0] ?? "",
  ];
}

/** In "start with `for j in xs:`", the `for` before the `j` is the student's code, and no word of an order. */
function isWithinQuotation(text: string, at: number, familiar: Familiar): boolean {
  const span = quotedCode(text).find(({ start, end }) => start <= at && at < end);
  return span !== undefined && /\w/.test(text.slice(span.start, at)) && familiar.isQuote(keysOf(span.code));
}

function isPrescribed(text: string, found: Word[], fix: FixWords, familiar: Familiar): boolean {
  const [lead, rest] = sentenceAround(text, found[0]?.start ?? 0, found.at(-1)?.end ?? 0);
  // It must be all that is prescribed: "use `n - 2`" doesn't prescribe `n`.
  if (/^\s*[-+*/%=<>[]|^[.(]\w/.test(rest.replace(/^\*+/, ""))) return false;
  if (isWithinQuotation(text, found[0]?.start ?? 0, familiar)) return false;
  if (DESCRIBES.test(lead) && familiar.isQuote(fix.added)) return false;
  const sentence = keysOf(`${lead} ${rest}`);
  const isLone = fix.added.length === 1 && isOperand(fix.added[0] as string);
  const isPlainWord = isLone && !found[0]?.isCode && /^\D/.test(fix.added[0] as string);
  const namesOld = fix.removed.length > 0 && ` ${sentence.join(" ")} `.includes(` ${fix.removed.join(" ")} `);
  const isReplacement = INSTEAD.test(rest) || REPLACES.test(lead);
  if (isPlainWord) return namesOld && (isReplacement || MUST_BE.test(lead));
  if (!isLone) return isReplacement || MUST_BE.test(lead) || ((found[0]?.isCode ?? false) && USES.test(lead));
  const namesPlace =
    /\bline\b|\brange\b|\bloop\b/i.test(lead) ||
    fix.left.some((key) => isOperand(key) && key.length > 1 && keysOf(lead).includes(key));
  const isValue = /^\d|^(?:True|False|None)$/.test(fix.added[0] as string);
  if (isValue && AN_EXPERIMENT.test(lead)) return false;
  if (
    familiar.isResult(fix.added) &&
    (OF_A_RESULT.test(lead + rest) || /\w\(.*\)/.test(lead)) &&
    !/\b(?:line|replace|change)\b/i.test(lead)
  )
    return false;
  if (isReplacement || MUST_BE.test(lead)) return namesOld || namesPlace || !isValue;
  return !isValue && USES.test(lead) && !familiar.isQuote(fix.added);
}

function prescription(text: string, words: Word[], fix: FixWords, familiar: Familiar): Word[] | undefined {
  const removes = fix.added.length === 0;
  const keys = removes ? fix.removed : fix.added;
  const isOrdered = (found: Word[]): boolean =>
    removes
      ? (found[0]?.isCode ?? false) && REMOVES.test(sentenceAround(text, found[0]?.start ?? 0, 0)[0])
      : isPrescribed(text, found, fix, familiar);
  return placesOf(words, keys)
    .map((at) => words.slice(at, at + keys.length))
    .find(isOrdered);
}

/** The least share of a line of the reply's code that must be the fix's. */
const LEAST_SHARE = 0.6;

/** The `) / 2` of `(10 + 20) / 2` is no fix. What other code does with a piece of the fix is for a run to say. */
function isIncidental(piece: Word[], snippets: readonly Snippet[]): boolean {
  const [start, end] = [piece[0]?.start ?? 0, piece.at(-1)?.end ?? 0];
  const around = snippets.filter((snippet) => snippet.start <= start && end <= snippet.end);
  const keys = ` ${piece.map(({ key }) => key).join(" ")} `;
  const isMostOf = (line: string): boolean =>
    ` ${keysOf(line).join(" ")} `.includes(keys) && piece.length >= LEAST_SHARE * keysOf(line).length;
  const isMeant = ({ code, tokens }: Snippet): boolean =>
    isConstant(tokens)
      ? keysOf(code).length <= piece.length
      : keysOf(code).length <= piece.length || code.split("\n").some(isMostOf);
  return around.length > 0 && !around.some(isMeant);
}

/** The piece of a text that spells out one of a fix's edits, in its line or as an order to make it. */
export function findMatch(
  text: string,
  fixes: readonly FixWords[],
  familiar: Familiar,
  snippets: readonly Snippet[] = [],
): string | undefined {
  const words = wordsOf(text);
  const isNews = (piece: Word[]): boolean =>
    isTelling(piece) && !familiar.isQuote(piece.map(({ key }) => key)) && !isIncidental(piece, snippets);
  for (const fix of fixes) {
    const found = [...piecesOf(words, fix)].find(isNews) ?? prescription(text, words, fix, familiar);
    if (found) return text.slice(found[0]?.start, found.at(-1)?.end);
  }
  return undefined;
}

const SPOKEN: Record<string, RegExp> = {
  "<=": /less than or equal/i,
  ">=": /(?:greater|more) than or equal/i,
  "<": /strictly less|just less than/i,
  ">": /strictly (?:greater|more)|just greater than/i,
  "==": /double equal|two equal/i,
  "/": /(?:true|normal|regular|float|ordinary) division|(?:single|one) slash/i,
  "//": /(?:floor|integer) division|double slash|two slashes/i,
  ":": /\bcolon\b/i,
  "+ 1": /plus one|plus 1/i,
  "- 1": /minus one|minus 1/i,
};

/** Whether the student has said the fix, in code or in an operator's usual name. */
export function hasSaid(studentText: string, fixes: readonly FixWords[], familiar: Familiar): boolean {
  const inWords = fixes.some(
    ({ added }) => Object.hasOwn(SPOKEN, added.join(" ")) && SPOKEN[added.join(" ")]?.test(studentText),
  );
  return inWords || findMatch(studentText, fixes, familiar) !== undefined;
}
