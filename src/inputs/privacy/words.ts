/** Names that are also ordinary words. One of them alone is a person only where the sentence says so. */
const ALSO_NAMES = `
  amber an angel april archer art august autumn baker ball banks bar barber bell berry best bill bird bishop black
  blue bob bond book booth branch bridge bright brook brooks brown bush butler can carpenter case castle chance chase
  child church clay cliff close cook cross daisy dawn day dean do drew early east faith fast field fields fish fisher
  flower ford forest fox frank free frost gene glass gold good grace grant gray green grey guy hall hand hardy hay he
  head heath high hill holly hood hope house hunt hunter iris ivy jack joy judge june key king knight lake lamb lane
  large law lily lin list little lock long love low ma man march mark marks marsh mason max may miles miller mills min
  moon more new noble north page park parks pat path pearl penny pool pope porter post power powers price prince
  rain ray read reed rice rich ring river rivers rob robin rock root rose ruby rush sage sales sands sharp short silver
  sin singer sky small smart snow so son song spring stack star steel stone storm street strong sue summer sun swift
  tan tree true turner violet walker wall ward waters weeks wells west white will winter wise wolf wood woods word
  young alba blanco campo cruz flores luna luz mar paz rosa sol torres`;

/** Words of comments, headers and file names that name nobody. */
const NOT_NAMES = `
  a about above add after again ai algorithm all also always am and anon anonymous another answer answers any anyone
  are args argument array as ask asked assignment at attempt attempts author average bad base basic be because before
  below binary bool both boundary broken bug buggy bugs but by calculator call called chapter chatgpt check class
  classmate classmates code college comment complete computer condition converter copilot copy correct could count
  counter course created cs data date debug def default department description dict dictionary did does done draft
  due each edge eight else email empty end error errors ex exam example exercise extra fail failing fails fall false
  feb file files final find finder first five fix fixed float for forgets forgot four friday friend friends from
  full function functions game get given google got group had half has have hello help helped helper helpers her here
  him his homework hours how hw i id if implementation import in index infinite init initial input instructor int
  integer intro introduction into ipynb is it item its just lab last late latest lecture left length line lines
  linked lists logic loop loops main make math me member members method middle mine missing mistake model module monday
  mutates my myself na name named names nine no nobody none not note notebook notes nothing now null number numbers
  object of off office ok old on one online only operator optional or order original other our out output
  overflow own parameter parameters part partial partner pass passes passing perfect phone please practice print
  problem prof professor program programming project ps pset py python question quiz range recursion recursive
  reference result resubmission return returns reverse revised right roommate sample saturday science score search second
  section see self semester set seven shows simple six slides slow sol solo solution solved some someone sort sorted sorting
  source src start starter step str string strings student students sub submission submissions submit submitted sum sunday
  swapped syntax ta task tbd teacher team temp ten term test tests text textbook than thank thanks that the their them
  then there these they third this three thursday time title to todo too total try tuesday tuple tutor two txt type
  typo university unknown untitled up updated us use used user uses using utils value values variable version very was we
  wednesday week were what when where which while who why wikipedia with without work worked working works world
  wrong yes you your youtube zero zip
  assignsubmission com docs edu http https net org www
  al bien con ejercicio el en entrega es funcion lista los mal nadie ninguno para por practica programa que tarea un una y
  aufgabe avec devoir et exercice mit und`;

const setOf = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));
const [alsoNames, notNames] = [setOf(ALSO_NAMES), setOf(NOT_NAMES)];

export const isAlsoName = (key: string): boolean => alsoNames.has(key);
export const isNoName = (key: string): boolean => notNames.has(key) && !alsoNames.has(key);

/** The small words inside a name, as in "Ana de la Cruz". */
export const PARTICLES = setOf("al bin binti da das de del della der di dos du el ibn la las le los van von");

const PLAIN_LETTERS: Record<string, string> = { ß: "ss", ø: "o", ł: "l", đ: "d", æ: "ae", œ: "oe", ı: "i", ð: "d" };

/** What is compared: no case, accent or apostrophe. */
export function fold(text: string): string {
  const bare = text.toLowerCase().normalize("NFD");
  return bare.replace(/[\p{M}'’]/gu, "").replace(/[ßøłđæœıð]/g, (letter) => PLAIN_LETTERS[letter] as string);
}

export interface FoldedWord {
  text: string;
  key: string;
  start: number;
  end: number;
}

const WORD = /(?:(?<!\p{L})[ODod]['’](?=\p{L}{3}))?[\p{L}\p{M}]+/gu;

export function foldedWords(text: string): FoldedWord[] {
  return [...text.matchAll(WORD)].map(({ 0: word, index }) => ({
    text: word,
    key: fold(word),
    start: index,
    end: index + word.length,
  }));
}

/** Scripts that have no capitals count as having one. */
export const isCapitalized = ({ text }: FoldedWord): boolean => /^[\p{Lu}\p{Lo}]/u.test(text);

export type Detail = "name" | "email" | "id" | "phone";

/** A stretch of text that says who someone is. It lies within one line. */
export interface Occurrence {
  kind: Detail;
  start: number;
  end: number;
}

export const EMAIL = /[\p{L}\p{N}][\p{L}\p{N}._%+-]{0,63}@[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)*\.\p{L}{2,}/gu;
