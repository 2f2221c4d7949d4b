import { expect, test } from "vitest";
import { searchTerms } from "../../src/commands/view/page/terms.ts";

test.each([
  ["int", "x = INT(y)", true],
  ["int", "print(into, my_int)", false],
  ["int*", "an integer", true],
  ["int*", "a point", false],
  ["été", "répété", false],
  ["答案", "这个答案不对", true],
  ["x[0] +=", "max[0] += 1", false],
  ["x[0] += a-b", "x[0] += a-b", true],
  ["** \\d (", "f(2 ** n, '\\d')", true],
  ['"off by one"', "Off by\n  one.", true],
  ['"off by one"', "one is off by two", false],
])("a search for %s in %j finds it: %s", (query, text, isFound) => {
  expect(searchTerms(query).every((term) => text.search(term) >= 0)).toBe(isFound);
});
