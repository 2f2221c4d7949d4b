const CONNECTIVES = ["¬", "∧", "∨", "⊕", "→", "↔"] as const;
const COMPARISONS = ["=", "≠", "<", "≤", ">", "≥"] as const;
export type Connective = (typeof CONNECTIVES)[number] | (typeof COMPARISONS)[number] | "+" | "-" | "*" | "/" | "^";

/** A formula or a term. A name is a predicate, function, constant or variable by where it stands. */
export type Formula =
  | { kind: "name"; name: string; args: Formula[] }
  | { kind: "number"; digits: string }
  | { kind: "operation"; operator: Connective; args: Formula[] }
  | { kind: "quantified"; quantifier: "∀" | "∃"; variable: string; body: Formula };

/** How tightly each binary operator binds. */
export const BINDING: Readonly<Record<string, number>> = {
  "↔": 1,
  "→": 2,
  "∨": 3,
  "⊕": 3,
  "∧": 4,
  ...Object.fromEntries([...COMPARISONS, "∈"].map((comparison) => [comparison, 6])),
  "+": 7,
  "-": 7,
  "*": 8,
  "/": 8,
  "^": 9,
};
/** Negation and quantifiers take a comparison whole, and stop at any connective. */
export const PREFIX_BINDING = 5;

export function isConnective(operator: string): boolean {
  return (CONNECTIVES as readonly string[]).includes(operator);
}

export function isComparison(operator: string): boolean {
  return (COMPARISONS as readonly string[]).includes(operator);
}

export function compound(operator: Connective, ...args: Formula[]): Formula {
  return { kind: "operation", operator, args };
}

export function quantify(quantifier: "∀" | "∃", variables: readonly string[], formula: Formula): Formula {
  return variables.reduceRight((body, variable) => ({ kind: "quantified", quantifier, variable, body }), formula);
}

export function negation(formula: Formula): Formula {
  return formula.kind === "operation" && formula.operator === "¬"
    ? (formula.args[0] as Formula)
    : compound("¬", formula);
}

export function childrenOf(formula: Formula): Formula[] {
  return formula.kind === "number" ? [] : formula.kind === "quantified" ? [formula.body] : formula.args;
}

/** The predicates' applications, in order. */
export function atomsOf(formula: Formula): (Formula & { kind: "name" })[] {
  if (formula.kind === "name") return [formula];
  return formula.kind === "operation" && !isConnective(formula.operator) ? [] : childrenOf(formula).flatMap(atomsOf);
}

/** The constants and unbound variables among a formula's terms. */
export function freeNames(formula: Formula, isTerm = false): string[] {
  if (formula.kind === "number") return [];
  if (formula.kind === "quantified") return freeNames(formula.body).filter((name) => name !== formula.variable);
  if (formula.kind === "name" && formula.args.length === 0) return isTerm ? [formula.name] : [];
  const holdsTerms = formula.kind === "name" || !isConnective(formula.operator);
  return formula.args.flatMap((arg) => freeNames(arg, holdsTerms));
}

const PLAIN_NAME = /^[\p{L}_][\p{L}\p{M}\p{N}_]*$/u;
const KEYWORD = /^(?:not|and|or|xor|implies|iff|forall|exists)$/i;

function operand(formula: Formula, parent: string): string {
  const isBinary = formula.kind === "operation" && formula.args.length === 2;
  if (!isBinary) return formatFormula(formula);
  const isChain = formula.operator === parent && (parent === "∧" || parent === "∨");
  const isClear = isChain || (isConnective(parent) && parent !== "¬" && !isConnective(formula.operator));
  return isClear ? formatFormula(formula) : `(${formatFormula(formula)})`;
}

/** Writes a formula in one notation, with brackets wherever a reader might doubt. It parses back to itself. */
export function formatFormula(formula: Formula): string {
  switch (formula.kind) {
    case "number":
      return formula.digits;
    case "name": {
      const { name, args } = formula;
      const quote = name.includes('"') ? "'" : '"';
      const written = PLAIN_NAME.test(name) && !KEYWORD.test(name) ? name : `${quote}${name}${quote}`;
      return args.length === 0 ? written : `${written}(${args.map(formatFormula).join(", ")})`;
    }
    case "quantified":
      return `${formula.quantifier}${formula.variable} ${operand(formula.body, "¬")}`;
    case "operation": {
      const operands = formula.args.map((arg) => operand(arg, formula.operator));
      return operands.length === 1 ? `${formula.operator}${operands[0]}` : operands.join(` ${formula.operator} `);
    }
  }
}
