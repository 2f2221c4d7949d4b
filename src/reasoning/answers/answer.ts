import { evaluateExpression } from "./evaluate.ts";
import { parseExpression } from "./expression.ts";
import { plainNotation, withMixedNumbers } from "./notation.ts";
import { parseUnit, type Unit } from "./units.ts";

/** An answer as written. Its unit may be in either field. */
export interface Answer {
  answer: string;
  unit: string;
}

export interface Value {
  /** The "I1" of "I1 = 2 A", or empty. */
  name: string;
  /** The number as written, in its own unit. */
  written: number;
  /** Half of its last digit, if it may have been rounded there. Otherwise 0. */
  rounding: number;
  /** Null when there is none, or it isn't a known one: `unitText` tells which. */
  unit: Unit | null;
  unitText: string;
  /** The 0.1 of "5 ± 0.1". */
  uncertainty?: number;
}

export type ParsedAnswer = { kind: "values"; values: Value[] } | { kind: "words"; text: string };

/** Anything longer is prose, and is compared as it stands. */
const LONGEST = 1000;
const NO_UNIT = /^(?:-*|none|null|n\/a|no units?|unitless|dimensionless)$/i;
const NUMERIC = /^(?:[\d.+\-*/^() ]|(?<=\d)[eE](?=[+-]?\d)|pi(?![a-z])|sqrt)+/;

/** The value of arithmetic on bare numbers, such as "9 sqrt(3) * 10^-27". */
export function numberValue(text: string): number | null {
  const expression = parseExpression(text, "symbols");
  const amount = expression instanceof SyntaxError ? null : evaluateExpression(expression);
  if (!amount || "fault" in amount || !Number.isFinite(amount.value)) return null;
  // 1e-999 is too small for a double, but it is not zero.
  return amount.value === 0 && /[1-9]\.?\d*e-\d{3}|\^-\d{3}/i.test(text) ? null : amount.value;
}

/** A lone digit, or a round number such as 200, is taken as exact: 2 is not an answer to 2.4. */
export function roundingOf(text: string): number {
  const [, whole, decimals = "", exponent = "0"] = /^[+-]? ?(\d*)(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  if (whole === undefined || (decimals === "" && /^\d0*$/.test(whole))) return 0;
  return 0.5 * 10 ** (Number(exponent) - decimals.length);
}

function readValue(part: string, unitField: string): Value | null {
  const sides = part.split(/[=≈]/).map((side) => side.trim());
  const last = (sides.at(-1) ?? "").replace(/^(?:about|approximately|approx\.?) /i, "").replace(/^zero\b/i, "0");
  const body = last.replace(/^([+-]?\d+),(\d+)/, "$1.$2");
  const digits = (NUMERIC.exec(body)?.[0] ?? "").replace(/[ (.]+$/, "");
  const written = numberValue(digits);
  const tail = body.slice(digits.length).trim();
  const inline = tail.replace(/^\((.*)\)$|^\[(.*)\]$/, "$1$2");
  // A power of ten in the unit's field, as in "10^3 J", is part of the number.
  const [, exponent = "0", field = ""] = /^(?:(?:[*x] ?)?10\^([+-]?\d{1,2})(?!\d)[ *]*)?(.*)$/.exec(unitField) ?? [];
  const scale = inline === "" ? Number(`1e${exponent}`) : 1;
  const unitText = inline || (NO_UNIT.test(field) ? "" : field);
  const unit = unitText === "" ? null : parseUnit(unitText);
  // No tail is ever dropped: what isn't a unit makes the whole answer words.
  if (written === null || (inline !== "" && !unit && inline !== unitField && inline !== "dB")) return null;
  const name = sides.length > 1 ? (sides[0] ?? "").replace(/[_ ]/g, "") : "";
  return { name, written: written * scale, rounding: roundingOf(digits) * scale, unit, unitText };
}

function asWords(text: string): ParsedAnswer {
  // In a formula, case tells Q from q and M from m.
  const isFormula = /[\d=^*/]/.test(text) && !/\p{L}{4,} \p{L}{2,}/u.test(text);
  return { kind: "words", text: isFormula ? text.replace(/[ _]/g, "") : text.toLowerCase().replace(/^the /, "") };
}

/** Takes every character at its word, as the first release did and as its reward still does. */
export function parseLiterally({ answer, unit }: Answer): ParsedAnswer {
  if (answer.length > LONGEST || unit.length > LONGEST) return { kind: "words", text: answer.trim() };
  const text = plainNotation(answer.trim().replace(/\s*\n\s*/g, "; "))
    .replace(/^(?:the )?(?:final )?answer(?: is:?|:) /i, "")
    .replace(/(?<=.)[.;!]$/, "");
  const parts = text.split(/;|,? and |, /);
  const units = plainNotation(unit).split(/ ?[;,] ?/);
  if (units.length !== 1 && units.length !== parts.length) return asWords(text);
  const values = parts.map((part, index) => readValue(part.trim(), units[index] ?? units[0] ?? ""));
  return values.every((value) => value !== null) ? { kind: "values", values } : asWords(text);
}

const UNCERTAINTY = / ?(?:±|\+\/-) ?\d[\d.]*(?:e[+-]?\d+)?(?: ?%(?= ?\p{L}))?/u;
const VERDICT = /^(yes|no)(?:[,.:!;]| -) (?!.*\b(?:yes|or no)\b)/i;

/** "100.2 ± 0.1 g" and "100.2 g ± 0.1 g" as "100.2 g". */
function withoutUncertainty(text: string): string {
  return text
    .replace(/(?<=[\p{L}%°]) ?(?:±|\+\/-) ?\d[^;]*/u, "")
    .replace(new RegExp(`(?<=\\d)${UNCERTAINTY.source}`, "u"), "")
    .replace(/^\(([\d.+-]+)\)/, "$1");
}

/** Also reads mixed numbers and money, a value with its uncertainty, and a yes or no with its reason. */
export function parseAnswer({ answer, unit }: Answer): ParsedAnswer {
  if (answer.length > LONGEST || unit.length > LONGEST) return parseLiterally({ answer, unit });
  const text = plainNotation(withMixedNumbers(answer.trim().replace(/\s*\n\s*/g, "; ")));
  const verdict = VERDICT.exec(text)?.[1];
  if (verdict) return asWords(verdict);
  const bare = text.replace(/^\\?[€£]? ?(?=\d)|(?<=\d) (?:dollars?|euros?|USD)$/g, "");
  const parsed = parseLiterally({ answer: bare.split(";").map(withoutUncertainty).join(";"), unit });
  const uncertainty = UNCERTAINTY.exec(text)?.[0].replace(/^ ?(?:±|\+\/-) ?/, "");
  if (parsed.kind === "words") return parseLiterally({ answer, unit });
  const [only, ...more] = parsed.values;
  return only && more.length === 0 && uncertainty
    ? { kind: "values", values: [{ ...only, uncertainty: Number.parseFloat(uncertainty) }] }
    : parsed;
}

/** Rounded to 15 digits, so that 564 µC is 0.000564 and not its neighbour. */
export function inSi({ written, unit }: Pick<Value, "written" | "unit">): number {
  return Number((written * (unit?.factor ?? 1) + (unit?.offset ?? 0)).toPrecision(15));
}

/** A single answer as a number in SI units. Null for words, several values, or a unit that isn't known. */
export function siValue(answer: Answer, parse = parseAnswer): number | null {
  const parsed = parse(answer);
  const [value, ...others] = parsed.kind === "values" ? parsed.values : [];
  if (!value || others.length > 0 || (value.unitText !== "" && !value.unit)) return null;
  return Number.isFinite(inSi(value)) ? inSi(value) : null;
}
