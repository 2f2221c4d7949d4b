// How close a first dry run comes to the bill, on an endpoint that bills as OpenAI documents.
// Usage: npx tsx bench/dry-run.ts INPUT [--limit N] [--thinking TOKENS] [--budget USD] [--batch]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { generate } from "../src/index.ts";
import { startOpenAi } from "../test/endpoints/index.ts";
import { answerQuestion } from "../test/stand-in/questions.ts";

const number = { type: "string" } as const;
const { values, positionals: inputs } = parseArgs({
  allowPositionals: true,
  options: { limit: number, thinking: number, budget: number, batch: { type: "boolean" } },
});
const thinkingTokens = Number(values.thinking ?? 0);
const endpoint = await startOpenAi({ answer: answerQuestion, thinkingTokens, batches: { polls: 0 } });
const out = mkdtempSync(join(tmpdir(), "tutorforge-dry-run-"));
process.env.BENCH_KEY = "made-up";
const model = { name: "gpt-6.1-sol", provider: "openai", base_url: endpoint.url, api_key_env: "BENCH_KEY" } as const;
const options = {
  ...{ inputs, out, config: { model }, sandbox: "embedded" as const, batch: values.batch ?? false },
  ...(values.limit && { limit: Number(values.limit) }),
  ...(values.budget && { budget: Number(values.budget) }),
};
try {
  const { forecast } = await generate({ ...options, dryRun: true });
  const { accepted, stopped, cost_usd, cached_share, spend } = await generate(options);
  const waves = endpoint.requests.filter(({ method, path }) => method === "POST" && path.endsWith("/batches")).length;
  console.table(forecast.agents);
  console.table(spend);
  console.log({ foreseen: { cost_usd: forecast.cost_usd, range_usd: forecast.range_usd, waves: forecast.waves } });
  console.log({ accepted, stopped, cost_usd, billed_usd: endpoint.bill.dollars, cached_share, waves });
} finally {
  await endpoint.close();
  rmSync(out, { recursive: true });
}
