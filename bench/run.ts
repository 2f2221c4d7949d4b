// npm run bench -- [--json] [--only PART,PART] [--release DIR]. docs/measurements.md has the method.
import { parseArgs } from "node:util";
import { costOfARun } from "./factory/cost.ts";
import { dollarsPerDialogue } from "./factory/dollars.ts";
import type { Figure } from "./factory/figure.ts";
import { tenTimesTheSize } from "./factory/scale.ts";
import { startUp } from "./factory/start-up.ts";
import { submissionsPerSecond } from "./factory/submissions.ts";
import { callsPerSecond, workerScaling } from "./factory/throughput.ts";

const text = { type: "string" } as const;
const { values } = parseArgs({ options: { json: { type: "boolean" }, only: text, release: text } });

const PARTS: Record<string, () => Promise<Figure[]>> = {
  help: startUp,
  submissions: submissionsPerSecond,
  throughput: callsPerSecond,
  workers: workerScaling,
  cost: costOfARun,
  dollars: () => dollarsPerDialogue(values.release),
  scale: tenTimesTheSize,
};

const figures: Figure[] = [];
for (const name of values.only?.split(",") ?? Object.keys(PARTS)) {
  const measure = PARTS[name];
  if (!measure) throw new Error(`--only takes ${Object.keys(PARTS).join(", ")}.`);
  console.error(`Measuring ${name}...`);
  const measured = await measure();
  for (const figure of measured) console.error(`  ${figure.name}: ${figure.measured}`);
  figures.push(...measured);
}
if (values.json) console.log(JSON.stringify({ figures }, null, 2));
else console.table(figures.map((figure) => ({ ...figure, ratio: figure.ratio && Number(figure.ratio.toFixed(3)) })));
