import { similarity } from "../align.ts";
import { definedName, endOf, flatten, outline, type Statement, spell, tokenCount } from "../outline.ts";
import { type Splice, spliced } from "../splice.ts";
import { type EditPiece, linePieces } from "./line-pieces.ts";
import { inOwnVariables } from "./variables.ts";

/** One statement of the student's program changed, added or removed. */
export interface StatementEdit {
  pieces: EditPiece[];
  /** The top-level function or class that it lies in, or "". */
  scope: string;
}

type Step =
  | { own: Statement; theirs: Statement; inner: Step[] }
  | { own: Statement; theirs?: never }
  | { own?: never; theirs: Statement };

interface Alignment {
  cost: number;
  steps: Step[];
}

/** What touching one more line costs, in tokens. */
const LINE_COST = 3;

const blockCost = (line: Statement): number => tokenCount(line) + LINE_COST * flatten([line]).length;

export function editCost(changes: readonly StatementEdit[]): number {
  return changes.reduce((sum, { pieces }) => pieces.reduce((own, { size }) => own + size, sum + LINE_COST), 0);
}

export function withChanges(code: string, changes: readonly StatementEdit[]): string {
  const splices = changes.flatMap(({ pieces }) => pieces).flatMap((piece) => piece.splices);
  return code.endsWith("\n") ? spliced(code, splices) : spliced(`${code}\n`, splices).slice(0, -1);
}

/** The tokens that two lines don't share, whatever their order: close enough to the edit distance, and linear. */
function lineCost(own: Statement, theirs: Statement): number {
  if (own.key === theirs.key) return 0;
  return LINE_COST + (1 - similarity(own.tokens, theirs.tokens)) * (own.tokens.length + theirs.tokens.length);
}

/** `shared` holds the names that both blocks define: those pair only with themselves. */
function paired(own: Statement, theirs: Statement, shared: ReadonlySet<string>): Alignment | null {
  const [name, theirName] = [definedName(own), definedName(theirs)];
  if (name !== theirName && (shared.has(name) || shared.has(theirName))) return null;
  const alike = own.tokens[0]?.text === theirs.tokens[0]?.text;
  if (!alike && (own.body.length === 0) !== (theirs.body.length === 0)) return null;
  const inner = align(own.body, theirs.body);
  return { cost: lineCost(own, theirs) + inner.cost, steps: [{ own, theirs, inner: inner.steps }] };
}

/** The cheapest way to turn one block into another, where a line stays with its body. */
function align(own: readonly Statement[], theirs: readonly Statement[]): Alignment {
  type Cell = { cost: number; from: Cell | null; steps: Step[] };
  const after = (from: Cell, { cost, steps }: Alignment): Cell => ({ cost: from.cost + cost, from, steps });
  const shared = new Set(
    own.map(definedName).filter((name) => name && theirs.some((line) => definedName(line) === name)),
  );
  const additions = theirs.map((line): Alignment => ({ cost: blockCost(line), steps: [{ theirs: line }] }));
  let row: Cell[] = [{ cost: 0, from: null, steps: [] }];
  for (const addition of additions) row.push(after(row.at(-1) as Cell, addition));
  for (const line of own) {
    const removal: Alignment = { cost: blockCost(line), steps: [{ own: line }] };
    const next = [after(row[0] as Cell, removal)];
    for (const [index, addition] of additions.entries()) {
      const pair = paired(line, theirs[index] as Statement, shared);
      const ways = [after(next[index] as Cell, addition), after(row[index + 1] as Cell, removal)];
      if (pair) ways.unshift(after(row[index] as Cell, pair));
      next.push(ways.reduce((best, way) => (way.cost < best.cost ? way : best)));
    }
    row = next;
  }
  const steps: Step[] = [];
  for (let cell = row.at(-1) as Cell | null; cell; cell = cell.from) steps.unshift(...cell.steps);
  return { cost: (row.at(-1) as Cell).cost, steps };
}

/** How this student writes. */
interface CodeStyle {
  indentStep: string;
  /** The student's own text of a line, by its key: a line that only moves keeps its spacing and its comment. */
  spellings: ReadonlyMap<string, string>;
}

function written(line: Statement, indent: string, hand: CodeStyle): string {
  const body = line.body.map((inner) => written(inner, indent + hand.indentStep, hand));
  return `${indent}${hand.spellings.get(line.key) ?? `${spell(line.tokens)}\n`}${body.join("")}`;
}

function changesOf(steps: readonly Step[], parent: Statement | null, scope: string, hand: CodeStyle): StatementEdit[] {
  const first = steps.find(({ own }) => own)?.own;
  const indent = parent ? (first?.indent ?? parent.indent + hand.indentStep) : "";
  let at = first?.start ?? parent?.end ?? 0;
  const splice = (kind: Splice["kind"], start: number, end: number, insert: string, size: number): StatementEdit => ({
    scope,
    pieces: [{ splices: [{ kind, start, end, insert }], size }],
  });
  return steps.flatMap((step): StatementEdit[] => {
    if (!step.own)
      return [splice("add", at, at, written(step.theirs, indent, hand), blockCost(step.theirs) - LINE_COST)];
    const { own } = step;
    at = endOf(own);
    // A function that the donor does without is in nobody's way.
    if (!step.theirs && definedName(own)) return [];
    if (!step.theirs) return [splice("drop", own.start, at, "", (blockCost(own) - LINE_COST) / 2)];
    const inside = scope || definedName(own);
    const pieces = linePieces(own, step.theirs);
    return [
      ...(own.indent === indent ? [] : [splice("indent", own.start, own.start + own.indent.length, indent, 1)]),
      ...(pieces.length > 0 ? [{ scope: inside, pieces }] : []),
      ...changesOf(step.inner, own, inside, hand),
    ];
  });
}

/** For each donor, the changes that give `code` the donor's statements, in the student's variables and layout. */
export function graftsOf(code: string, donors: readonly string[]): StatementEdit[][] {
  const own = outline(code);
  const lines = flatten(own);
  const hand: CodeStyle = {
    indentStep: own.find(({ body }) => body.length > 0)?.body[0]?.indent || "    ",
    spellings: new Map(lines.map((line) => [line.key, `${code}\n`.slice(line.tokens[0]?.start, line.end)])),
  };
  return donors.map((donor) => changesOf(align(own, inOwnVariables(outline(donor), own)).steps, null, "", hand));
}
