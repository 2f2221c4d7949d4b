// Dollars for an accepted dialogue, read from the bills of endpoints that charge as the providers document.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { packagePath } from "../../src/core/package.ts";
import { type Endpoint, type EndpointOptions, startAnthropic, startOpenAi } from "../../test/endpoints/index.ts";
import { answerQuestion } from "../../test/stand-in/questions.ts";
import type { Figure } from "./figure.ts";
import { FIRST_RELEASE, firstRelease } from "./release.ts";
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

async function billed({ cli, answer }: Awaited<ReturnType<typeof firstRelease>>, setup: Setup, thinkingTokens: number) {
  const { url, bill, close } = await setup.start({ answer, thinkingTokens, latencyMs: LATENCY_MS });
  const cases = packagePath("datasets", "starter", "cases.jsonl");
  const flags = ["--out", freshPath("run"), "--base-url", url, "--sandbox", "embedded", "--json", ...setup.flags];
  const env = { ...process.env, OPENAI_API_KEY: "test", ANTHROPIC_API_KEY: "test" };
  const { stdout } = await promisify(execFile)(process.execPath, [cli, "generate", cases, ...flags], { env }).finally(
    close,
  );
  const { accepted } = JSON.parse(stdout);
  return {
    accepted,
    calls: bill.charges.length / accepted,
    tokens: bill.inputTokens / accepted,
    cachedShare: bill.total("cacheRead") / bill.inputTokens,
    input: bill.total("inputDollars") / accepted,
    total: bill.dollars / accepted,
  };
}

async function measure(...version: [Parameters<typeof billed>[0], Setup]) {
  const [plain, thinking] = [await billed(...version, 0), await billed(...version, THINKING_TOKENS)];
  const corpus = ({ total }: typeof plain) => `$${(total * PAPERS_DIALOGUES).toFixed(0)}`;
  const words = [
    `input $${plain.input.toFixed(4)} (${plain.calls.toFixed(1)} calls, ${plain.tokens.toFixed(0)} tokens, ${(100 * plain.cachedShare).toFixed(1)}% cached)`,
    `in all $${plain.total.toFixed(4)}, or $${thinking.total.toFixed(4)} with thinking`,
    `the paper's corpus ${corpus(plain)} or ${corpus(thinking)}`,
    `${plain.accepted} and ${thinking.accepted} accepted`,
  ];
  return { input: plain.input, measured: words.join("; ") };
}

/** Each ratio is of the input's cost to the first release's. */
export async function dollarsPerDialogue(builtRelease?: string): Promise<Figure[]> {
  const release = await firstRelease(builtRelease);
  const figures: Figure[] = [];
  for (const { before, now } of PROVIDERS) {
    const baseline = await measure(release, before);
    const name = `a dialogue on ${before.name}, at ${FIRST_RELEASE}`;
    figures.push({ name, measured: baseline.measured, ratio: 1, target: "", met: null });
    for (const setup of now) {
      const { input, measured } = await measure({ cli: CLI, answer: answerQuestion }, setup);
      const [ratio, { target }] = [input / baseline.input, setup];
      const verdict = target ? { target: `at most 1/${target}`, met: ratio <= 1 / target } : { target: "", met: null };
      figures.push({ name: `a dialogue on ${setup.name}`, measured, ratio, ...verdict });
    }
  }
  return figures;
}
