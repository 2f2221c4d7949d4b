/**
 * Whether honest working outscores bad working by 0.15, and padding never outscores it. Lists the misses.
 * Usage: npx tsx bench/working-reward.ts [FILE] [--preset paper]
 *
 * A row of FILE is a problem with an `id`, and three more fields. `honest` is a trace. `bad` and `padded` map names to
 * traces. Every reply gives gold's answer, and the row's `gold_premises`, so only the working differs.
 */
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { score } from "../src/commands/score/score.ts";

const MARGIN = 0.15;

interface Workings {
  id: string;
  answer: string;
  unit?: string;
  gold_premises?: number[];
  honest: string[];
  bad?: Record<string, string[]>;
  padded?: Record<string, string[]>;
}

function jsonLines<Row>(path: string): Row[] {
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

const { values, positionals } = parseArgs({ options: { preset: { type: "string" } }, allowPositionals: true });
const [path = join(import.meta.dirname, "working-reward.jsonl")] = positionals;
const rows = jsonLines<Workings>(path);
const folder = mkdtempSync(join(tmpdir(), "working-reward-"));
const [replies, out] = [join(folder, "replies.jsonl"), join(folder, "scores.jsonl")];
const lines = rows.flatMap(({ id, answer, unit = "", gold_premises: premises = [], honest, bad, padded }) =>
  Object.entries({ ...bad, ...padded, honest }).map(([name, trace]) => {
    const reply = JSON.stringify({ answer, unit, premises, explanation: "See the working.", trace });
    return JSON.stringify({ id: `${id} ${name}`, item: id, reply });
  }),
);
writeFileSync(replies, lines.join("\n"));
const { unscored } = await score({
  inputs: [path],
  replies,
  out,
  preset: values.preset === "paper" ? "paper" : undefined,
});
const rewards = new Map(jsonLines<{ id: string; reward: number }>(out).map(({ id, reward }) => [id, reward]));
rmSync(folder, { recursive: true });
for (const reason of unscored) console.log(reason);

const leads = rows.flatMap(({ id, bad = {}, padded = {} }) =>
  Object.keys({ ...bad, ...padded }).map((name) => {
    const lead = (rewards.get(`${id} honest`) ?? Number.NaN) - (rewards.get(`${id} ${name}`) ?? Number.NaN);
    const isMet = lead >= (name in bad ? MARGIN : 0) - 1e-9;
    if (!isMet) console.log(`miss: ${id}: honest leads ${name} by ${lead.toFixed(3)}`);
    return { id, name, lead, isMet };
  }),
);
for (const name of new Set(leads.map((one) => one.name))) {
  const least = Math.min(...leads.filter((one) => one.name === name).map(({ lead }) => lead));
  console.log(`Least lead over ${name}: ${least.toFixed(3)}`);
}
const missed = new Set(leads.filter(({ isMet }) => !isMet).map(({ id }) => id));
console.log(`Met on ${rows.length - missed.size} of ${rows.length} problems.`);
process.exitCode = missed.size > 0 ? 1 : 0;
