import { parseUnit, type Unit } from "../answers/units.ts";

/** How the question wants its answer written. */
export interface AnswerFormat {
  unit: Unit | null;
  decimals: number | null;
  figures: number | null;
}

const COUNTS = ["zero", "one", "two", "three", "four", "five", "six"];
const PLACES = ["", "tenth", "hundredth", "thousandth"];
const LEAD =
  "(?:(?:and )?(?:give|express|state|write|report|round)(?: off)?(?: (?:your|the))?(?: final)?(?: (?:answer|result|it))? )?";
const ROUNDING = new RegExp(
  `${LEAD}(?:(?:rounded(?: off)?|correct|accurate) )?(?:(?:to|with) )?` +
    `(?:(\\d|${COUNTS.join("|")}) ?(?:(decimal(?: place)?s?\\b|d\\.?p\\b)|significant (?:figure|digit)s?|sig\\.? figs?|s\\.?f\\b)` +
    `|the nearest (whole number|integer|${PLACES.slice(1).join("|")})\\b)`,
  "i",
);
const UNIT = new RegExp(
  `(?:${LEAD}\\bin (?:units of )?|\\bunits?: ?|(?<=\\bhow many )|(?<=\\p{L} ?\\())` +
    "(?=([\\p{L}°%][^ ,;?()]*?(?: per \\p{L}+(?: squared)?)?)(?:[ ,;?)]|\\.(?: |$)|$))\\1",
  "giu",
);
export const ASKING =
  /\b(?:find|calculate|determine|compute|estimate|what|how (?:much|many|far|long|fast|high|large|strong))\b/gi;

function takeRounding(text: string): [string, Omit<AnswerFormat, "unit">] {
  const [whole, count, isDecimal, nearest] = ROUNDING.exec(text) ?? [];
  if (!whole) return [text, { decimals: null, figures: null }];
  const digits = count ? Math.max(COUNTS.indexOf(count.toLowerCase()), Number(count) || 0) : null;
  const decimals = nearest ? Math.max(0, PLACES.indexOf(nearest.toLowerCase())) : isDecimal ? digits : null;
  return [text.replace(whole, ""), { decimals, figures: decimals === null ? digits || null : null }];
}

/** "(C)" after "capacitance" is its symbol, and "(V)" before the ask is no request. */
function takeUnit(text: string): [string, Unit | null] {
  const asked = text.search(ASKING);
  for (const { 0: whole, 1: written = "", index } of text.matchAll(UNIT)) {
    const [before, after] = [text.slice(0, index), text.slice(index + whole.length)];
    const isBare = whole === written && before.endsWith("(");
    if (
      isBare &&
      (!after.startsWith(")") ||
        /(?:capacitance \(C|inductance \(L|force \(F|work \(W|area \(A|period \(T|mass \(m)$/.test(before + written))
    )
      continue;
    if (index < asked && !/^(?:give|express|state|write|report)|^in /i.test(whole)) continue;
    const unit = /^(?:turns?|times)$/.test(written) ? null : parseUnit(written);
    if (unit) return [before + after.replace(/^ of\b/, ""), unit];
  }
  return [text, null];
}

/** Takes the wishes for a unit and for rounding out of a question in plain notation. */
export function takeRequest(question: string): { text: string; request: AnswerFormat } {
  const [unrounded, rounding] = takeRounding(question);
  const [text, unit] = takeUnit(unrounded);
  return { text, request: { unit, ...rounding } };
}
