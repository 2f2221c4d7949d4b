/** Letters that make up words. Chinese, Japanese and Thai put no space between words, so any run of theirs is one. */
const LETTER =
  "[[\\p{L}\\p{N}\\p{M}_]--[\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{scx=Thai}\\p{scx=Lao}\\p{scx=Khmer}]]";
const IS_LETTER = new RegExp(LETTER, "v");

/** Matches the text in any case, but not inside a longer word. With `isPrefix`, at the start of one. */
export function wholeWords(text: string, isPrefix = false): RegExp {
  const literal = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+");
  const letters = [...text];
  // Looking behind only once the text has matched lets the engine skip ahead to it.
  const before = IS_LETTER.test(letters[0] ?? "") ? `(?<!${LETTER}${literal})` : "";
  const after = !isPrefix && IS_LETTER.test(letters.at(-1) ?? "") ? `(?!${LETTER})` : "";
  return new RegExp(`${literal}${before}${after}`, "giv");
}

/** What a search asks for: words, "phrases in quotes", and beginnings such as `aver*`. The server and the page agree. */
export function searchTerms(query: string): RegExp[] {
  return [...query.matchAll(/"([^"]*[^"\s][^"]*)"|\S+/g)].map(([word, phrase]) => {
    if (phrase !== undefined) return wholeWords(phrase.trim());
    const isPrefix = /[\p{L}\p{N}_]\*$/u.test(word);
    return wholeWords(isPrefix ? word.slice(0, -1) : word, isPrefix);
  });
}
