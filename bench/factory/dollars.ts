// Dollars for an accepted dialogue, read from the bills of endpoints that charge as the providers document.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { percent } from "../../src/cli/layout.ts";
import { packagePath } from "../../src/core/package.ts";
import { type Endpoint, type EndpointOptions, startAnthropic, startOpenAi } from "../../test/endpoints/index.ts";
import { answerQuestion } from "../../test/stand-in/questions.ts";
import type { Figure } from "./figure.ts";
import { FIRST_RELEASE, firstRelease, type Version } from "./release.ts";
import { CLI, freshPath } from "./rig.ts";

const PAPERS_DIALOGUES = 1260;
const THINKING_TOKENS = 600;
/** Long enough for calls to overlap, so that those which start together each pay for their cache write. */
const LATENCY_MS = 50;

interface Setup {
  name: string;
  start(options: EndpointOptions): Promise<Endpoint>;
  flags: string[];
  /** Its input may cost at most one part in this many of the first release's. */
  target?: number;
}

const GPT = ["--model", "gpt-6.1-sol"];
const CLAUDE = ["--model", "claude-sonnet-5-5"];

const PROVIDERS: { before: Setup; now: Setup[] }[] = [
  {
    before: { name: "gpt-6.1-sol", start: startOpenAi, flags: GPT },
    now: [
      { name: "gpt-6.1-sol", start: startOpenAi, flags: [...GPT, "--provider", "openai"], target: 3 },
      {
        name: "gpt-6.1-sol with flex",
        start: startOpenAi,
        flags: [...GPT, "--provider", "openai", "--service-tier", "flex"],
        target: 6,
      },
    ],
  },
  {
    // The first release reaches Claude only through Anthropic's compatible layer, which caches nothing.
    before: {
      name: "claude-sonnet-5-5",
      start: (options) => startOpenAi({ ...options, models: { "claude-sonnet-5-5": { input: 2, output: 10 } } }),
      flags: CLAUDE,
    },
    now: [{ name: "claude-sonnet-5-5", start: startAnthropic, flags: [...CLAUDE, "--provider", "anthropic"] }],
  },
];

/** One run with thinking gives both totals, since the bill says which of its output was thinking. */
async function measure({ cli, answer }: Version, setup: Setup) {
  const { url, bill, close } = await setup.start({ answer, thinkingTokens: THINKING_TOKENS, latencyMs: LATENCY_MS });
  const command = [cli, "generate", packagePath("datasets", "starter", "cases.jsonl"), "--out", freshPath("run")];
  const flags = ["--base-url", url, "--sandbox", "embedded", "--json", ...setup.flags];
  const env = { ...process.env, OPENAI_API_KEY: "test", ANTHROPIC_API_KEY: "test" };
  const { stdout } = await promisify(execFile)(process.execPath, [...command, ...flags], { env }).finally(close);
  const { accepted } = JSON.parse(stdout);
  const thinking = (bill.total("outputDollars") * bill.total("thinking")) / bill.total("output");
  const input = bill.total("inputDollars") / accepted;
  const totals = [bill.dollars - thinking, bill.dollars].map((dollars) => dollars / accepted);
  const measured = [
    `${accepted} accepted, each with ${(bill.charges.length / accepted).toFixed(1)} calls`,
    `${Math.round(bill.inputTokens / accepted)} tokens in, ${percent(bill.total("cacheRead") / bill.inputTokens)} cached`,
    `input $${input.toFixed(4)}`,
    `in all ${totals.map((total) => `$${total.toFixed(4)}`).join(", or with thinking ")}`,
    `the paper's corpus ${totals.map((total) => `$${Math.round(total * PAPERS_DIALOGUES)}`).join(" or ")}`,
  ];
  return { setup, input, measured: measured.join("; ") };
}

/** Each ratio is of the input's cost to the first release's. Nothing is timed, so the runs go side by side. */
export async function dollarsPerDialogue(builtRelease?: string): Promise<Figure[]> {
  const [release, current] = [await firstRelease(builtRelease), { cli: CLI, answer: answerQuestion }];

  async function compare({ before, now }: (typeof PROVIDERS)[number]): Promise<Figure[]> {
    const [baseline, ...ours] = await Promise.all([
      measure(release, { ...before, name: `${before.name}, at ${FIRST_RELEASE}` }),
      ...now.map((setup) => measure(current, setup)),
    ]);
    return [baseline, ...ours].map(({ setup: { name, target }, input, measured }) => ({
      name: `a dialogue on ${name}`,
      measured,
      ratio: input / baseline.input,
      target: target ? `at most 1/${target}` : "",
      met: target ? input <= baseline.input / target : null,
    }));
  }

  return (await Promise.all(PROVIDERS.map(compare))).flat();
}
