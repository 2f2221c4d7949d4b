import {
  EMAIL,
  type FoldedWord,
  fold,
  foldedWords,
  isAlsoName,
  isCapitalized,
  isNoName,
  type Occurrence,
  PARTICLES,
} from "./words.ts";

/** The people whom the sources know, and where a text mentions them. */
export interface People {
  /** A name, a username, an email or an id. */
  add(entry: string): void;
  /** A file's or a folder's name, of which only some words may be a person's. */
  addFileName(name: string): void;
  /** Mentions that can be nothing else: whole names, emails, ids, and usernames with digits. */
  certainIn(text: string): Occurrence[];
  /** Those, and parts of names. `isInCode` tells the words that the program itself uses. */
  likelyIn(text: string, isInCode: (key: string) => boolean): Occurrence[];
}

const TOKEN = /[\p{L}\p{N}]+(?:-\d+)*/gu;
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]{2,}$/u;
/** What may stand between two parts of one name: "Lee, Ann", "Ann B. Lee", "ann.lee". */
const JOINT = /^(?:,? {1,2}|[._-])$/;
/** A shorter run of letters or digits is too often something else. */
const LEAST_HANDLE = 5;
const MOST_PARTS = 6;

const SENTENCE_START = /(?:^|[.!?:;#"'(*-])\s*$/;
const BEFORE_A_PERSON = /\b(?:thanks?(?: you)?(?: to)?|thx|asked|(?:help|hint|idea) from|worked with),? $/i;
const AFTER_A_PERSON =
  /^(?:['’]s\b|\s*$| (?:and (?:I|me)|helped|said|says|showed|told|explained|suggested|wrote|gave|found|thinks)\b)/;

/** "Müller" is also typed "Mueller". */
const spellingsOf = ({ text, key }: FoldedWord): string[] => [
  key,
  fold(text.normalize("NFC").replace(/[äöü]/gi, (vowel) => `${vowel}e`)),
];

/** `isTaskWord` tells the words of the course's own statements and solutions. */
export function createPeople(isTaskWord: (key: string) => boolean): People {
  const parts = new Set<string>();
  /** Two parts of one person's name, run together in either order. */
  const pairs = new Set<string>();
  /** An initial with another part, as usernames are made. */
  const initialled = new Set<string>();
  /** Single words that may be a name run together, such as "leeann", and the ways in which they begin and end. */
  const [handles, handleEnds] = [new Set<string>(), new Set<string>()];
  const [ids, emails, unspaced] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const isOrdinary = (key: string): boolean => isAlsoName(key) || isNoName(key) || isTaskWord(key);

  function addName(words: FoldedWord[]): void {
    const whole = words.map(({ text }) => text).join("");
    if (UNSPACED.test(whole)) unspaced.add(whole);
    const named = words.filter(({ key }) => key.length > 1).slice(0, MOST_PARTS);
    for (const word of named) {
      for (const key of spellingsOf(word)) {
        if (!PARTICLES.has(key)) parts.add(key);
        for (const other of named.filter((one) => one !== word)) {
          pairs.add(key + other.key).add(other.key + key);
          initialled.add(other.key[0] + key).add(key + other.key[0]);
        }
      }
    }
    const handle = named.length === 1 ? (named[0] as FoldedWord).key : "";
    if (handle.length < LEAST_HANDLE || isOrdinary(handle)) return;
    handles.add(handle);
    for (let length = 4; length < handle.length; length++) {
      handleEnds.add(handle.slice(0, length)).add(handle.slice(-length));
    }
  }

  function addEntry(entry: string, isPartOfName: (word: FoldedWord) => boolean): void {
    for (const [email] of entry.matchAll(EMAIL)) {
      emails.add(fold(email));
      addFileName(email.slice(0, email.indexOf("@")));
    }
    const rest = entry.replace(EMAIL, " ");
    for (const [token] of rest.matchAll(TOKEN)) {
      const digits = token.replace(/\D/g, "").length;
      const isUsername = digits > 0 && token.length >= LEAST_HANDLE && foldedWords(token).some(isPartOfName);
      if (digits >= LEAST_HANDLE || isUsername) ids.add(fold(token));
    }
    // The letters of "ab1234" are no name.
    const isInId = ({ key, start, end }: FoldedWord): boolean =>
      key.length < 4 && /\d/.test(`${rest[start - 1]}${rest[end]}`);
    const words = foldedWords(rest).filter((word) => isPartOfName(word) && !isInId(word));
    addName(words);
    const humps = words.flatMap(({ text }) => foldedWords(text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")));
    if (humps.length > words.length) addName(humps.filter(isPartOfName));
  }

  function addFileName(name: string): void {
    const isPartOfName = ({ key }: FoldedWord): boolean => key.length > 1 && (isAlsoName(key) || !isOrdinary(key));
    const stem = name.replace(
      /\.(py|ipynb|txt|md|zip|tar|gz|tgz|rar|7z|pdf|docx?|java|cpp|cs|js|ts|rb|go|rs|kt|php|html|csv|json)$/i,
      "",
    );
    addEntry(stem.includes("@") ? stem.replace(/_/g, " ") : stem, isPartOfName);
  }

  /** "T. Long" and "Long, T." name a known person, though "Long" alone may be a word. */
  function isInitialled(first: FoldedWord, second: FoldedWord, text: string): boolean {
    const [initial, name] = first.key.length === 1 ? [first, second] : [second, first];
    const isWritten = /^\p{Lu}\.$/u.test(text.slice(initial.start, initial.end + 1)) && isCapitalized(name);
    const areAdjacent = /^[.,]? ?$/.test(text.slice(first.end, second.start));
    return isWritten && areAdjacent && parts.has(name.key) && initialled.has(initial.key + name.key);
  }

  function certainIn(text: string): Occurrence[] {
    const found: Occurrence[] = [];
    const matching = (pattern: RegExp, known: Set<string>, kind: Occurrence["kind"]): void => {
      for (const { 0: token, index } of known.size > 0 ? text.matchAll(pattern) : [])
        if (known.has(fold(token))) found.push({ kind, start: index, end: index + token.length });
    };
    matching(EMAIL, emails, "email");
    matching(TOKEN, ids, "id");
    for (const name of unspaced) {
      for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1))
        found.push({ kind: "name", start: at, end: at + name.length });
    }
    const words = parts.size > 0 ? foldedWords(text) : [];
    for (const [index, first] of words.entries()) {
      const next = words[index + 1];
      if (next && isInitialled(first, next, text)) found.push({ kind: "name", start: first.start, end: next.end });
      const isInitial = /^\p{Lu}$/u.test(next?.text ?? "");
      const second = words[index + (isInitial ? 2 : 1)];
      if (!second || !JOINT.test(text.slice(first.end, second.start).replace(/^ \p{Lu}\.?/u, ""))) continue;
      const [a, b] = [first.key, second.key];
      const areCapitalized = isCapitalized(first) && isCapitalized(second);
      const isWhole =
        (pairs.has(a + b) && parts.has(a) && (areCapitalized || !isOrdinary(a) || !isOrdinary(b))) ||
        (areCapitalized && [a + b, b + a, a[0] + b].some((handle) => handles.has(handle)));
      if (isWhole) found.push({ kind: "name", start: first.start, end: second.end });
    }
    return found;
  }

  function isPerson(word: FoldedWord, text: string, isInCode: (key: string) => boolean): boolean {
    const { key } = word;
    const isPlain = isOrdinary(key) || isInCode(key);
    if (!parts.has(key)) {
      const isHandle =
        key.length >= LEAST_HANDLE && (pairs.has(key) || initialled.has(key) || initialled.has(key[0] + key.slice(2)));
      return !isPlain && (isHandle || (isCapitalized(word) && handleEnds.has(key)));
    }
    if (!isPlain && (key.length > 2 || isCapitalized(word))) return true;
    const before = text.slice(text.lastIndexOf("\n", word.start) + 1, word.start);
    const after = text.slice(word.end).split("\n", 1)[0] as string;
    const isCredited = /\b(from|with|by|ask) $/i.test(before) && /^(\s*$|[,.!)]|['’]s\b)/.test(after);
    if (BEFORE_A_PERSON.test(before) || (isCredited && !isInCode(key) && !isTaskWord(key))) return true;
    if (!/^\p{Lu}\p{Ll}/u.test(word.text) || /^(True|List)$/.test(word.text)) return false;
    return !SENTENCE_START.test(before) || AFTER_A_PERSON.test(after);
  }

  return {
    add: (entry) => addEntry(entry, ({ key }) => !isNoName(key)),
    addFileName,
    certainIn,
    likelyIn(text, isInCode) {
      const found = certainIn(text);
      const words = parts.size > 0 ? foldedWords(text) : [];
      const isName = words.map((word) => isPerson(word, text, isInCode));
      for (const [index, word] of words.entries()) {
        const last = words[index - 1];
        const isPair =
          last && parts.has(word.key) && pairs.has(last.key + word.key) && JOINT.test(text.slice(last.end, word.start));
        if (isPair && !(isInCode(last.key) && isInCode(word.key)))
          found.push({ kind: "name", start: last.start, end: word.end });
        // The rest of a name that is known only in part.
        const adjoins = (other: number): boolean => {
          const [left, right] = other < index ? [words[other], word] : [word, words[other]];
          return isName[other] === true && /^[ -]$/.test(text.slice(left?.end, right?.start));
        };
        const mayBeName = parts.has(word.key) || (word.key.length > 1 && !isOrdinary(word.key));
        const opens = (): boolean => !parts.has(word.key) && /(^|[.!?] )[#\s]*$/.test(text.slice(0, word.start));
        isName[index] ||= isCapitalized(word) && mayBeName && (adjoins(index - 1) || (adjoins(index + 1) && !opens()));
        if (isName[index]) found.push({ kind: "name", start: word.start, end: word.end });
      }
      return found;
    },
  };
}
