import { readProgram, type Token, tokenize } from "../../python/program.ts";
import { isNamingColumn } from "./columns.ts";

/** Text inside a program, without the quotes around it. */
export interface Passage {
  /**
   * - `prose`: comments or a docstring.
   * - `signature`: the value of `__author__`, or of a like name that nothing reads.
   * - `printed`: a string in a `print` statement.
   */
  kind: "prose" | "signature" | "printed";
  start: number;
  text: string;
  /** Whether only imports and signatures come before it. */
  isHeader: boolean;
}

const SIGNING_NAME = /^_*(authors?|credits|copyright|maintainers?|contact|collaborators?|team|partners?)_*$/i;

/** Escapes and an f-string's fields are blanked, so that no edit can reach into one. */
function inside({ text, start }: Token): Pick<Passage, "start" | "text"> {
  const [opening = "", prefix = "", quote = ""] = /^(\w*)("""|'''|"|')/.exec(text) ?? [];
  const body = text.slice(opening.length, text.endsWith(quote) ? -quote.length : undefined);
  const code = /f/i.test(prefix) ? /\\[nt\\'"]|\{[^{}]*\}/g : /\\[nt\\'"]/g;
  const blanked = body.replace(code, (found) => (found.startsWith("{") ? "\0" : "\t").repeat(found.length));
  return { start: start + opening.length, text: blanked };
}

/** The parts of a program that can change while it computes the same. `isReadElsewhere` tells the names that tests use. */
export function passagesOf(code: string, isReadElsewhere: (name: string) => boolean): Passage[] {
  const tokens = tokenize(code);
  const { lines } = readProgram(code);
  const isUnread = (name: string): boolean =>
    !isReadElsewhere(name) &&
    tokens.filter(({ text, kind }) => text === name || (kind === "string" && text.includes(`{${name}`))).length === 1;
  const signs = ({ tokens: [name, equals, ...value], depth }: (typeof lines)[number]): boolean =>
    name?.kind === "name" &&
    equals?.text === "=" &&
    value.every(({ kind, text }) => kind === "string" || kind === "number" || "[](),".includes(text)) &&
    (SIGNING_NAME.test(name.text) || isNamingColumn(name.text)) &&
    (/^__\w+__$/.test(name.text) ? !isReadElsewhere(name.text) : depth === 0 && isUnread(name.text));
  const bodyStart = lines.find((line) => !/^(import|from) /.test(line.key) && !signs(line))?.start ?? code.length;

  const kinds = new Map<number, Passage["kind"] | null>();
  for (const line of lines) {
    const isBare = line.tokens.every(({ kind }) => kind === "string");
    const kind = isBare ? "prose" : signs(line) ? "signature" : line.key.startsWith("print (") ? "printed" : null;
    for (const { start } of line.tokens) kinds.set(start, kind);
  }
  const passages: Passage[] = [];
  const add = (kind: Passage["kind"], part: Pick<Passage, "start" | "text">): void => {
    passages.push({ kind, ...part, isHeader: part.start < bodyStart });
  };
  let end = 0;
  for (const token of [...tokens, undefined]) {
    const gap = code.slice(end, token?.start);
    if (gap.includes("#")) add("prose", { start: end, text: gap });
    if (!token) break;
    end = token.end;
    // A string on none of the program's lines is a docstring.
    const kind = kinds.has(token.start) ? kinds.get(token.start) : "prose";
    if (kind && token.kind === "string") add(kind, inside(token));
    else if (kind === "signature" && /^\d{5,}$/.test(token.text)) add(kind, token);
  }
  return passages;
}
