import { createRequire } from "node:module";
import type { MathJsInstance } from "mathjs";

/** The powers of mass, length, time, current, temperature, luminous intensity and amount. */
export type UnitDimension = readonly number[];

export interface Unit {
  text: string;
  /** A reading times `factor`, plus `offset`, is in SI units. */
  factor: number;
  offset: number;
  dimension: UnitDimension;
  /** The power of angle. Physics treats it as a pure number, but it tells rad/s from Hz. */
  angle: number;
}

export const DIMENSIONLESS: UnitDimension = [0, 0, 0, 0, 0, 0, 0];
export const NO_UNIT: Unit = { text: "", factor: 1, offset: 0, dimension: DIMENSIONLESS, angle: 0 };

export function equalDimensions(a: UnitDimension, b: UnitDimension): boolean {
  return a.every((power, index) => Math.abs(power - (b[index] ?? 0)) < 1e-9);
}

/** The dimension of `a * b^power`. */
export function combineDimensions(a: UnitDimension, b: UnitDimension, power: number): UnitDimension {
  return a.map((own, index) => own + power * (b[index] ?? 0));
}

export function describeDimension(dimension: UnitDimension): string {
  const parts = ["kg", "m", "s", "A", "K", "cd", "mol"].flatMap((base, index) => {
    const power = dimension[index] ?? 0;
    return power === 0 ? [] : [power === 1 ? base : `${base}^${power}`];
  });
  return parts.join(" ") || "a pure number";
}

/** What mathjs lacks or spells otherwise: a multiple of one of its units. */
const EXTRA = new Map<string, [number, string]>([
  ["%", [0.01, ""]],
  ["percent", [0.01, ""]],
  ...["turn", "turns", "times", "lần", "rev"].map((count): [string, [number, string]] => [count, [1, ""]]),
  ["°", [1, "deg"]],
  ["°C", [1, "degC"]],
  ["°F", [1, "degF"]],
  ["Å", [1, "angstrom"]],
  ["Torr", [1, "torr"]],
  ["yr", [1, "year"]],
  ["rpm", [1 / 60, "Hz"]],
  ["cal", [4.184, "J"]],
  ["kcal", [4184, "J"]],
  ["gauss", [1e-4, "T"]],
  ["mph", [0.44704, "m/s"]],
  ["kph", [1, "km/h"]],
  ["henries", [1, "H"]],
  ["henrys", [1, "H"]],
  ["newtons", [1, "N"]],
  ["pascal", [1, "Pa"]],
  ["pascals", [1, "Pa"]],
  ["amu", [1.66053907e-27, "kg"]],
]);
const OFFSETS = new Map([
  ["degC", 273.15],
  ["celsius", 273.15],
  ["degF", (459.67 * 5) / 9],
  ["fahrenheit", (459.67 * 5) / 9],
]);
/** mathjs knows these as units (an attotonne, a pint), but in an answer or a question they are words or symbols. */
const NOT_UNITS =
  /^(?:a[a-zA-Z]|has|dam|[EPRQZYqryz][a-zA-Z]|Pa[a-z]|[bB]|[tl]|rods?|links?|chains?|drop|sticks?|cycles?)$/;

let mathjs: MathJsInstance | undefined;

/** The bundle loads in a tenth of the time of mathjs's main entry, and `require` keeps callers synchronous. */
function library(): MathJsInstance {
  mathjs ??= createRequire(import.meta.url)("mathjs/lib/browser/math.js") as MathJsInstance;
  return mathjs;
}

function libraryName(word: string): string | undefined {
  if (NOT_UNITS.test(word) && word !== "Pa") return undefined;
  const symbol = word.replace(/^μ/, "u").replace("Ω", "ohm").replace("metre", "meter").replace("kilohm", "kiloohm");
  const spelled = symbol.length > 3 ? symbol.toLowerCase() : symbol;
  const { isValuelessUnit } = library().Unit as unknown as { isValuelessUnit(name: string): boolean };
  return [symbol, symbol.replace(/Ohms?$|ohms$/, "ohm"), spelled, spelled.replace(/(?<=.{4})s$/, "")].find(
    isValuelessUnit,
  );
}

function singleUnit(word: string): Unit | null {
  const [multiple, name] = EXTRA.get(word) ?? [1, libraryName(word)];
  if (name === undefined) return null;
  if (name === "") return { ...NO_UNIT, factor: multiple };
  const { value, dimensions } = library().unit(1, name) as unknown as { value: number; dimensions: number[] };
  if (dimensions[8]) return null;
  const [dimension, angle] = [dimensions.slice(0, 7), dimensions[7] ?? 0];
  return { text: word, factor: multiple * value, offset: OFFSETS.get(name) ?? 0, dimension, angle };
}

const ATOM =
  /^(square |cubic )?(°[CF](?!\p{L})|[°%]|\p{L}+)(?:\^([+-]?\d+)|(?<=m)([23])(?![\d.]\d)| (squared|cubed))?/u;
const JOINT =
  /^(?: ?\/ ?| per |(?: ?\* ?|[ .-])(?=[\p{L}°]{1,3}(?![\p{L}\d_(]| ?=))(?!A \p{L}|in\b|\p{Lu}\p{Ll} \p{L})|(?=°[CF]))/u;

/** Reads a word that the library doesn't know as a unit, or gives null. */
export type OtherUnits = (word: string) => Unit | null;

function readAtom(
  text: string,
  before: string,
  other?: OtherUnits,
): { unit: Unit; power: number; length: number } | null {
  const match = ATOM.exec(text);
  const unit =
    match &&
    !/^[\d_]/.test(text.slice(match[0].length + (/^s[23]/.test(text) ? 1 : 0))) &&
    (singleUnit(match[2] ?? "") ?? other?.(match[2] ?? ""));
  if (!match || !unit) return null;
  // "m/s2" is a common way to type m/s².
  const typed = before.includes("/") && /^s2/.test(text);
  const word = match[1] ?? match[5];
  const power = typed ? 2 : word ? (word.startsWith("s") ? 2 : 3) : Number(match[3] ?? match[4] ?? 1);
  return { unit, power, length: typed ? 2 : match[0].length };
}

/** The longest unit at the start of a text in plain notation. Whatever follows a slash divides, as in J/kg K. */
export function leadingUnit(text: string, other?: OtherUnits): Unit | null {
  let [unit, at, sign, joint, open] = [null as Unit | null, 0, 1, "", false];
  for (let atoms = 0; atoms < 8; atoms++) {
    const opens: boolean = sign < 0 && !open && text[at] === "(";
    const atom = readAtom(text.slice(at + Number(opens), at + 40), joint, other);
    if (!atom) break;
    open ||= opens;
    at += Number(opens) + atom.length;
    if (open && text[at] === ")") [at, open] = [at + 1, false];
    const [power, sofar]: [number, Unit] = [sign * atom.power, unit ?? NO_UNIT];
    unit = {
      text: text.slice(0, at),
      factor: sofar.factor * atom.unit.factor ** power,
      offset: unit === null && power === 1 ? atom.unit.offset : 0,
      dimension: combineDimensions(sofar.dimension, atom.unit.dimension, power),
      angle: sofar.angle + power * atom.unit.angle,
    };
    const next = JOINT.exec(text.slice(at, at + 40));
    if (!next) break;
    [joint, at] = [next[0], at + next[0].length];
    if (/\/|per/.test(joint)) sign = -1;
  }
  return open ? null : unit;
}

/** A whole text in plain notation as a unit, or null. */
export function parseUnit(text: string): Unit | null {
  const spelled = text.replace(/^degrees? (C|F)(?:elsius|ahrenheit)?$/, "°$1").replace(/^1 ?\/ ?(\p{L}+)$/u, "$1^-1");
  const unit = spelled === "" ? NO_UNIT : leadingUnit(spelled);
  return unit?.text === spelled ? { ...unit, text } : null;
}
