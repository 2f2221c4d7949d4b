import { definedName, flatten, type SpacedToken, type Statement } from "../outline.ts";
import { CLOSER_OF, keyOf } from "../program.ts";
import { ASSIGNS } from "./spans.ts";

/** Names that mean the same in every program, unless the program assigns to them. */
const RESERVED = new Set("self abs bool dict float int len list max min set sorted str sum tuple".split(" "));

/** The names that a line gives a value: targets, loop variables and parameters. */
export function boundNames(line: Statement): string[] {
  const texts = line.tokens.map(({ text }) => text);
  const bound: string[] = [];
  let targets: string[] = [];
  let depth = 0;
  let binding = false;
  for (const [index, text] of texts.entries()) {
    const before = texts[index - 1] ?? "";
    if (CLOSER_OF.has(text)) depth++;
    else if (")]}".includes(text)) depth--;
    else if (text === "for" || text === "lambda") binding = true;
    else if (text === "in" || text === ":") [binding, targets] = [false, []];
    else if (depth === 0 && ASSIGNS.test(text)) bound.push(...targets.splice(0));
    else if (line.tokens[index]?.kind !== "name" || before === ".") continue;
    else if (binding || before === "as" || (texts[0] === "def" && depth === 1 && /^[(,*]/.test(before))) {
      bound.push(text);
    } else if (depth === 0 && /^[,=]$|^[^=!<>]+=$/.test(texts[index + 1] ?? "")) targets.push(text);
  }
  return bound;
}

/** Neither an attribute nor the keyword of an argument. */
function standsAlone({ tokens }: Statement, index: number): boolean {
  if (tokens[index - 1]?.text === ".") return false;
  if (tokens[index + 1]?.text !== "=" || tokens[0]?.text === "def") return true;
  const before = tokens.slice(0, index);
  return before.filter(({ text }) => text === "(").length === before.filter(({ text }) => text === ")").length;
}

/** The variables of some lines, with those that are read but never set, as happens in a buggy program. */
function variablesOf(lines: readonly Statement[]): Set<string> {
  const read = lines.flatMap((line) =>
    line.tokens
      .filter(({ kind, text }, index) => {
        const plain = kind === "name" && !RESERVED.has(text) && standsAlone(line, index);
        return plain && line.tokens[index + 1]?.text !== "(";
      })
      .map(({ text }) => text),
  );
  return new Set([...lines.flatMap(boundNames), ...read]);
}

/** Each line's tokens with "_" for every variable, so that programs compare whatever their names. */
export function anonymized(lines: readonly Statement[]): string[][] {
  const variables = variablesOf(lines);
  return lines.map((line) =>
    line.tokens.map(({ text }, index) => (variables.has(text) && standsAlone(line, index) ? "_" : text)),
  );
}

/** Each variable's uses, described without any variable's name. */
function usesOf(lines: readonly Statement[]): Map<string, Set<string>> {
  const uses = new Map<string, Set<string>>();
  for (const [row, texts] of anonymized(lines).entries()) {
    for (const [index, text] of texts.entries()) {
      if (text !== "_") continue;
      const name = lines[row]?.tokens[index]?.text as string;
      const seen = uses.get(name) ?? new Set();
      const around = (from: number, to: number): string =>
        `${from}:${texts.slice(Math.max(0, index + from), index + to + 1).join(" ")}`;
      for (const use of [around(-1, 0), around(0, 1), around(-2, 2), around(-3, 0), around(0, 3)]) seen.add(use);
      uses.set(name, seen);
    }
  }
  return uses;
}

const SAME_NAME_BONUS = 0.05;

function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = [...a].filter((use) => b.has(use)).length;
  return shared / (a.size + b.size - shared);
}

/** Pairs parameters by position, and the other variables by how they are used, the most alike first. */
function matchNames(theirs: readonly Statement[], ours: readonly Statement[]): Map<string, string> {
  const parameters = ([first]: readonly Statement[]): string[] =>
    first && definedName(first) ? boundNames(first) : [];
  const [theirParameters, ourParameters] = [parameters(theirs), parameters(ours)];
  const [theirUses, ourUses] = [usesOf(theirs), usesOf(ours)];
  const [bound, ourBound] = [new Set(theirs.flatMap(boundNames)), new Set(ours.flatMap(boundNames))];
  const pairs = [...bound].flatMap((from) =>
    [...ourUses].map(([to, uses]) => {
      const place = theirParameters.indexOf(from);
      const score = likeness(theirUses.get(from) ?? new Set(), uses) + (from === to ? SAME_NAME_BONUS : 0);
      // A name that is never set is more likely a slip of the pen than a variable.
      const weighed = ourBound.has(to) ? score : score / 2;
      return { from, to, score: place >= 0 && ourParameters[place] === to ? 2 : weighed };
    }),
  );
  const names = new Map<string, string>();
  const taken = new Set<string>();
  for (const { from, to, score } of pairs.sort((a, b) => b.score - a.score)) {
    if (score === 0 || names.has(from) || taken.has(to)) continue;
    names.set(from, to);
    taken.add(to);
  }
  for (const name of bound) {
    if (names.has(name) || !ourUses.has(name)) continue;
    let number = 2;
    while (ourUses.has(`${name}${number}`) || bound.has(`${name}${number}`)) number++;
    names.set(name, `${name}${number}`);
  }
  return names;
}

function renamed(line: Statement, names: ReadonlyMap<string, string>): Statement {
  const rename = (name: string): string => names.get(name) ?? name;
  const tokens = line.tokens.map((token, index): SpacedToken => {
    if (/^r?fr?['"]/i.test(token.text)) {
      const text = token.text.replace(/\{[^{}]*\}/g, (field) => field.replace(/(?<![.\w'"])[a-z_]\w*/gi, rename));
      return { ...token, text, key: text };
    }
    const name = names.get(token.text);
    return name && standsAlone(line, index) ? { ...token, text: name, key: name } : token;
  });
  return { ...line, tokens, key: keyOf(tokens), body: line.body.map((inner) => renamed(inner, names)) };
}

/** Another author's program in this student's variables. Each function is a scope, and so is the rest. */
export function inOwnVariables(donor: readonly Statement[], student: readonly Statement[]): Statement[] {
  const loose = (lines: readonly Statement[]): Statement[] => flatten(lines.filter((line) => !definedName(line)));
  const outer = matchNames(loose(donor), loose(student));
  const functions = student.filter(definedName);
  return donor.map((line) => {
    const name = definedName(line);
    if (!name) return renamed(line, outer);
    // A lone function under another name is misnamed, which may be the very bug.
    const twin = functions.findLast((own) => definedName(own) === name) ?? (functions.length === 1 && functions[0]);
    if (!twin) return line;
    if (line.tokens[0]?.text === "class") return { ...line, body: inOwnVariables(line.body, twin.body) };
    return renamed(line, new Map([...outer, ...matchNames(flatten([line]), flatten([twin]))]));
  });
}
