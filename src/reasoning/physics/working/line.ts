import { evaluateExpression } from "../../answers/evaluate.ts";
import { type Expression, leaves } from "../../answers/expression.ts";
import { parseArithmetic, plainArithmetic, type WrittenNumber } from "./numbers.ts";

/** One chain of equalities, such as "Q = C * V = (47 μF) * (12 V) = 564 μC". */
export interface Equalities {
  /** The text of every side but the last. */
  sides: string[];
  /** Null when the last side isn't one number. */
  result: WrittenNumber | null;
  resultText: string;
}

const LONGEST_LINE = 2000;
const NUMBERING = /^(?:step ?\d+[.:)]?|\d+[.)]|[-*•]) /i;
/** A closing remark: "(standard value)", ", so the lamp is lit". */
const REMARK = / [([](?:[^()[\]]* )?\p{L}{4,}[^()[\]]*[)\]]$| [-#] \p{L}{2}.*$/u;

const BETWEEN_CHAINS = /(?:;|=>|->|[→⇒⟹]|[,.] | (?:and|so|then|therefore|hence|where) )(?![^()]*\))/;

/** A number with its unit. A fraction, or a multiple of π or of a root, is one number too. */
export function readNumber(text: string): WrittenNumber | null {
  const bare = text
    .replace(/\.$/, "")
    .replace(REMARK, "")
    .replace(/^(?:about|approximately) /, "");
  const [, number = "", rest = ""] = /^((?:[\d.+\-*/^() ]|(?<=\d)e(?=[+-]?\d)|pi\b|sqrt)*[\d)i])(.*)$/.exec(bare) ?? [];
  if (/[\d)] ?[+-] ?\d/.test(number) && !/^\(\d+\+\d+\/\d+\)$/.test(number)) return null;
  const expression = parseArithmetic(number, () => false);
  const amount = expression && evaluateExpression(expression);
  const measured =
    parseArithmetic(`1${/^[/ ]/.test(rest) ? "" : " "}${rest}`, () => false) ??
    parseArithmetic(`1 ${rest.trim().split(" ")[0]}`, () => false);
  const [one, ...others] = measured ? leaves(measured) : [];
  if (!amount || "fault" in amount || !Number.isFinite(amount.value) || one?.kind !== "number") return null;
  // Words may follow a unit, as in "5 N to the left", but no further number or symbol may.
  if (others.length > 0 && !/^ ?\S+(?: [\p{L}+'-]+)+$/u.test(rest)) return null;
  if (others.length > 0 && !one.unit) return null;
  return { kind: "number", value: amount.value, text: number.trim(), unit: one.unit };
}

/** The chains of equalities in a line of working, without the words before and after them. Prose has none. */
export function equalitiesIn(line: string): Equalities[] {
  if (line.length > LONGEST_LINE) return [];
  const text = plainArithmetic(line).replace(NUMBERING, "");
  return text.split(BETWEEN_CHAINS).flatMap((chain) => {
    const [first = "", ...others] = chain.split(/[=≈≃≅]+/).map((side) => side.trim());
    const resultText = others.pop();
    if (resultText === undefined) return [];
    const sides = [first.replace(/^.*: /, ""), ...others];
    return [{ sides, result: readNumber(resultText), resultText }];
  });
}

/** The numbers that were written out, left to right: not a unit that stands alone. */
export function numbersIn(expression: Expression): WrittenNumber[] {
  return leaves(expression).flatMap((leaf) => (leaf.kind === "number" && leaf.text !== "" ? [leaf] : []));
}
