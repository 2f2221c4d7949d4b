import { changesBetween } from "./changes.ts";
import { NAME, namesOf, type Program, type Token, tokensOf } from "./program.ts";
import { type Splice, spliced } from "./splice.ts";

/** Names of `a` that `b` spells differently throughout, each with its new spelling. */
export function renamesBetween(a: Program, b: Program): Map<string, string> {
  const [oldNames, newNames] = [namesOf(a), namesOf(b)];
  const gone = (token: Token): boolean => token.kind === "name" && !newNames.has(token.text);
  const fresh = (token: Token): boolean => token.kind === "name" && !oldNames.has(token.text);
  const votes = new Map<string, number>();
  for (const { removed, added } of changesBetween(a, b)) {
    const [from, to] = [removed.filter(gone), added.filter(fresh)];
    if (from.length !== to.length) continue;
    for (const [index, { text }] of from.entries()) {
      const pair = `${text} ${to[index]?.text}`;
      votes.set(pair, (votes.get(pair) ?? 0) + 1);
    }
  }
  const renames = new Map<string, string>();
  for (const [pair] of [...votes].sort((x, y) => y[1] - x[1])) {
    const [from, to] = pair.split(" ") as [string, string];
    if (!renames.has(from) && ![...renames.values()].includes(to)) renames.set(from, to);
  }
  return renames;
}

export function renamed(program: Program, renames: ReadonlyMap<string, string>): string {
  const rename = (text: string): string => text.replace(new RegExp(NAME, "gu"), (name) => renames.get(name) ?? name);
  const splices = tokensOf(program).flatMap(({ kind, text, start, end }): Splice[] => {
    if (kind === "name") return [{ kind: "tokens", start, end, insert: rename(text) }];
    if (kind !== "string" || !/^r?f/i.test(text)) return [];
    return [{ kind: "tokens", start, end, insert: text.replace(/\{[^{}]*\}/g, rename) }];
  });
  return spliced(program.text, splices);
}
