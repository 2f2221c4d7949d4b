import { type Abstention, abstain } from "./abstention.ts";
import { derive, type Fact, given } from "./facts.ts";
import type { Measurement } from "./reading.ts";
import { anyOf, crossOut, marksIn, measureAt, type UnreadText } from "./unread-text.ts";

/** Three sites, numbered 0 to 2, by the names that the question gives them: letters, or the charges on them. */
export type Sites = ReadonlyMap<string, number>;

/** Side n lies opposite site n. The first two sites are the pair of charges, so side 2 is the base. */
export type Sides = [Fact, Fact, Fact];

const BASE = 2;
export const SIDES = ["r_2", "r_1", "d"] as const;
const AWAY = "(?:away )?from";
const SITE = "(?:(?:point|charge|vertex) )?";
const PAIR = "(?:two )?(?:point )?(?:charges|points)";

interface Survey {
  unread: UnreadText;
  sites: Sites;
  /** Patterns for a length, for the name of a site, and for the line through the pair. */
  length: string;
  name: string;
  line: string;
  sides: (Fact | undefined)[];
  /** A length was stated for a side that had another, or that doesn't exist. */
  clash: boolean;
}

function setSide(survey: Survey, side: number, fact: Fact): void {
  const earlier = survey.sides[side];
  if (side < 0 || (earlier && earlier.value !== fact.value)) survey.clash = true;
  else survey.sides[side] ??= fact;
}

function sideBetween({ sites }: Survey, from = "", to = ""): number {
  const [a, b] = [sites.get(from), sites.get(to)];
  return a === undefined || b === undefined || a === b ? -1 : 3 - a - b;
}

function state(survey: Survey, side: number, length: Measurement | string = ""): void {
  const measure = typeof length === "string" ? measureAt(survey.unread, length) : length;
  setSide(survey, side, given(SIDES[side] ?? "", measure));
}

/** Sides named by their ends: "AC = BC = 5 cm", "the distance from C to A is 3 cm". */
function readNamedSides(survey: Survey): void {
  const { unread, length, name } = survey;
  for (const mark of marksIn(unread, "m")) {
    const measure = measureAt(unread, mark);
    const named = measure.symbols.filter((symbol) => /^[A-Z]{2}$/.test(symbol.name));
    for (const { name: ends } of named) state(survey, sideBetween(survey, ends[0], ends[1]), measure);
    if (named.length > 0) crossOut(unread, `(?:separated by (?:distance )?(?:of )?)?${mark}(?: apart)?`);
  }
  const between = `(?:from|between) ${SITE}(${name}) (?:to|and) ${SITE}(${name}) (?:is |being )?(${length})`;
  for (const [from, to, mark] of crossOut(unread, between)) state(survey, sideBetween(survey, from, to), mark);
  for (const [from, to, mark] of crossOut(unread, `([A-Z])([A-Z]) is (${length})`)) {
    state(survey, sideBetween(survey, from, to), mark);
  }
}

function readBase(survey: Survey): void {
  const { unread, length } = survey;
  const patterns = [
    `separated by (?:distance )?(?:of )?(${length})`,
    `(${length}) (?:apart|from each other)`,
    `between (?:them|${PAIR}) is (${length})`,
    `ends of (?:straight )?(?:line )?segment (?:of length )?(${length})(?: long)?`,
    `ends of (${length}) long (?:straight )?(?:line )?segment`,
  ];
  for (const [mark] of patterns.flatMap((pattern) => crossOut(unread, pattern))) state(survey, BASE, mark);
}

/** How far the third site is from one of the pair, or from each. */
function readRanges(survey: Survey): void {
  const { unread, length, name, sites } = survey;
  for (const [mark] of crossOut(unread, `(${length}) ${AWAY} (?:each|both)(?: of)?(?: charge| ${PAIR}| them)?`)) {
    for (const side of [0, 1]) state(survey, side, mark);
  }
  for (const [mark, from = ""] of crossOut(unread, `(${length}) ${AWAY} ${SITE}(${name})(?! and ${name} )`)) {
    state(survey, 1 - (sites.get(from) ?? 2), mark);
  }
}

function place(survey: Survey, reason: string, right: string, inputs: Fact[]): void {
  for (const side of [1, 0]) setSide(survey, side, derive(reason, `${SIDES[side]} = ${right}`, "m", inputs));
}

/** Places the third site on the perpendicular bisector of the pair, or on the line through it. */
function readPosition(survey: Survey, base: Fact): void {
  const { unread, length, line, sides } = survey;
  const middle = `(?:midpoint|mid point|middle|midway|halfway)(?: [A-Z])?(?: (?:of|between) ${line})?`;
  if (
    crossOut(unread, `perpendicular bisector(?: of ${line})?|equidistant from (?:both|${PAIR})(?: charges)?`).length > 0
  ) {
    const [[mark] = [], ...more] = crossOut(unread, `(${length}) ${AWAY} (?:${middle}|${line})`);
    survey.clash ||= more.length > 0;
    const height = mark ? [given("h", measureAt(unread, mark))] : [];
    if (mark) place(survey, "Pythagoras, on the perpendicular bisector", "sqrt((d / 2)^2 + h^2)", [base, ...height]);
    else survey.clash ||= sides[0]?.value !== sides[1]?.value;
  } else if (crossOut(unread, `(?<!from )${middle}`).length > 0) {
    place(survey, "The midpoint halves the distance", "d / 2", [base]);
  } else {
    const isBetween = crossOut(unread, `between ${line}`).length > 0;
    const isOnLine = crossOut(unread, `(?:on|along) ${line}`).length > 0;
    const known = sides[0] ?? sides[1];
    if (!known || !(isBetween || isOnLine)) return;
    if (sides[0] && sides[1]) {
      survey.clash ||= isBetween && Math.abs(sides[0].value + sides[1].value - base.value) > 1e-9 * base.value;
      return;
    }
    const missing = sides[0] ? 1 : 0;
    const equation = `${SIDES[missing]} = d - ${known.symbol}`;
    const assumes = isBetween ? "" : "the point lies between the charges";
    setSide(survey, missing, derive("The rest of the distance", equation, "m", [base, known], assumes));
  }
}

/** A right isosceles triangle is read only with its right angle at the third site. */
function readShape(survey: Survey): void {
  const { unread, length } = survey;
  const size = `(?: (?:length|lengths|of|measuring|is|are))* (${length})(?: long)?`;
  if (crossOut(unread, "equilateral").length > 0) {
    for (const [after, before] of crossOut(unread, `sides?${size}|(${length}) on side`))
      state(survey, BASE, after || before);
    const side = survey.sides.find((fact) => fact !== undefined);
    if (side) for (const index of [0, 1, 2]) setSide(survey, index, side);
  } else if (crossOut(unread, "isosceles right(?: angled)?|right(?: angled)? isosceles").length > 0) {
    const [[after, before] = []] = crossOut(unread, `(?:legs?|equal sides)${size}|(${length}) legs`);
    if (!(after || before)) return;
    const leg = given("a", measureAt(unread, after || before || ""));
    for (const side of [0, 1]) setSide(survey, side, leg);
    setSide(survey, BASE, derive("The hypotenuse", "d = sqrt(2) * a", "m", [leg]));
  }
}

/** The three distances among two charges and a third site, from what the question states and what follows. */
export function readSides(unread: UnreadText, sites: Sites): Sides | Abstention {
  const pair = [...sites].filter(([, site]) => site < 2).map(([name]) => name);
  const ends = `(?:them|(?:these )?${PAIR}|${SITE}${anyOf(pair)} and ${anyOf(pair)})`;
  const segment = `(?:that |this )?(?:straight )?(?:line segment|line|segment)`;
  const line = `(?:(?:${segment} )?${anyOf(pair)}{2}|${segment}(?: (?:connecting|joining|between) ${ends})?|${ends})`;
  const [length, name] = [anyOf(marksIn(unread, "m")), anyOf([...sites.keys()])];
  const survey: Survey = { unread, sites, length, name, line, sides: [], clash: false };
  readNamedSides(survey);
  readBase(survey);
  readRanges(survey);
  readShape(survey);
  if (survey.sides[BASE]) readPosition(survey, survey.sides[BASE]);

  const [a, b, c] = survey.sides;
  if (survey.clash) return abstain("The distances given don't describe one arrangement of the charges.");
  if (!a || !b || !c) return abstain("The positions of the charges aren't fixed in a way that the solver reads.");
  const [short = 0, middle = 0, long = 0] = [a.value, b.value, c.value].sort((x, y) => x - y);
  if (short <= 0 || long > (short + middle) * (1 + 1e-9)) return abstain("The distances given can't form a triangle.");
  return [a, b, c];
}
