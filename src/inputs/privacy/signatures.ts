// People who are on no list, known by the way in which a text speaks of them.

import {
  type Detail,
  EMAIL,
  type FoldedWord,
  foldedWords,
  isAlsoName,
  isCapitalized,
  isNoName,
  type Occurrence,
  PARTICLES,
} from "./words.ts";

const anyOf = (words: string): string => `(?<![\\p{L}_[])(?:${words.trim().replace(/\s*\n\s*/g, "|")})`;

const ROLE = anyOf(`
  (?:co-?)?authors?|(?:(?:student|full|first|last|my|your|partner)(?:'?s)? )?names?|surname|students?|partners?
  collaborators?|collaboration|(?:team|group)(?: ?(?:members?|mates?))?|members|programmer|coder|developer|maintainer
  credits?|instructor|teacher|professor|lecturer|tutor|ta|grader|reviewer|signed|by|pair|buddy
  autor(?:a|es|in)?|nombres?|apellidos?|alumn[oa]s?|estudiantes?|compa[ñn]er[oa]s?|integrantes|profesora?
  auteurs?|nom|pr[ée]nom|bin[ôo]me|nome|alun[oa]|họ (?:và )?tên|sinh viên|nama|автор|студент|姓名|作者|氏名|이름`);
const LABEL = new RegExp(`(?:${ROLE}(?:\\(s\\))?(?: ?\\d)?\\**[ \\t]*(?:[:：=]|- )|@author\\b:?)[ \\t*]*`, "giu");

const LEAD = anyOf(`
  (?:written|created|made|coded|submitted|done|modified|edited|reviewed|graded|checked|helped|authored|prepared) by
  (?:work(?:ed|ing)?|collaborat\\p{L}+|discussed|paired|partnered|pair[- ]programm\\p{L}+|studied|talked|together|did this)(?: \\p{L}+){0,3}? (?:with|w/)
  (?:help|hints?|idea|advice|borrowed|copied) (?:from|of)|thanks?(?: you)?(?: to)?|thx(?: to)?|credits? (?:goes )?to|shout-?out to
  (?:lab )?partner (?:is|was)|(?:tutor|classmate|roommate)|my name is|(?:my|our) (?:lab )?(?:partner|friend|roommate|classmate|tutor|ta|brother|sister)(?: is| was)?
  (?:copyright(?: \\(c\\)| ©)?|©)(?: [\\d-]{4,9})?|\\(c\\) [\\d-]{4,9}|(?:prof|professor|dr|mr|mrs|ms)\\.?
  (?:hecho|escrito|realizado|elaborado|feito) por|(?:trabaj[ée]|hecho) con|gracias a|ayuda de|merci [àa]|danke an`);
const PHRASE = new RegExp(`(?:${LEAD}|^[#\\s]*by|(?<=[,(-] ?)by)[,:]? +`, "gimu");
const HELPER = /(?<!\p{L})\p{Lu}\p{Ll}+(?: \p{Lu}[\p{L}'’-]+){0,2}(?= (?:helped|showed|told) (?:me|us)\b)/gu;
const BEFORE_ADDRESS = /(?<!\p{L})\p{Lu}[\p{L}'’-]+(?: \p{Lu}[\p{L}'’.-]+){1,3}(?=,? [<(]?[\w.+-]+@)/gu;

/** What may stand between the names of a list: "Ann Lee (4417), Bo Chen and Cy Diaz". */
const BETWEEN_NAMES = /^(?:[ \t.,;&/+'’_\0\d-]|\([\0\d]*\)|<\0*>)*$/;
const SHORT_ID = /\b[A-Za-z]{1,3}\d+[A-Za-z]?\b/g;
const CONJUNCTIONS = new Set(["and", "y", "e", "et", "und"]);
const TITLES = new Set(["prof", "professor", "dr", "mr", "mrs", "ms", "ta"]);
const MOST_PLAIN_WORDS = 4;

const ID_LABEL = anyOf(`
  (?:student|user|banner|campus|uni|school)[ _-]?(?:id|no|num|number|#)|[usn]?id|roll(?: no| number)?|reg(?:istration)? no
  matr[ií]c\\p{L}*(?: no| number)?|matrikel\\p{L}*|legajo|carn[ée]t?|dni|nim|mssv|学号`);
const LOGIN_LABEL = anyOf("net ?id|user ?name|login|github|discord|andrew ?id|unikey|student ?id");
const PHONE_LABEL = anyOf("tel\\p{L}*|phone|cell|cel|mobile|m[óo]vil|whatsapp|(?:call|text)(?: me)?(?: at| on)|电话");

/** The detail is the first group, or else the whole match. */
const SHAPES: [Detail, RegExp][] = [
  ["email", EMAIL],
  ["id", /\b(?:TODO|FIXME)\((\w+)\)/dg],
  ["id", /\b(?:ask|dm|ping|thanks|cc) @(\w+)/dgi],
  ["email", /[\w.]{1,64} ?[[(]at[\])] ?[\w-]+(?:(?: ?[[(]dot[\])] ?|\.)[\w-]+)+/gi],
  ["email", /\b[\w.]{1,64} at [\w-]+(?: dot [\w-]+)+/gi],
  ["phone", new RegExp(`${PHONE_LABEL}[.: #]*(\\+?\\(?\\d[\\d ().-]{5,18}\\d)`, "dgiu")],
  ["phone", /(?<![\w)\]])\+\d{1,3}[ .-]?\(?\d{1,4}\)?(?:[ .-]?\d{2,4}){2,4}(?<=(?:\d\D{0,2}){9})\b/g],
  ["phone", /(?<![\w.-])(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}\b|\b0\d{2,4} \d{3,4} ?\d{3,4}\b/g],
  ["id", new RegExp(`${ID_LABEL}(?: is)?[.:：=# \\t]+([a-z]{0,4}-?\\d[\\d./-]{2,}\\d(?:[/-]?[a-z\\d])*)`, "dgiu")],
  ["id", /\b[A-Za-z]{1,3}(?<!0[xXbBoO]\w*)\d{6,10}[A-Za-z]?\b/g],
  ["id", /(?:linkedin\.com\/in\/|[\\/](?:Users|home)[\\/]+)([\w.-]+)/dg],
];
const LOGIN = new RegExp(`(${LOGIN_LABEL})[ \\t]*[:=][ \\t]*@?([\\w.-]+)(?=[ \\t]*(?:$|[,;|)]))`, "dgimu");
/** In a header these are someone's. Further down they are as likely a bound or a range. */
const HEADER_SHAPES: [Detail, RegExp][] = [
  ["id", /git(?:hub|lab)\.com\/([\w.-]+)/dg],
  ["id", /\b[a-z]{2,4}\d{3,5}\b(?<=\(\w+)(?=\))/g],
  ["phone", /\b0\d(?:[ .]\d\d){4}\b/g],
  ["id", /(?<![\w.])(?!\d*000)\d{6,11}\b/g],
  ["phone", /(?<![\w-])\d{3}-(?!\d\d00)\d{4}\b/g],
];

/** Tells the words that the task or the program uses for something else. */
type IsInUse = (key: string) => boolean;

function shaped(text: string, shapes: [Detail, RegExp][]): Occurrence[] {
  return shapes.flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].map((match) => {
      const [start, end] = match.indices?.[1] ?? [match.index, match.index + match[0].length];
      return { kind, start, end };
    }),
  );
}

/** Emails, phone numbers, ids and usernames. */
export function contactsIn(text: string, isInUse: IsInUse): Occurrence[] {
  const logins = [...text.matchAll(LOGIN)]
    .filter(([, label = "", value = ""]) => !isInUse(label.toLowerCase()) && !isNoName(value.toLowerCase()))
    .map((match): Occurrence => {
      const [start, end] = match.indices?.[2] ?? [0, 0];
      return { kind: "id", start, end };
    });
  return [...shaped(text, SHAPES), ...logins];
}

/** The names with which the rest of a line opens. `inAnyCase` also takes a few words that have no capital. */
function namesAt(text: string, from: number, inAnyCase: boolean, isInUse: IsInUse): Occurrence[] {
  const rest = text.slice(from).split("\n", 1)[0] as string;
  const line = [EMAIL, SHORT_ID].reduce((text, shape) => text.replace(shape, (run) => "\0".repeat(run.length)), rest);
  const words = foldedWords(line);
  const clause = foldedWords(line.split(/[,;(|]| - | (?:on|for|in|during) /, 1)[0] as string).filter(
    ({ key }) => !CONJUNCTIONS.has(key),
  );
  const isPlainName =
    inAnyCase &&
    clause.length <= MOST_PLAIN_WORDS &&
    clause.every(({ key }) => key.length === 1 || isAlsoName(key) || (!isNoName(key) && !isInUse(key)));
  const names: Occurrence[] = [];
  let [end, isOpen] = [0, false];
  for (const word of words) {
    const gap = line.slice(end, word.start);
    const endsSentence = /\. /.test(gap) && /\p{L}{3}$/u.test(line.slice(0, end)) && isOpen;
    if (!BETWEEN_NAMES.test(gap) || endsSentence || /^['’]$/.test(gap)) break;
    end = word.end;
    const isInside = isOpen && (PARTICLES.has(word.key) || /^\p{Lu}$/u.test(word.text)) && word.text !== "I";
    if (!isInside && (CONJUNCTIONS.has(word.key) || TITLES.has(word.key))) {
      isOpen = false;
      continue;
    }
    const isInClause = isPlainName && word.start <= (clause.at(-1)?.start ?? -1);
    const isInitial = /^\p{Lu}\./u.test(line.slice(word.start));
    if (!isInside && !isInitial && (isNoName(word.key) || !(isCapitalized(word) || isInClause))) break;
    const last = names.at(-1);
    if (last && isOpen && /^(\.? |[._-])$/.test(gap)) last.end = from + word.end;
    else names.push({ kind: "name", start: from + word.start, end: from + word.end });
    isOpen = true;
  }
  return names.filter(({ start, end }) => end - start > 1);
}

/** The entries of a list that stands under its label, one to a line. */
function namesBelow(text: string, from: number, isInUse: IsInUse): Occurrence[] {
  const bullet = /^[ \t]*\n[# \t]*(?:[-*•]|\d[.)])?[ \t]*/.exec(text.slice(from));
  const names = bullet ? namesAt(text, from + bullet[0].length, false, isInUse) : [];
  const lineEnd = text.indexOf("\n", names[0]?.end);
  if (!names.some(({ start, end }) => text.slice(start, end).includes(" "))) return [];
  return lineEnd < 0 ? names : [...names, ...namesBelow(text, lineEnd, isInUse)];
}

/** Names after "Author:", "worked with" and the like. */
export function signersIn(text: string, isInUse: IsInUse): Occurrence[] {
  const isUnused = ({ start, end }: Occurrence): boolean =>
    foldedWords(text.slice(start, end)).some(({ key }) => !isInUse(key) && !isNoName(key));
  const isWhole = ({ start, end }: Occurrence): boolean => text.slice(start, end).includes(" ");
  const labelled = [...text.matchAll(LABEL)].flatMap(({ 0: label, index }) => {
    const { key, text: written } = foldedWords(label)[0] as FoldedWord;
    // "name: Title of the book" describes a parameter.
    const isParameter =
      written === key && isInUse(key) && !/(@|^#+ ?)$/m.test(text.slice(0, index).split("\n").at(-1) as string);
    const from = index + label.length;
    if (isParameter && !label.startsWith("@")) return namesAt(text, from, false, isInUse).filter(isWhole);
    return [...namesAt(text, from, true, isInUse), ...namesBelow(text, from, isInUse)];
  });
  const led = [...text.matchAll(PHRASE)].flatMap(({ 0: lead, index }) => {
    const isSignature =
      /(written|submitted|created) by|worked (together |on this )?w|pair|collab|partner (is|was)|name is/i.test(lead);
    return namesAt(text, index + lead.length, isSignature, isInUse);
  });
  const others = [...text.matchAll(HELPER), ...text.matchAll(BEFORE_ADDRESS)].flatMap(({ 0: run, index }) => {
    const first = foldedWords(run).find(({ key }) => !isNoName(key));
    return first ? namesAt(text.slice(0, index + run.length), index + first.start, false, isInUse) : [];
  });
  return [...labelled, ...led.filter((name) => isWhole(name) || isUnused(name)), ...others.filter(isUnused)];
}

const TITLE_ENDING = /(tion|ment|ator|izer|ness|ity|ics|ence|sion)s?$/;

/**
 * What a student's comments give with no label: a few capitalized words together, and in a header a long number.
 * Further down, a sentence's first word has its capital anyway.
 */
export function unlabelledIn(text: string, isInUse: IsInUse, isHeader = true): Occurrence[] {
  const isUnusual = ({ key }: FoldedWord): boolean => !(isNoName(key) || isInUse(key) || TITLE_ENDING.test(key));
  const runs: FoldedWord[][] = [];
  let end = -1;
  for (const word of foldedWords(text)) {
    const continues =
      end >= 0 && /^(\.? |-)$/.test(text.slice(end, word.start)) && !/\p{L}{2}\. $/u.test(text.slice(0, word.start));
    const isInitial = /^\p{Lu}\./u.test(text.slice(word.start, word.start + 2));
    const isSmall = continues && (PARTICLES.has(word.key) || isInitial);
    const mayBeName =
      /^\p{Lu}./u.test(word.text) && (isAlsoName(word.key) || isUnusual(word)) && !/\d/.test(text[word.end] ?? "");
    if (mayBeName && continues) runs.at(-1)?.push(word);
    else if (mayBeName) runs.push([word]);
    end = mayBeName || isSmall ? word.end : -1;
  }
  const names = runs.flatMap((run): Occurrence[] => {
    const [start, end] = [run[0]?.start as number, run.at(-1)?.end as number];
    const opens = /(^|[.!?] )[#\s]*$/.test(text.slice(text.lastIndexOf("\n", start) + 1, start));
    const isShouted = !/\p{Ll}/u.test(text.slice(start, end));
    const isName =
      run.length > 1 && run.some(isUnusual) && (isHeader || !(isShouted || (opens && !/^['’]s/.test(text.slice(end)))));
    return isName ? [{ kind: "name", start, end }] : [];
  });
  return [...names, ...(isHeader ? shaped(text, HEADER_SHAPES) : [])];
}
