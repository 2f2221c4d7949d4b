// Runs of `generate` against an endpoint, for the tests here and for bench/budget-soak.ts.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { packagePath } from "../../src/core/package.ts";
import { generate, type Report } from "../../src/index.ts";
import {
  type Endpoint,
  type EndpointOptions,
  startAnthropic,
  startAzure,
  startGemini,
  startOpenAi,
  startOpenRouter,
  startVllm,
  startWithoutUsage,
} from "../endpoints/index.ts";
import { answerQuestion } from "../stand-in/questions.ts";

export interface Service {
  start(options: EndpointOptions): Promise<Endpoint>;
  /** The config's `model`, without its URL. A loopback address doesn't say whose API it is, or whose prices hold. */
  model: { name: string; [key: string]: unknown };
  batch?: boolean;
}

const GPT = { name: "gpt-6.1-sol", provider: "openai" };
const CLAUDE = { name: "claude-sonnet-5-5", provider: "anthropic" };

export const SERVICES = {
  OpenAI: { start: startOpenAi, model: GPT },
  "OpenAI's flex tier": { start: startOpenAi, model: { ...GPT, service_tier: "flex" } },
  "OpenAI's batches": { start: startOpenAi, model: GPT, batch: true },
  "an earlier OpenAI model": { start: startOpenAi, model: { ...GPT, name: "gpt-5.4-mini" } },
  Anthropic: { start: startAnthropic, model: CLAUDE },
  "Anthropic's batches": { start: startAnthropic, model: CLAUDE, batch: true },
  Azure: { start: startAzure, model: { ...GPT, headers: { "api-key": "test" } } },
  OpenRouter: {
    start: startOpenRouter,
    model: { name: "anthropic/claude-sonnet-5.5", price: { input: 2, output: 10 } },
  },
  Gemini: { start: startGemini, model: { name: "gemini-3.5-flash" } },
  "a gateway that reports no usage": { start: startWithoutUsage, model: { name: "gpt-6.1-sol" } },
} satisfies Record<string, Service>;

export const DIALOGUES = 2;
process.env.TUTORFORGE_TEST_KEY = "not-a-real-key";

const caseOf = (number: number) => ({
  id: `triple-${number}`,
  problem: `Return three times the number, plus ${number}.`,
  buggy_code: `def triple(x):\n    return 3 * (x + ${number})\n`,
  correct_code: `def triple(x):\n    return 3 * x + ${number}\n`,
  tests: [{ call: "triple(10)", expected: String(30 + number) }],
});

export interface Job {
  cases: string;
  out: string;
  config: object;
  batch?: boolean;
}

function jobIn(root: string, model: object): Job {
  const folder = mkdtempSync(join(root, "job-"));
  const cases = Array.from({ length: DIALOGUES }, (_, index) => JSON.stringify(caseOf(index + 1)));
  writeFileSync(join(folder, "cases.jsonl"), cases.join("\n"));
  const tutoring = { variants: { quick: { correct: 0.7, question: 0.3 } } };
  const config = {
    model: { ...model, api_key_env: "TUTORFORGE_TEST_KEY" },
    tutoring,
    sandbox: { backend: "embedded" },
  };
  return { cases: join(folder, "cases.jsonl"), out: join(folder, "run"), config };
}

export const run = ({ cases, out, config, batch }: Job, budget?: number) =>
  generate({ inputs: [cases], out, config, budget, ...(batch && { batch }) });

/** The same run through the command, in a process that can be killed. Then it gives no report. */
export function startRun({ cases, out, config, batch }: Job, budget: number) {
  writeFileSync(`${out}.yaml`, JSON.stringify(config));
  const flags = [
    "--out",
    out,
    "--config",
    `${out}.yaml`,
    `--budget=${budget}`,
    "--json",
    ...(batch ? ["--batch"] : []),
  ];
  const child = spawn(process.execPath, [packagePath("dist/src/cli/main.js"), "generate", cases, ...flags]);
  const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]).then(
    ([[, signal], stdout, stderr]): Report | null => {
      if (!signal && !stdout.includes('"complete"')) throw new Error(`generate gave no report: ${stdout}${stderr}`);
      return signal ? null : JSON.parse(stdout);
    },
  );
  return { kill: () => child.kill("SIGKILL"), ended };
}

/**
 * Makes the dialogues once with a free model, and returns a way to begin jobs from copies of that folder. Those have
 * spent nothing and must make every call again, but need no sandbox to start.
 */
export async function prepareJobs(root: string) {
  const free = await startVllm({ answer: answerQuestion }, { context: 131_072 });
  const first = jobIn(root, { name: "Qwen/Qwen3-8B", base_url: free.url });
  await run(first).finally(free.close);
  return ({ model, batch }: Service, { url }: Endpoint, more = {}): Job => {
    const job = jobIn(root, { ...model, base_url: url, ...more });
    cpSync(first.out, job.out, { recursive: true });
    return { ...job, batch };
  };
}

export type NewJob = Awaited<ReturnType<typeof prepareJobs>>;
