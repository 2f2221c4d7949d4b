import { lineNumberAt, tokenize } from "../../python/program.ts";
import { type Passage, passagesOf } from "./passages.ts";
import { createPeople, type People } from "./people.ts";
import { contactsIn, signersIn, unlabelledIn } from "./signatures.ts";
import { type Detail, fold, foldedWords, isNoName, type Occurrence } from "./words.ts";

/** What the texts of one task are read against. */
export interface Surroundings {
  people: People;
  /** Tells the words of the course's own statements and solutions. */
  isTaskWord(key: string): boolean;
  /** The task's tests, examples and data, folded. What they hold is the exercise's own, and nobody's signature. */
  exercise: string;
  /** Folded, and without the people in it. */
  statement?: string;
}

export interface Redacted {
  text: string;
  removed: Detail[];
}

const DOCTEST = /^[ \t]*>>> .*(?:\n[ \t]*\S.*)*/gm;
/** Markdown's code, and the lines of a doctest. */
export const EXAMPLE = new RegExp(`\`\`\`[^]*?\`\`\`|\`[^\`\\n]+\`|${DOCTEST.source}`, "gm");

const blanked = (text: string, pattern: RegExp): string => text.replace(pattern, (run) => run.replace(/./g, "\0"));
const textAt = (text: string, { start, end }: Occurrence): string => text.slice(start, end);

/** Mentions that overlap become one, and so do the parts of a name. */
function merged(text: string, mentions: readonly Occurrence[]): Occurrence[] {
  const whole: Occurrence[] = [];
  for (const mention of mentions.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = whole.at(-1);
    const continues =
      last?.kind === "name" && mention.kind === "name" && /^[ ._-]?$/.test(text.slice(last.end, mention.start));
    if (last && (mention.start < last.end || continues)) last.end = Math.max(last.end, mention.end);
    else whole.push({ ...mention });
  }
  return whole;
}

function without(
  text: string,
  mentions: readonly Occurrence[],
  markOf = ({ kind }: Occurrence) => `[${kind}]`,
): Redacted {
  const all = merged(text, mentions);
  const kept = all.map((mention, index) => text.slice(all[index - 1]?.end ?? 0, mention.start) + markOf(mention));
  return { text: kept.join("") + text.slice(all.at(-1)?.end ?? 0), removed: all.map(({ kind }) => kind) };
}

/** The names in a program, whole and by their words. */
export function wordsInCode(code: string): Set<string> {
  const names = tokenize(code).filter(({ kind }) => kind === "name" || kind === "keyword");
  return new Set(names.flatMap(({ text }) => [fold(text), ...foldedWords(text).map(({ key }) => key)]));
}

function signatureMentions(text: string): Occurrence[] {
  if (!/[\p{L}\d]/u.test(text.replace(/\[(name|email|id|phone)\]/g, ""))) return [];
  return [...text.matchAll(/[^\n\0\t\\]+/g)].map(({ 0: line, index }) => {
    const kind = /^\S+@\S+$/.test(line) ? "email" : /^\w*\d[\w-]*$/.test(line) ? "id" : "name";
    return { kind, start: index, end: index + line.length };
  });
}

/** Those who sign a program, as it writes them. */
export function signersOf(code: string, isTaskWord: Surroundings["isTaskWord"]): string[] {
  const inCode = wordsInCode(code);
  return passagesOf(code, (name) => name === "name").flatMap(({ kind, text }) => {
    if (kind === "signature") return foldedWords(text).some(({ key }) => isNoName(key)) ? [] : text.split(/,| and /);
    const prose = kind === "prose" ? blanked(text, DOCTEST) : "";
    return signersIn(prose, (key) => inCode.has(key) || isTaskWord(key)).map((name) => textAt(text, name));
  });
}

const isOutside =
  (text: string, { exercise }: Surroundings) =>
  (mention: Occurrence) =>
    !exercise.includes(fold(textAt(text, mention)));

/** A long number on a line that names someone is their id or phone number, however it is written. */
function numbersBeside(mentions: readonly Occurrence[], text: string): Occurrence[] {
  const lines = new Set(mentions.map(({ start }) => lineNumberAt(text, start)));
  return [...text.matchAll(/(?<![\w.])\d(?:[ -]?\d){6,14}(?!\w)/g)]
    .filter(({ index }) => lines.has(lineNumberAt(text, index)))
    .map(({ 0: number, index }) => ({ kind: "id", start: index, end: index + number.length }));
}

/** A program with the same lines, which computes the same. `isStudents` has its header read with more suspicion. */
export function redactProgram(code: string, around: Surroundings, isStudents: boolean): Redacted {
  const { people, isTaskWord, exercise, statement = "" } = around;
  const inCode = wordsInCode(code);
  const isInUse = (key: string): boolean => inCode.has(key) || isTaskWord(key);

  function mentionsIn({ kind, text, isHeader }: Passage): Occurrence[] {
    if (kind === "signature") return signatureMentions(text);
    const certain = people.certainIn(text).filter(isOutside(text, around));
    if (kind === "printed") return certain;
    const prose = blanked(text, DOCTEST);
    // A statement's own names, such as Newton Raphson, are nobody's signature.
    const unlabelled = (isStudents ? unlabelledIn(prose, isInUse, isHeader) : []).filter(
      (found) => !statement.includes(fold(textAt(text, found))),
    );
    const unlisted = [...contactsIn(prose, isInUse), ...unlabelled];
    const found = [
      ...certain,
      ...unlisted.filter(isOutside(text, around)),
      ...signersIn(prose, isInUse),
      ...people.likelyIn(prose, (key) => inCode.has(key)),
    ];
    return [...found, ...numbersBeside(found, prose).filter(isOutside(text, around))];
  }

  const isTested = (name: string): boolean => new RegExp(`(?<![\\w"'])${fold(name)}(?![\\w"'])`).test(exercise);
  const passages = passagesOf(code, isTested);
  const mentions = passages.flatMap((passage) =>
    mentionsIn(passage).map(({ kind, start, end }) => ({
      kind,
      start: passage.start + start,
      end: passage.start + end,
    })),
  );
  // Whoever is named in full here may be named by one part further on.
  const named = createPeople(isTaskWord);
  for (const found of isStudents ? merged(code, mentions) : [])
    if (found.kind === "name") named.add(textAt(code, found));
  for (const { kind, text, start } of passages) {
    const again = kind === "prose" ? named.likelyIn(blanked(text, DOCTEST), (key) => inCode.has(key)) : [];
    mentions.push(...again.map((found) => ({ ...found, start: start + found.start, end: start + found.end })));
  }
  const numbers = new Set(tokenize(code).flatMap(({ kind, start }) => (kind === "number" ? [start] : [])));
  return without(code, mentions, ({ kind, start }) => (numbers.has(start) ? "..." : `[${kind}]`));
}

/** The line on which a person is still named, in a part that the program needs. Zero if there is none. */
export function lineStillNaming(code: string, around: Surroundings): number {
  const isNumber = (mention: Occurrence): boolean => /^\d+$/.test(textAt(code, mention));
  const [first] = around.people
    .certainIn(code)
    .filter(isOutside(code, around))
    // An id from a file's name may be as short as a program's constants.
    .filter((mention) => !isNumber(mention) || mention.end - mention.start > 6);
  return first ? lineNumberAt(code, first.start) : 0;
}

const CONTACT_LINE =
  /^.*\b(contact|questions?|instructor|teacher|professor|TA|author|office|send|submit|e-?mail (me|us))\b.*$/gim;

/** A statement. Its examples stay, and so do the people and addresses of its story. */
export function redactStatement(statement: string, around: Surroundings): Redacted {
  const prose = blanked(statement, EXAMPLE);
  const contacts = [...prose.matchAll(CONTACT_LINE)].flatMap(({ 0: line, index }) =>
    [...contactsIn(line, around.isTaskWord), ...signersIn(line, around.isTaskWord)].map(({ kind, start, end }) => ({
      kind,
      start: index + start,
      end: index + end,
    })),
  );
  return without(statement, [...contacts, ...around.people.certainIn(prose)].filter(isOutside(prose, around)));
}

/** Any other text: a remark on a submission, an id, a message. */
export function redactText(text: string, { people, isTaskWord }: Omit<Surroundings, "exercise">): Redacted {
  return without(text, [...people.likelyIn(text, isTaskWord), ...contactsIn(text, isTaskWord)]);
}

/** A file of prose that came with a submission, such as its README. */
export function redactNotes(text: string, { people, isTaskWord }: Surroundings): Redacted {
  const unlisted = [contactsIn, signersIn, unlabelledIn].flatMap((find) => find(text, isTaskWord));
  return without(text, [...people.likelyIn(text, isTaskWord), ...unlisted]);
}

/** A file that a program reads. Each person gets a number, so that rows which differed still do. */
export function redactData(text: string, around: Surroundings): Redacted {
  const comments = blanked(text, /^[^#\n].*/gm);
  const mentions = [...around.people.certainIn(text), ...signersIn(comments, around.isTaskWord)];
  const numbers = new Map<string, number>();
  return without(text, mentions.filter(isOutside(text, around)), (mention) => {
    const key = fold(textAt(text, mention));
    if (!numbers.has(key)) numbers.set(key, numbers.size + 1);
    return /^\d+$/.test(key) ? String(numbers.get(key)) : `[${mention.kind}-${numbers.get(key)}]`;
  });
}
