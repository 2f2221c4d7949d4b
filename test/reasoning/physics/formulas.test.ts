import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { UserError } from "../../../src/core/errors.ts";
import { packagePath } from "../../../src/core/package.ts";
import { Formulas } from "../../../src/reasoning/physics/formula-schema.ts";
import { formulaTable, readFormulas } from "../../../src/reasoning/physics/formulas.ts";
import { solvePhysics } from "../../../src/reasoning/physics/solve.ts";
import { formatStep } from "../../../src/reasoning/physics/step.ts";
import { checkWorking } from "../../../src/reasoning/physics/working/working.ts";

const folder = mkdtempSync(join(tmpdir(), "formulas-"));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(content, name = "extra.yaml") {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const DOCUMENTED = /```yaml\n([^`]+)```/.exec(readFileSync(packagePath("docs", "physics.md"), "utf8"))[1];
const QUESTION = "Light has a frequency of 5 × 10^14 Hz. Find the energy of a photon in eV.";

test.each([
  ["YAML", DOCUMENTED],
  ["JSON", JSON.stringify(parse(DOCUMENTED), null, "\t")],
  ["UTF-16 with CRLF", Buffer.from(`\ufeff${DOCUMENTED.replaceAll("\n", "\r\n")}`, "utf16le")],
])("the manual's table, as %s, teaches the solver a formula", (_, content) => {
  expect(solvePhysics(QUESTION).kind).toBe("abstention");
  const travelled = Formulas.parse(JSON.parse(JSON.stringify(readFormulas([saved(content)]))));
  const solution = solvePhysics(QUESTION, formulaTable(travelled));
  expect(solution).toMatchObject({ answer: "2.068", unit: "eV" });
  expect(checkWorking(QUESTION, solution.steps.map(formatStep), solution, formulaTable(travelled)).support).toBe(
    "checked",
  );
});

test("a user's formula is rearranged, and chained with the built-in ones", () => {
  const table = formulaTable(readFormulas([saved(DOCUMENTED)]));
  const { steps } = solvePhysics("A photon has an energy of 2 eV. Find its period.", table);
  expect(steps.map(({ formula }) => formula)).toEqual(["f = W_photon / h_P", "T = 1 / f"]);
});

test("a formula that contradicts the built-in ones makes the solver abstain", () => {
  const table = formulaTable(readFormulas([saved("formulas: [{name: Doubled, equation: V = 2 * I * R}]")]));
  expect(solvePhysics("A 3 Ω resistor carries 2 A. Find the voltage.", table).reason).toContain("disagree");
});

test.each([
  ["formulas: [{name: Bad, equation: V = I / R}]", /formula "Bad" \(V = I \/ R\) is not dimensionally consistent/],
  ["formulas: [{name: Bad, equation: V = I * zz}]", /formula "Bad".*"zz".*Declare it/],
  ["formulas: [{name: Bad, equation: V = I * (R}]", /formula "Bad".*bracket/],
  ["formulas: [{name: Bad, equation: I * R}]", /formula "Bad".*exactly one "="/],
  ["formulas: [{name: Bad, equation: V = I * R, when: [rain]}]", /formula "Bad".*"rain"/],
  ["formulas: [{name: Bad, equasion: V = I * R}]", /formulas entry 1.*equasion/],
  ["quantities: [{symbol: y, name: yield, unit: blobs}]", /quantity "y".*"blobs"/],
  ["quantities: [{symbol: y, name: yield, unit: km}]", /quantity "y".*SI unit/],
  ["quantities: [{symbol: V, name: volume, unit: m^3}]", /quantity "V".*voltage already/],
  ["formulas: [", /can't be read/],
  ["", /expected object/],
])("%j is refused, naming the file and the entry", (content, message) => {
  const read = () => readFormulas([saved(content)]);
  expect(read).toThrow(UserError);
  expect(read).toThrow(message);
  expect(read).toThrow("extra.yaml");
});
