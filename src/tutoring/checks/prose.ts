/** The text without its code: fenced blocks and spans between backticks. */
export function withoutCode(text: string): string {
  return text.replace(/(`+)(?!`)[\s\S]*?(?<!`)\1(?!`)/g, " ");
}

/** Latin, full-width and small, Arabic, Armenian, Ethiopic, and the ligatures. Spanish's ¿ only opens a question. */
const MARKS = "?？﹖؟՞፧‽⁇⁈⁉";

/** Greek asks with a semicolon, and polite Japanese with か and a full stop. */
const QUESTION_END = new RegExp(
  `[${MARKS}][${MARKS}!！]*|(?<=\\p{sc=Greek}[^\\p{L}\\n]{0,20})[;\\u037e]|(?<!と)か。`,
  "gu",
);

const QUOTATION = /["“„][^"“”\n]*["“”]|«[^«»\n]*»|「[^「」\n]*」|『[^『』\n]*』/g;
const SENTENCE_END = new RegExp(`[${MARKS}.!。！।۔։።;]`);

/** Questions that the writer asks, so not those in code or in a quotation that the sentence goes on after. */
export function countQuestions(text: string): number {
  const prose = withoutCode(text);
  const own = prose.replace(QUOTATION, (quoted, at: number) =>
    SENTENCE_END.test(prose.slice(at + quoted.length)) ? " " : quoted,
  );
  return own.match(QUESTION_END)?.length ?? 0;
}

export function sameWords(a: string, b: string): boolean {
  const words = (text: string): string => text.toLowerCase().replace(/\s+/g, " ").trim();
  return words(a) === words(b);
}
