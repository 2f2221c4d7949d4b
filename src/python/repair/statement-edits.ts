/** Small edits of whole statements: they are indented, dropped, moved or added. */

import { definedName, endOf, flatten, type Statement } from "../outline.ts";
import type { Token } from "../program.ts";
import type { Splice } from "../splice.ts";
import { EMPTY_VALUES, emptinessTests, type SmallEdit } from "./token-edits.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** A function's body, or the statements outside any function. */
export interface EditScope {
  /** The whole program, ending with a line end. */
  text: string;
  block: Statement[];
  indentStep: string;
  words: Vocabulary;
}

/** Where a statement could stand. */
interface Slot {
  at: number;
  indent: string;
}

const MAX_RUN = 5;
const MISTAKEN_FOR = { "=": ["=="], "<": ["<=", ">"], ">": [">=", "<"], "<=": ["<"], ">=": [">"] };

const blocksOf = (block: Statement[]): Statement[][] =>
  block.length === 0 ? [] : [block, ...block.flatMap(({ body }) => blocksOf(body))];
const continues = ({ key }: Statement): boolean => /^(elif|else|except|finally)\b/.test(key);

function slotsOf(block: Statement[]): Slot[] {
  return blocksOf(block).flatMap((lines) => {
    const last = lines.at(-1) as Statement;
    const before = lines.filter((line) => !continues(line)).map(({ start, indent }) => ({ at: start, indent }));
    return [...before, { at: endOf(last), indent: last.indent }];
  });
}

const adding = ({ at }: Slot, insert: string): Splice => ({ kind: "add", start: at, end: at, insert });
const dropping = (start: number, end: number): Splice => ({ kind: "drop", start, end, insert: "" });

function shifted(run: readonly Statement[], to: string): Splice[] {
  const from = run[0]?.indent.length ?? 0;
  return flatten(run).map(({ start, indent }) => ({
    kind: "indent",
    start,
    end: start + indent.length,
    insert: to + indent.slice(from),
  }));
}

/** Neighbouring statements join another block that is open where they stand. */
function reindented({ block, indentStep }: EditScope): SmallEdit[] {
  const all = flatten(block);
  return blocksOf(block).flatMap((lines) =>
    lines.flatMap((first, index) => {
      const above = all.filter(({ start }) => start < first.start);
      const opened = above.at(-1)?.key.endsWith(":") ? [`${above.at(-1)?.indent}${indentStep}`] : [];
      const indents = new Set([...above.map(({ indent }) => indent), ...opened]);
      indents.delete(first.indent);
      const runs = lines.slice(index, index + MAX_RUN).map((_, extra) => lines.slice(index, index + extra + 1));
      return runs.flatMap((run) => [...indents].map((indent) => ({ splices: shifted(run, indent), rank: 1 })));
    }),
  );
}

/** A statement goes, or only its header does. The body of an `else` may then belong after the loop. */
function dropped({ block }: EditScope): SmallEdit[] {
  const all = flatten(block);
  return blocksOf(block).flatMap((lines) =>
    lines.flatMap((line, index) => {
      const outer = all.filter(({ start, indent }) => start <= line.start && indent.length <= line.indent.length);
      const indents = line.body.length > 0 ? [...new Set(outer.map(({ indent }) => indent))] : [];
      const ends = lines.slice(index, index + 3).map(endOf);
      return [
        ...ends.map((end, extra) => ({ splices: [dropping(line.start, end)], rank: 2 + 2 * extra })),
        ...indents.map((to) => ({ splices: [dropping(line.start, line.end), ...shifted(line.body, to)], rank: 2 })),
      ];
    }),
  );
}

function moved({ text, block }: EditScope): SmallEdit[] {
  const slots = slotsOf(block);
  return flatten(block)
    .filter((line) => flatten([line]).length <= 3)
    .flatMap((line) => {
      const [start, end] = [line.start, endOf(line)];
      const bare = text.slice(start, end).replace(/^(\s*)elif\b/, "$1if");
      const lines = bare.split(/(?<=\n)/).map((own) => own.slice(own.trim() ? line.indent.length : 0));
      return slots
        .filter(({ at }) => at < start || at > end)
        .map((slot) => ({
          splices: [dropping(start, end), adding(slot, lines.map((own) => slot.indent + own).join(""))],
          rank: 4,
        }));
    });
}

/** A first value or a guard at the top, a `return` at the end, or a correct program's statement anywhere. */
function added({ block, indentStep, words }: EditScope): SmallEdit[] {
  const slots = slotsOf(block);
  const outer = slots.filter(({ indent }) => indent === block[0]?.indent);
  const at = (places: Slot[], statements: string[][], rank: number): SmallEdit[] =>
    statements.flatMap((lines) =>
      places.map((slot) => ({
        splices: [
          adding(slot, lines.map((line, depth) => `${slot.indent}${indentStep.repeat(depth)}${line}\n`).join("")),
        ],
        rank: rank + lines.length,
      })),
    );
  const locals = words.variables.filter((name) => !words.parameters.includes(name));
  const results = [...words.variables, ...EMPTY_VALUES, ...words.values].map((value) => `return ${value}`);
  const starts = locals.flatMap((name) => EMPTY_VALUES.slice(0, 3).map((value) => [`${name} = ${value}`]));
  const guards = emptinessTests(words).flatMap((test) =>
    [...EMPTY_VALUES, ...words.parameters].map((value) => [`if ${test}:`, `return ${value}`]),
  );
  const ends = blocksOf(block).flatMap((lines) => lines.slice(-1).map((last) => ({ ...last, at: endOf(last) })));
  const returns = results.map((result) => [result]);
  return [
    ...at(outer.slice(-1), returns, 1),
    ...at(outer.slice(0, 1), [...starts, ...guards], 1),
    ...at(ends, [["break"], ...returns.slice(0, words.variables.length)], 3),
    ...at(outer.slice(1, -1), starts, 4),
    ...at(slots, words.statements, 4),
  ];
}

/** One token for another wherever it stands, since a slip is often repeated. */
function replacedThroughout({ block, words }: EditScope): SmallEdit[] {
  const lines = flatten(block).filter((line) => !definedName(line));
  const everywhere = (tokens: Token[], insert: string): SmallEdit[] =>
    tokens.length < 2
      ? []
      : [{ splices: tokens.map(({ start, end }) => ({ kind: "tokens", start, end, insert })), rank: 2 }];
  const names = lines.flatMap(({ tokens }) =>
    tokens.filter(({ kind }, at) => kind === "name" && tokens[at - 1]?.text !== "." && tokens[at + 1]?.text !== "("),
  );
  const uses = (name: string): Token[] => names.filter(({ text }) => text === name);
  const conditions = lines.filter(({ key }) => /^(if|elif|while) /.test(key)).flatMap(({ tokens }) => tokens);
  const compared = (operator: string): Token[] => conditions.filter(({ text }) => text === operator);
  return [
    ...[...new Set(names.map(({ text }) => text))].flatMap((name) =>
      words.variables.flatMap((other) => everywhere(uses(name), other)),
    ),
    ...Object.entries(MISTAKEN_FOR).flatMap(([from, others]) => others.flatMap((to) => everywhere(compared(from), to))),
  ];
}

export function statementEdits(scope: EditScope): SmallEdit[] {
  return [reindented, added, dropped, replacedThroughout, moved].flatMap((edits) => edits(scope));
}
