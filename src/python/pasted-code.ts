import { bracketPairs, type Line, readProgram } from "./program.ts";

const OPENING_FENCE = /^(`{3,}|~{3,})\s*(?:python3?|py)?\s*$/i;
const COMPARISONS = new Set(["==", "!=", "<", ">", "<=", ">=", "is", "in"]);
const STARTS_EXPRESSION = new Set(["not", "True", "False", "None"]);

/** Code that was copied from a chat or a forum often keeps its Markdown fence, which is no bug of the student's. */
export function unfenced(code: string): string {
  if (!/^\s*[`~]/.test(code)) return code;
  const lines = code.trim().split("\n");
  const fence = OPENING_FENCE.exec(lines[0] ?? "")?.[1];
  const closing = lines.findIndex((line, index) => index > 0 && line.trim() === fence);
  return closing === lines.length - 1 ? `${lines.slice(1, -1).join("\n")}\n` : code;
}

function isLoneComparison({ tokens, depth }: Line): boolean {
  const [first] = tokens;
  if (depth > 0 || !first || (first.kind === "keyword" && !STARTS_EXPRESSION.has(first.text))) return false;
  const pairs = [...bracketPairs(tokens)];
  const outer = tokens
    .filter((_, index) => !pairs.some(([open, close]) => open < index && index < close))
    .map(({ text }) => text);
  const isStatement = (text: string): boolean => /^[;:,@]$|^>>$|=$/.test(text) && !COMPARISONS.has(text);
  return outer.some((text) => COMPARISONS.has(text)) && !outer.some(isStatement);
}

/** A test written as `mean([2]) == 2` can only be meant as an assertion. Run as it stands, it could never fail. */
export function asserted(test: string): string {
  return readProgram(test)
    .lines.filter(isLoneComparison)
    .reduceRight((text, { start, indent }) => {
      const at = start + indent.length;
      return `${text.slice(0, at)}assert ${text.slice(at)}`;
    }, test);
}
