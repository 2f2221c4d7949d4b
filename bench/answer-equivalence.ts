/**
 * Whether every gold answer equals itself, and no nonzero number among them equals ten times itself or "0".
 * Usage: npx tsx bench/answer-equivalence.ts PROBLEMS...
 */
import { readProblems } from "../src/inputs/problems.ts";
import { parseAnswer } from "../src/reasoning/answers/answer.ts";
import { sameAnswer } from "../src/reasoning/answers/equivalence.ts";

const paths = process.argv.slice(2);
if (paths.length === 0) throw new Error("Give the paths of EXACT's files, or of SciBench.");
const { problems, rejected } = await readProblems(paths);
for (const { reason } of rejected) console.log(`unreadable: ${reason}`);

const counts = { answers: problems.length, numeric: 0, "words with a digit": 0, "nonzero numbers": 0, faults: 0 };
function fault(message: string): void {
  counts.faults++;
  console.log(message);
}

for (const gold of problems) {
  const shown = `${gold.id}: ${gold.answer} ${gold.unit}`;
  if (!sameAnswer(gold, { ...gold })) fault(`differs from itself: ${shown}`);
  const parsed = parseAnswer(gold);
  if (parsed.kind === "words") {
    // A number that was read as words would pass the checks below without having been put to them.
    if (/\d/.test(gold.answer)) {
      counts["words with a digit"]++;
      console.log(`read as words: ${shown}`);
    }
    continue;
  }
  counts.numeric++;
  const scaled = (place: number, factor: number): string =>
    parsed.values
      .map(({ written, unitText }, at) => `${at === place ? written * factor : written} ${unitText}`)
      .join("; ");
  for (const [place, { written }] of parsed.values.entries()) {
    if (!sameAnswer(gold, { answer: scaled(place, 1), unit: "" })) fault(`differs from its own value: ${shown}`);
    if (written === 0) continue;
    counts["nonzero numbers"]++;
    for (const answer of [scaled(place, 10), scaled(place, 0), "0"]) {
      if (sameAnswer(gold, { answer, unit: "" })) fault(`equals ${answer}: ${shown}`);
    }
  }
}
console.log(
  `\n${Object.entries(counts)
    .map(([name, count]) => `${name} ${count}`)
    .join(", ")}`,
);
process.exitCode = counts.faults > 0 ? 1 : 0;
