/**
 * How much of a logic set parses, and how often Z3 agrees with its labels. Lists the rest.
 * Usage: npx tsx bench/logic-accuracy.ts PROBLEMS
 */
import { readProblems } from "../src/inputs/problems.ts";
import { solveLogic } from "../src/reasoning/logic/expert.ts";
import { parseFormula } from "../src/reasoning/logic/parse.ts";
import { statedSymbolic } from "../src/reasoning/logic/theory.ts";

const paths = process.argv.slice(2);
if (paths.length === 0) throw new Error("Give the path of FOLIO's validation file, or of EXACT's logic file.");
const { problems, rejected } = await readProblems(paths);
for (const { reason } of rejected) console.log(`unreadable: ${reason}`);

// Questions on one record share its premises, which count once.
const records = new Map(
  problems.map(({ premises, premises_fol }) => [JSON.stringify([premises, premises_fol]), premises_fol]),
);
const premises = [...records.values()].flat().map((text) => ({ text, parsed: parseFormula(text) }));
for (const { text, parsed } of premises) if (!parsed.ok) console.log(`unparsed premise: ${text} (${parsed.error})`);

const counts = new Map<string, number>();
for (const problem of problems) {
  const outcome = await solveLogic(problem, statedSymbolic(problem));
  const answers = outcome.kind === "settled" ? outcome.conclusions.map(({ answer }) => answer) : [];
  const result = outcome.kind !== "settled" ? outcome.kind : answers.includes(problem.answer) ? "agree" : "disagree";
  counts.set(result, (counts.get(result) ?? 0) + 1);
  if (result === "agree" || result === "no_formulas") continue;
  const detail = outcome.kind === "settled" ? `gold ${problem.answer}, Z3 ${answers.join(" and ")}` : outcome.reason;
  console.log(`${result}: ${problem.id}: ${detail} | ${problem.question.replaceAll("\n", " ")}`);
}

const read = premises.flatMap(({ parsed }) => (parsed.ok ? [parsed] : []));
const repaired = read.filter(({ repairs }) => repairs.length > 0).length;
const share = ((100 * read.length) / premises.length).toFixed(2);
console.log(`\nPremises: ${read.length} of ${premises.length} parse (${share}%), ${repaired} of them with a repair.`);
console.log(`Problems: ${problems.length - (counts.get("unparsed_formula") ?? 0)} of ${problems.length} parse.`);
console.log([...counts].map(([result, count]) => `${result} ${count}`).join(", "));
