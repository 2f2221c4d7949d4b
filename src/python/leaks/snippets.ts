// The code in a reply, however it is written, and the sentence that each piece stands in.

import { type Token, tokenize } from "../program.ts";
import { bareCode, type Stretch } from "./bare-code.ts";
import { quotedCode } from "./words.ts";

export interface Snippet extends Stretch {
  code: string;
  tokens: Token[];
  /** It has lines of its own. */
  isBlock: boolean;
  /** The number of its sentence, and whether that is a question. */
  sentence: number;
  isAsked: boolean;
}

const TYPESET: Record<string, string> = {
  ...{ "‘": "'", "’": "'", "“": '"', "”": '"', "\u00a0": " " },
  ...{ "≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "×": "*" },
};
const STATEMENT_LINE =
  /^\s*(?:(?:def|class|if|elif|else|for|while|try|except)\b.*:\s*(?:#.*)?$|(?:return|import|break|continue)\b|[a-z_][\w.[\], ]* ?[-+*/%]{0,2}= ?\S|[a-z_][\w.]*\(.*\)\s*$|>>> )|^(?: {2,}|\t)[a-z_]/;
const SENTENCE_END = /[.!](?=\s|$)|[?？؟。！।\n]/g;
/** Stands for code that has been read, and is part of no word. */
const BLANK = "\ufffc";

export function dedent(code: string): string {
  const lines = code
    .replace(/^\s*\n/, "")
    .trimEnd()
    .split("\n");
  const margin = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return lines.map((line) => line.slice(margin)).join("\n");
}

function blanked(text: string, stretches: readonly Pick<Stretch, "start" | "end">[]): string {
  const letters = text.split("");
  for (const { start, end } of stretches) letters.fill(BLANK, start, end);
  return letters.join("");
}

/** Runs of lines that are statements, though no fence says so. */
function bareBlocks(prose: string): { code: string; start: number; end: number }[] {
  const isStatement = (line: string): boolean => !line.includes(BLANK) && STATEMENT_LINE.test(line.slice(0, 400));
  const mask = prose.replace(/[^\n]+/g, (line) => (isStatement(line) ? "s" : " ").repeat(line.length));
  return [...mask.matchAll(/s+(?:\n+s+)*/g)].map(({ 0: run, index }) => {
    return { code: prose.slice(index, index + run.length), start: index, end: index + run.length };
  });
}

/** In the order of the reply. `names` are the program's. */
export function snippetsOf(reply: string, names: ReadonlySet<string>): Snippet[] {
  const quoted = quotedCode(reply);
  const prose = blanked(reply, quoted).replace(/(?<![\w)\]])\*\*(?=\S)([^\n]{1,200}?)(?<=\S)\*\*(?![\w(])/g, " «$1» ");
  const blocks = bareBlocks(prose);
  // One line that starts like a statement may go on as a sentence.
  const bare = bareCode(
    blanked(
      prose,
      blocks.filter(({ code }) => code.includes("\n")),
    ),
    names,
  );
  const found = [
    ...quoted.map((span) => ({ ...span, isMarked: true, isBlock: reply.slice(span.start, span.end).includes("\n") })),
    ...blocks.map((block) => ({ ...block, isMarked: true, isBlock: true })),
    ...bare.map((stretch) => ({ ...stretch, code: prose.slice(stretch.start, stretch.end), isBlock: false })),
  ];
  const ends = [...blanked(prose, found).matchAll(SENTENCE_END)];
  return found
    .filter(({ code }) => code.trim())
    .sort((a, b) => a.start - b.start)
    .map((snippet) => {
      const code = dedent(snippet.code.replace(/[‘’“”\u00a0≤≥≠−×]/g, (sign) => TYPESET[sign] as string));
      const sentence = ends.findIndex(({ index }) => index >= snippet.end);
      return { ...snippet, code, tokens: tokenize(code), sentence, isAsked: /[?？؟]/.test(ends[sentence]?.[0] ?? "") };
    });
}
