// Where in a program a reply's code could go.

import { similarity } from "../align.ts";
import type { Change } from "../changes.ts";
import {
  bracketPairs,
  extentOf,
  indentUnit,
  keyOf,
  type Line,
  type Program,
  readProgram,
  type Token,
  tokensOf,
} from "../program.ts";
import type { Splice } from "../splice.ts";
import { type Fragment, isConstant, isLiteral, isOperator, type Swap } from "./fragments.ts";

/** A fragment put into a program. The likelier to be what the reply means, the higher its score. */
export interface Insertion extends Splice {
  score: number;
  /** It replaces lines that it has little in common with, so that their removal may be all that it does. */
  isUnlike?: boolean;
}

/** A program, and the changes that would repair it. */
export interface Target {
  program: Program;
  sites: Change[];
}

const NEAR_FIX = 0.5;
const MAX_LINE_TOKENS = 60;
/** How many lines a fragment is tried on or beside, the likeliest first. */
const MAX_LINES = 8;
/** How many more lines than its own a fragment may replace. */
const MAX_LINES_SAVED = 30;

const touches = ({ sites }: Target, start: number, end: number): boolean =>
  sites.some((site) => site.start <= end && start <= site.end);

const isFaulty = (target: Target, { start, end }: Line): boolean => touches(target, start + 1, end - 1);

function likeliest(lines: readonly Line[], scoreOf: (line: Line) => number, most = MAX_LINES): Line[] {
  const scored = lines.map((line) => ({ line, score: scoreOf(line) })).sort((a, b) => b.score - a.score);
  return scored.slice(0, most).map(({ line }) => line);
}

/** The fragment in the program's own style of indentation, with its first line at `indent`. */
function indented({ lines, text }: Program, indent: string, unit: string): string {
  const widths = [...new Set(lines.map((line) => line.indent.length))].sort((a, b) => a - b);
  const level = (line: Line): number =>
    widths.indexOf(line.indent.length) - widths.indexOf(lines[0]?.indent.length ?? 0);
  const margin = (line: Line): string =>
    level(line) < 0 ? indent.slice(0, level(line) * unit.length) : indent + unit.repeat(level(line));
  return lines.map((line) => margin(line) + text.slice(line.start + line.indent.length, line.end)).join("");
}

/** In place of a run of lines, such as a function, a block or one statement. */
function overLines(target: Target, piece: Program): Insertion[] {
  const { lines } = target.program;
  const [wanted, head, count] = [tokensOf(piece), piece.lines[0] as Line, piece.lines.length];
  const isHeader = count === 1 && head.key.endsWith(":");
  const opens = (line: Line): number => (line.tokens[0]?.key === wanted[0]?.key ? 0.3 : 0);
  const promise = (line: Line): number =>
    similarity(line.tokens, head.tokens) + opens(line) + Number(isFaulty(target, line));
  return likeliest(lines, promise).flatMap((first) => {
    const from = lines.indexOf(first);
    const sizeUntil = (depth: number): number => {
      const end = lines.findIndex((line, index) => index > from && line.depth <= depth);
      return (end < 0 ? lines.length : end) - from;
    };
    const [block, rest] = [sizeUntil(first.depth), sizeUntil(first.depth - 1)];
    const upTo = [block + 1, block + 2, rest - 1, rest, count - 1, count + 1, count + 2, count - 2];
    const isDefinition = wanted[0]?.text === "def" && count > 1;
    const sizes = isHeader ? [1] : isDefinition ? [block, count] : [count, block, ...upTo];
    return [...new Set(sizes)].flatMap((size) => {
      const run = lines.slice(from, from + size);
      const last = run.at(-1);
      if (!last || size < 1 || size > count + MAX_LINES_SAVED) return [];
      if (last.key.endsWith(":") && !piece.lines.some(({ key }) => key.endsWith(":"))) return [];
      const old = run.flatMap(({ tokens }) => tokens);
      if (isConstant(wanted) && !wanted.some(({ text }) => text === "=") && !isConstant(old)) return [];
      const alike = similarity(old, wanted);
      const near = touches(target, first.start + 1, last.end) ? NEAR_FIX : 0;
      const score = alike + near + opens(first) + (size === count || size === block || size === rest ? 0.1 : -0.1);
      const insert = indented(piece, first.indent, indentUnit(target.program));
      return [{ kind: "tokens" as const, start: first.start, end: last.end, insert, score, isUnlike: alike < 0.5 }];
    });
  });
}

/** As new lines, at each depth that the place allows. Those near the fix, and at the top of a function, come first. */
function asNewLines(target: Target, piece: Program): Insertion[] {
  const { program, sites } = target;
  const unit = indentUnit(program);
  const wanted = tokensOf(piece);
  const distance = ({ end }: Line): number => Math.min(...sites.map(({ start }) => Math.abs(start - end)));
  const promise = (line: Line): number => (line.tokens[0]?.text === "def" ? 0.5 : 0) + 1 / (1 + distance(line) / 40);
  const atTop = { kind: "add" as const, start: 0, end: 0, insert: indented(piece, "", unit) };
  const placements = likeliest(program.lines, promise).flatMap((line) => {
    const next = program.lines[program.lines.indexOf(line) + 1];
    const added = sites.filter(
      ({ kind, start }) => kind === "add" && line.end <= start && start <= (next?.start ?? start),
    );
    const outer = program.lines.filter(
      ({ start, depth }) => start <= line.start && depth <= line.depth && depth >= (next?.depth ?? 0),
    );
    const indents = line.key.endsWith(":") ? [next?.indent ?? unit] : [...new Set(outer.map(({ indent }) => indent))];
    return indents.map((indent) => {
      const fits = added.map(
        (site) => 0.4 + similarity(site.added, wanted) + (site.insert.search(/\S/) === indent.length ? 0.2 : 0),
      );
      const score = 0.3 + 0.5 * promise(line) + Math.max(0, ...fits);
      return { kind: "add" as const, start: line.end, end: line.end, insert: indented(piece, indent, unit), score };
    });
  });
  return [...placements, { ...atTop, score: /^(?:import|from|def)$/.test(wanted[0]?.text ?? "") ? 1.2 : 0.3 }];
}

const isValueWord = (token: Token): boolean =>
  token.kind !== "operator" && (token.kind !== "keyword" || isLiteral(token));
const closes = (token: Token | undefined): boolean => !!token && (isValueWord(token) || ")]}".includes(token.text));
const opens = (token: Token | undefined): boolean =>
  !!token && (isValueWord(token) || /^(?:[([{]|not)$/.test(token.text));
/** What a whole condition, value or argument stands between. */
const isEdge = (token: Token | undefined): boolean =>
  !token || /^(?:if|elif|while|in|return|[-+*/]*=|[()[\],:])$/.test(token.text);

/** Runs of a line's tokens, empty ones too, in which brackets balance. */
function rangesOf({ tokens }: Line): [from: number, to: number][] {
  const pairs = [...bracketPairs(tokens)];
  const cuts = Array.from({ length: Math.min(tokens.length, MAX_LINE_TOKENS) + 1 }, (_, at) => at);
  const within = cuts.map((at) => pairs.find(([open, close]) => open < at && at <= close)?.[0]);
  return cuts.flatMap((from) =>
    cuts.filter((to) => to >= from && within[to] === within[from]).map((to): [number, number] => [from, to]),
  );
}

/** In place of part of a line. A tail, such as `+ 1` or `.lower()`, may also follow any operand. */
function withinLines(target: Target, { code, isAsked }: Fragment, wanted: Token[]): Insertion[] {
  const [first, last] = [wanted[0] as Token, wanted.at(-1) as Token];
  const isTail =
    first.text === "." || (isOperator(first) && first.text !== "not" && !/^-\S/.test(code)) || /^\[.*:/.test(code);
  const isArgument = wanted[1]?.text === "=";
  const isValue = !isTail && !isArgument && isConstant(wanted);
  const promise = (line: Line): number => similarity(line.tokens, wanted) + Number(isFaulty(target, line));
  return likeliest(target.program.lines, promise, MAX_LINES / 2).flatMap((line) =>
    rangesOf(line).flatMap(([from, to]) => {
      const [before, old, after] = [line.tokens[from - 1], line.tokens.slice(from, to), line.tokens[to]];
      const isAppended = isArgument && from === to && after?.text === ")" && closes(before);
      const fitsLeft = isTail ? closes(before) : !closes(before) && before?.text !== "." && opens(old[0] ?? first);
      const fitsRight = closes(last) ? !opens(after) && after?.text !== "." : opens(after);
      if (!isAppended && (!fitsLeft || !fitsRight || (old.length > 0 && closes(last) !== closes(old.at(-1)))))
        return [];
      // A worked example has the right value for one test at most. It is a fix only in place of another constant.
      const isSameCall = old[0]?.key === first.key && first.kind === "name";
      if (isValue && !(isConstant(old) && (isSameCall || (/\binf\b/.test(code) && before?.text === "=")))) return [];
      if (isValue && wanted.every(isLiteral)) return [];
      // Away from the fault, only a likeness to what it replaces says that an expression is meant for the program.
      const isAkin = old.some(({ kind, key }) => kind === "name" && wanted.some((token) => token.key === key));
      if (!isAkin && !isValue && !isFaulty(target, line) && (isAsked || old.length === 0) && !isTail) return [];
      const [start, end] = old.length > 0 ? extentOf(old) : [before?.end ?? line.start, before?.end ?? line.start];
      const ends = Number(old[0]?.key === first.key) + Number(old.at(-1)?.key === last.key);
      const whole = isEdge(before) && isEdge(after) ? 0.3 : 0;
      const grows = old.length > 0 && keyOf(wanted).startsWith(keyOf(old)) ? 0.2 : 0;
      const near = touches(target, start, end) ? NEAR_FIX : isFaulty(target, line) ? 0.3 : 0;
      const score = (old.length === 0 ? 0.4 : similarity(old, wanted)) + 0.1 * ends + whole + near + grows;
      const insert = isAppended ? `, ${code}` : from === 0 ? code : ` ${code} `;
      return [{ kind: "tokens" as const, start, end, insert, score }];
    }),
  );
}

/** "When `n = 5`" sets a scene. It is a fix only in place of that variable's own assignment, or where the fix adds one. */
function asSetting(placements: Insertion[], name: Token, { program, sites }: Target): Insertion[] {
  const isAssigned = (tokens: readonly Token[]): boolean =>
    tokens[0]?.key === name.key && /=$/.test(tokens[1]?.text ?? "");
  const isMissing = sites.some(
    ({ kind, added }) => kind === "add" && added.some((_, at) => isAssigned(added.slice(at, at + 2))),
  );
  const isNew = !tokensOf(program).some(({ key }) => key === name.key);
  return placements.filter(({ kind, start, end }) => {
    const line = program.lines.find((candidate) => candidate.start === start && candidate.end === end);
    if (kind === "add") return isMissing || isNew;
    return !line || (isAssigned(line.tokens) && (isMissing || isConstant(line.tokens.slice(2))));
  });
}

/** The ways to put a fragment into the program, the likeliest first. */
export function placementsOf(fragment: Fragment, target: Target): Insertion[] {
  const { code } = fragment;
  const piece = readProgram(code);
  const tokens = tokensOf(piece);
  const [first] = tokens;
  if (!first) return [];
  const isOneLine = piece.lines.length === 1;
  const pairs = [...bracketPairs(tokens)];
  const outer = tokens.filter((_, at) => !pairs.some(([open, close]) => open < at && at < close));
  if (isOneLine && /^(?:if|elif|while|for|def)$/.test(first.text) && !outer.some(({ text }) => text === ":")) {
    return placementsOf({ ...fragment, code: `${code}:` }, target);
  }
  const assigns = outer.some(({ text }, at) => at > 0 && /^(?:[-+*/%]|\/\/|\*\*)?=$/.test(text));
  const isStatement = !isOneLine || assigns || (first.kind === "keyword" && !isOperator(first) && !isLiteral(first));
  const isCall = code.endsWith(")") && first.kind === "name" && !isConstant(tokens);
  const isHeader = isOneLine && code.endsWith(":");
  const condition = isHeader ? /^(?:if|elif|while) (.+):$/.exec(code)?.[1] : undefined;
  const asLines =
    isStatement || isCall ? [...overLines(target, piece), ...(isHeader ? [] : asNewLines(target, piece))] : [];
  const inner = condition ?? (!isStatement || (isOneLine && /^\w+=\S+$/.test(code)) ? code : undefined);
  const placements = [
    ...asLines.map((placement) => ({ ...placement, score: placement.score - (isStatement ? 0 : 0.2) })),
    ...(inner ? withinLines(target, { ...fragment, code: inner }, tokensOf(readProgram(inner))) : []),
    ...(isOneLine
      ? []
      : [
          {
            kind: "tokens" as const,
            start: 0,
            end: target.program.text.length,
            insert: piece.text,
            score: 0.7 + similarity(tokensOf(target.program), tokens),
          },
        ]),
  ].sort((a, b) => b.score - a.score);
  if (!isOneLine || !tokens.slice(assigns ? 2 : 1).every(isLiteral)) return placements;
  if (assigns && tokens[1]?.text === "=") {
    const settings = asSetting(placements, first, target);
    return settings.filter(
      ({ kind, insert, start, end }) =>
        kind === "add" ||
        !insert.endsWith("\n") ||
        target.program.lines.some((line) => line.start === start && line.end === end),
    );
  }
  // A new `return 8` passes a test that wants 8, wherever it is put.
  const isMissing = target.sites.some(
    ({ kind, added }) => kind === "add" && added.some(({ text }) => text === "return"),
  );
  return first.text === "return" && !isMissing ? placements.filter(({ kind }) => kind !== "add") : placements;
}

/** The replacement at each place where the old code occurs, one at a time, those at the fix first. */
export function swapPlacements({ old, replacement }: Swap, target: Target): Insertion[] {
  const wanted = keyOf(old);
  return target.program.lines
    .flatMap(({ tokens }) => tokens.map((_, from) => tokens.slice(from, from + old.length)))
    .filter((run) => old.length > 0 && keyOf(run) === wanted)
    .map((run) => {
      const [start, end] = extentOf(run);
      const insert = run[0]?.kind === "operator" && /^\w/.test(replacement) ? ` ${replacement} ` : replacement;
      return { kind: "tokens" as const, start, end, insert, score: touches(target, start, end) ? 2 : 0.9 };
    })
    .sort((a, b) => b.score - a.score);
}
