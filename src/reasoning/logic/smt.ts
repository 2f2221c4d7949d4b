import { type Connective, type Formula, isComparison, isConnective } from "./formula.ts";

const SMT: Readonly<Partial<Record<Connective, string>>> = {
  "¬": "not",
  "∧": "and",
  "∨": "or",
  "⊕": "xor",
  "→": "=>",
  "↔": "=",
  "≠": "distinct",
  "≤": "<=",
  "≥": ">=",
};

const NUMERIC = "numeric";

/**
 * Formulas declare no sorts, so they are inferred: places that share a term share a sort, which is Real where a
 * number, an order or arithmetic reaches it, and one sort of things everywhere else.
 */
interface Signature {
  /** A union-find over places: a symbol's argument, its value, or a bound variable. */
  parents: Map<string, string>;
  /** Symbols are numbered, so that no user's text reaches Z3's parser. */
  symbols: Map<string, { id: string; arity: number; isPredicate: boolean }>;
  variables: number;
}

function rootOf({ parents }: Signature, place: string): string {
  let root = place;
  while (parents.has(root)) root = parents.get(root) as string;
  return root;
}

function unite(signature: Signature, a: string, b: string): void {
  const [first, second] = [rootOf(signature, a), rootOf(signature, b)];
  if (first === second) return;
  if (first === NUMERIC) signature.parents.set(second, first);
  else signature.parents.set(first, second);
}

/** A node's text, in which `<place>` stands for a sort that isn't known yet, and the place of its value. */
type Written = { text: string; place: string };
type Scope = ReadonlyMap<string, string>;

function writeName(
  node: Formula & { kind: "name" },
  isPredicate: boolean,
  scope: Scope,
  signature: Signature,
): Written {
  const arity = node.args.length;
  const variable = !isPredicate && arity === 0 ? scope.get(node.name) : undefined;
  if (variable) return { text: variable, place: variable };
  if (isPredicate && arity === 0 && /^(?:true|false)$/i.test(node.name)) {
    return { text: node.name.toLowerCase(), place: "" };
  }
  const key = JSON.stringify([node.name, arity, isPredicate]);
  const symbol = signature.symbols.get(key) ?? { id: `s${signature.symbols.size}`, arity, isPredicate };
  signature.symbols.set(key, symbol);
  const args = node.args.map((arg, index) => {
    const { text, place } = write(arg, false, scope, signature);
    unite(signature, place, `${symbol.id}_${index}`);
    return text;
  });
  return { text: arity === 0 ? symbol.id : `(${symbol.id} ${args.join(" ")})`, place: symbol.id };
}

function write(node: Formula, isStatement: boolean, scope: Scope, signature: Signature): Written {
  switch (node.kind) {
    case "number": {
      const digits = node.digits.replace(/^0+(?=\d)/, "");
      return { text: digits.includes(".") ? digits : `${digits}.0`, place: NUMERIC };
    }
    case "name":
      return writeName(node, isStatement, scope, signature);
    case "quantified": {
      const variable = `v${signature.variables++}`;
      const body = write(node.body, true, new Map(scope).set(node.variable, variable), signature);
      const quantifier = node.quantifier === "∀" ? "forall" : "exists";
      return { text: `(${quantifier} ((${variable} <${variable}>)) ${body.text})`, place: "" };
    }
    case "operation": {
      const { operator } = node;
      const args = node.args.map((arg) => write(arg, isConnective(operator), scope, signature));
      if (!isConnective(operator)) {
        const shared = operator === "=" || operator === "≠" ? (args[0] as Written).place : NUMERIC;
        for (const { place } of args) unite(signature, place, shared);
      }
      const text = `(${SMT[operator] ?? operator} ${args.map((arg) => arg.text).join(" ")})`;
      return { text, place: isConnective(operator) || isComparison(operator) ? "" : NUMERIC };
    }
  }
}

/** SMT-LIB for formulas that share their symbols: the declarations, and one term for each formula. */
export function toSmt(formulas: readonly Formula[]): { declarations: string; terms: string[] } {
  const signature: Signature = { parents: new Map(), symbols: new Map(), variables: 0 };
  const written = formulas.map((formula) => write(formula, true, new Map(), signature).text);
  const sortOf = (place: string): string => (rootOf(signature, place) === NUMERIC ? "Real" : "Thing");
  const declarations = [...signature.symbols.values()].map(({ id, arity, isPredicate }) => {
    const domain = Array.from({ length: arity }, (_, index) => sortOf(`${id}_${index}`));
    return `(declare-fun ${id} (${domain.join(" ")}) ${isPredicate ? "Bool" : sortOf(id)})`;
  });
  return {
    declarations: `(declare-sort Thing 0)${declarations.join("")}`,
    terms: written.map((text) => text.replace(/<(v\d+)>/g, (_, place: string) => sortOf(place))),
  };
}
