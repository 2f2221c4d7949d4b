import fc from "fast-check";
import { expect, test } from "vitest";
import { formatFormula } from "../../../src/reasoning/logic/formula.ts";
import { parseFormula } from "../../../src/reasoning/logic/parse.ts";
import { tokenizeFormula } from "../../../src/reasoning/logic/tokens.ts";

function read(text) {
  const parsed = parseFormula(text);
  return parsed.ok ? [formatFormula(parsed.formula), ...parsed.repairs] : parsed.error;
}

test.each([
  ["ForAll(x, (A(x) & ~B(x)) -> C(x))", "∀x ((A(x) ∧ ¬B(x)) → C(x))"],
  ["forall x. not A(x) implies B(x) or C(x)", "∀x (¬A(x) → (B(x) ∨ C(x)))"],
  ["ForAll(x, Implies(And(A(x), B(x), Not(C(x))), Or(D(x), E(x))))", "∀x ((A(x) ∧ B(x) ∧ ¬C(x)) → (D(x) ∨ E(x)))"],
  ["Iff(A, Xor(B, C)) and (D)", "(A ↔ (B ⊕ C)) ∧ D"],
  ["\\forall x (A(x) \\land \\neg B(x) \\rightarrow n(x) \\geq 2)", "∀x ((A(x) ∧ ¬B(x)) → n(x) ≥ 2)"],
  ["Exists(x, y, R(x, y))", "∃x ∃y R(x, y)"],
  ["∀x, y (R(x, y) <-> R(y, x))", "∀x ∀y (R(x, y) ↔ R(y, x))"],
  ["∃m, ∃n, m ≠ n ∧ P(m)", "∃m ∃n (m ≠ n ∧ P(m))"],
  ["∀x A(x) → ∃x B(x)", "∀x A(x) → ∃x B(x)"],
  ["A(a) → B(a) → C(a)", "A(a) → (B(a) → C(a))"],
  ["A ⊕ B ∧ C → D", "(A ⊕ (B ∧ C)) → D"],
  ["mark(al) >= 0.6 * top + 2", "mark(al) ≥ ((0.6 * top) + 2)"],
  ["1 < n(a) <= 9", "1 < n(a) ∧ n(a) ≤ 9"],
  ["tier(a) ∈ {gold, tin}", "tier(a) = gold ∨ tier(a) = tin"],
  ["Met(a, '7:30', \"1/2/2020\").", 'Met(a, "7:30", "1/2/2020")'],
  ["Owner’sCopy(v2.5beta) ∧ Čte(žofie) ∧ Open()", '"Owner’sCopy"("v2.5beta") ∧ Čte(žofie) ∧ Open'],
])("%s reads as %s", (text, expected) => {
  expect(read(text)).toEqual([expected]);
});

test.each([
  ["P(a) ∧ Q(a))", "P(a) ∧ Q(a)", 'dropped an unmatched ")" at column 12'],
  ["∀x (P(x) → Q(x)", "∀x (P(x) → Q(x))", 'added a missing ")" at the end'],
  ["∀x P(x) → Q(x)", "∀x (P(x) → Q(x))", 'extended ∀x over the "→" after it'],
  ["(P(x) → Q(x)) → ∃x R(x)", "∀x (P(x) → Q(x)) → ∃x R(x)", "read the unbound x as universal"],
])("a guess at %s is reported", (text, expected, repair) => {
  expect(read(text)).toEqual([expected, repair]);
});

test.each([
  ["P(a) ∧ ∧ Q(a)", 'column 8: expected a statement or a term, found "∧"'],
  ["P(a) ∧ ∧ (Q(a))", 'column 8: expected a statement or a term, found "∧"'],
  ["Implies(A, B, C)", 'column 13: expected ")", found ","'],
  ["P(a) Q(a)", 'column 6: expected a connective or the end, found "Q"'],
  ["P(a) # note", 'column 6: "#" is not part of a formula'],
  ["P(a) ∧ 3", "column 6: a number stands where a statement should"],
  ["", "column 1: expected a statement or a term, found the end"],
  [`${"(".repeat(500)}P`, "column 101: nested over 100 deep"],
])("an error in case %# gives its place", (text, error) => {
  expect(read(text)).toBe(error);
});

test("any text either fails cleanly or is written back in a form that reads the same", () => {
  const pieces = "∀x |∃y |¬|∧|∨|→|↔|⊕|(|)|P(x)|Q(a, y)|R|f(a) < 2|a = 'b c'|,|-|1".split("|");
  let parsedCount = 0;
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 7 }), (chosen) => {
      const parsed = parseFormula(chosen.join(" "));
      if (!parsed.ok) return;
      parsedCount++;
      const again = parseFormula(formatFormula(parsed.formula));
      expect(again.ok && formatFormula(again.formula)).toBe(formatFormula(parsed.formula));
    }),
    { seed: 5, numRuns: 4000 },
  );
  expect(parsedCount).toBeGreaterThan(100);
});

test.each([
  ["Model(llama-2)", "llama-2", true],
  ["x = covid-19 → Ill(x)", "covid-19", true],
  ["Uses(pip, gpt-3.5-turbo)", "gpt-3.5-turbo", true],
  ["Next(n-1)", "n-1", false],
  ["total-3 > 5", "total-3", false],
  ["∀age Older(age, age-3)", "age-3", false],
])("in %s, %s is one name: %s", (text, name, isName) => {
  expect(tokenizeFormula(text).some((token) => token.text === name)).toBe(isName);
});
