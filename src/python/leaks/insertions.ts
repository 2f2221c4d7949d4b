import { similarity } from "../align.ts";
import type { Change } from "../changes.ts";
import {
  bracketPairs,
  extentOf,
  keyOf,
  type Line,
  type Program,
  readProgram,
  type Token,
  tokensOf,
} from "../program.ts";
import { spliced } from "../splice.ts";

/** A program with a fragment of the reply put into it. The likelier to be what the reply means, the higher its score. */
export interface Insertion {
  code: string;
  score: number;
}

/** A program, and the changes that would repair it. */
export interface Target {
  program: Program;
  sites: Change[];
}

const NEAR_FIX = 0.5;
const MAX_LINE_TOKENS = 80;
const MAX_SITES = 12;
/** How many more lines than its own a fragment may replace. */
const MAX_LINES_SAVED = 30;

function replaceTokens({ text }: Program, tokens: Token[], insert: string): string {
  const [start, end] = extentOf(tokens);
  return spliced(text, [{ kind: "tokens", start, end, insert }]);
}

function replaceLines({ text }: Program, start: number, end: number, indent: string, fragment: string): string {
  const margin = indent.slice(fragment.search(/\S/));
  return spliced(text, [{ kind: "tokens", start, end, insert: `${fragment.replace(/^/gm, margin)}\n` }]);
}

const touches = ({ sites }: Target, start: number, end: number): boolean =>
  sites.some((site) => site.start <= end && start <= site.end);

/** The lines from the fix's first change to its last. */
function spannedBy({ program, sites }: Target): Line[] {
  const [from, to] = [sites[0]?.start ?? 0, sites.at(-1)?.end ?? 0];
  return program.lines.filter(({ start, end }) => end > from && start < to);
}

/** In place of a run of lines, such as a function, a block or one statement, or of the whole program. */
function overLines(target: Target, fragment: string, piece: Program): Insertion[] {
  const { program } = target;
  const wanted = tokensOf(piece);
  const changed = spannedBy(target);
  const isDefinition = piece.lines[0]?.tokens[0]?.text === "def";
  const placements = program.lines.flatMap((first, from) => {
    const blockEnd = program.lines.findIndex((line, index) => index > from && line.depth <= first.depth);
    const blockSize = (blockEnd < 0 ? program.lines.length : blockEnd) - from;
    const count = piece.lines.length;
    const sizes =
      isDefinition && count > 1 ? [blockSize] : [count, count - 1, count + 1, blockSize, program.lines.length - from];
    const likely = [...new Set(sizes)].filter((size) => size <= count + MAX_LINES_SAVED);
    return likely.flatMap((size) => {
      const run = program.lines.slice(from, from + size);
      const last = run.at(-1);
      if (!last || (count === 1 && first.key.endsWith(":") !== fragment.endsWith(":") && size === 1)) return [];
      const near = touches(target, first.start + 1, last.end) ? NEAR_FIX : 0;
      const isWholeFix = size > 1 && first === changed[0] && last === changed.at(-1);
      const opens = isWholeFix || first.tokens[0]?.key === wanted[0]?.key ? 0.2 : -0.2;
      const score =
        similarity(
          run.flatMap(({ tokens }) => tokens),
          wanted,
        ) +
        near +
        opens;
      return [{ code: replaceLines(program, first.start, last.end, first.indent, fragment), score }];
    });
  });
  return piece.lines.length > 1
    ? [...placements, { code: fragment, score: 0.6 + similarity(tokensOf(program), wanted) }]
    : placements;
}

/** As new lines: where the fix adds some, or before the line that it changes. */
function asNewLines({ program, sites }: Target, fragment: string, piece: Program): Insertion[] {
  const firsts = sites.filter((site, index) => site.start !== sites[index - 1]?.start);
  return firsts.slice(0, MAX_SITES).map((site) => {
    const indent = site.before?.indent ?? (/^[ \t]*/.exec(site.insert)?.[0] as string);
    const start = site.before?.start ?? site.start;
    const score =
      site.kind === "add"
        ? 1.6 + similarity(site.added, tokensOf(piece))
        : 0.4 + 0.3 * Math.min(2, piece.lines.length - 1);
    return { code: replaceLines(program, start, start, indent, fragment), score };
  });
}

/** Runs of a line's tokens that could be an expression: brackets balance, and no operand is cut. */
function expressionsOf({ tokens }: Line): Token[][] {
  const pairs = [...bracketPairs(tokens)];
  const opens = (token: Token | undefined): boolean =>
    !!token &&
    (token.kind !== "operator" || "([{-".includes(token.text)) &&
    !/^(?:if|elif|while|for|in|return|and|or|def)$/.test(token.text);
  const closes = (token: Token | undefined): boolean =>
    !!token &&
    ((token.kind !== "operator" && token.kind !== "keyword") || /^(?:[)\]}]|True|False|None)$/.test(token.text));
  return tokens.slice(0, MAX_LINE_TOKENS).flatMap((first, from) =>
    tokens.slice(0, MAX_LINE_TOKENS).flatMap((last, to) => {
      const balanced = pairs.every(([open, close]) => (from <= open && open <= to) === (from <= close && close <= to));
      const whole =
        !closes(tokens[from - 1]) && tokens[from - 1]?.text !== "." && !/^[([.]$/.test(tokens[to + 1]?.text ?? "");
      return from <= to && opens(first) && closes(last) && whole && balanced ? [tokens.slice(from, to + 1)] : [];
    }),
  );
}

/** In place of part of a line that the fix changes. */
function overExpressions(target: Target, fragment: string, wanted: Token[]): Insertion[] {
  const lines = new Set(target.sites.flatMap(({ before }) => before ?? []));
  return [...lines]
    .slice(0, MAX_SITES)
    .flatMap(expressionsOf)
    .map((tokens) => ({
      code: replaceTokens(target.program, tokens, fragment),
      score: similarity(tokens, wanted) + (touches(target, ...extentOf(tokens)) ? NEAR_FIX : 0.2),
    }));
}

/** The ways to put a fragment into the program, the likeliest first. */
export function placementsOf(fragment: string, target: Target): Insertion[] {
  const piece = readProgram(fragment);
  const tokens = tokensOf(piece);
  const isHeader = piece.lines.length === 1 && /^(?:if|elif|while|for)\b.*[^:]$/.test(fragment);
  if (isHeader) return placementsOf(`${fragment}:`, target);
  const assigns = tokens.some(({ text }) => /^(?:[-+*/%]|\/\/)?=$/.test(text)) && tokens[1]?.text !== "(";
  const isStatement = piece.lines.length > 1 || assigns || (tokens[0]?.kind === "keyword" && tokens[0].text !== "not");
  const asLines =
    isStatement || fragment.endsWith(")")
      ? [...overLines(target, fragment, piece), ...asNewLines(target, fragment, piece)]
      : [];
  return [...asLines, ...(isStatement ? [] : overExpressions(target, fragment, tokens))].sort(
    (a, b) => b.score - a.score,
  );
}

/** The program with `old` replaced at each place where it occurs, one at a time, those at the fix first. */
export function substituted(old: Token[], replacement: string, target: Target): Insertion[] {
  const tokens = tokensOf(target.program);
  return tokens
    .map((_, from) => tokens.slice(from, from + old.length))
    .filter((run) => old.length > 0 && keyOf(run) === keyOf(old))
    .map((run) => ({
      code: replaceTokens(target.program, run, replacement),
      score: touches(target, ...extentOf(run)) ? 2 : 1,
    }))
    .sort((a, b) => b.score - a.score);
}
