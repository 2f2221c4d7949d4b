/** Dollars per million tokens. A cache write without a price of its own costs what input does. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
  /** Anthropic's writes with `ttl: "1h"`. */
  cacheWriteHour?: number;
}

export interface HostedModel extends Price {
  /** The shortest prefix that is cached, in tokens. */
  minimumPrefix?: number;
  /** OpenAI from gpt-5.6: a prefix is matched only at a breakpoint. */
  breakpoints?: boolean;
  /** It refuses `temperature` and `max_tokens`, and takes these values of `reasoning_effort`. */
  efforts?: readonly string[];
  maxOutput?: number;
}

export type PriceTable = Record<string, HostedModel>;

const EFFORTS = ["none", "low", "medium", "high", "xhigh"];
const RECENT = { breakpoints: true, efforts: EFFORTS, maxOutput: 128_000 };

// List prices of December 2026, for prompts below the long-context tiers.
export const OPENAI_MODELS: PriceTable = {
  "gpt-6.1-sol": { input: 2, cacheWrite: 2.5, cacheRead: 0.1, output: 10, ...RECENT },
  "gpt-6-luna": { input: 0.1, cacheWrite: 0.125, cacheRead: 0.01, output: 0.5, ...RECENT },
  "gpt-5.6-terra": { input: 2, cacheWrite: 2.5, cacheRead: 0.2, output: 12, ...RECENT },
  "gpt-5.4-mini": { input: 0.75, cacheRead: 0.075, output: 4.5, efforts: EFFORTS, maxOutput: 128_000 },
  "gpt-4.1": { input: 2, cacheRead: 0.5, output: 8, maxOutput: 32_768 },
  "text-embedding-3-small": { input: 0.02, output: 0 },
};

const claude = (input: number, cacheRead: number, minimumPrefix: number, maxOutput: number) => ({
  input,
  cacheRead,
  cacheWrite: 1.25 * input,
  cacheWriteHour: 2 * input,
  output: 5 * input,
  minimumPrefix,
  maxOutput,
});

export const ANTHROPIC_MODELS: PriceTable = {
  "claude-opus-5-5": { ...claude(4, 0.2, 512, 128_000), efforts: ["low", "medium", "high", "xhigh", "max"] },
  "claude-sonnet-5-5": { ...claude(2, 0.1, 512, 128_000), efforts: ["low", "medium", "high", "xhigh", "max"] },
  "claude-haiku-4-5": claude(1, 0.1, 4096, 64_000),
};

export const OPENROUTER_MODELS: PriceTable = {
  "anthropic/claude-sonnet-5.5": { input: 2, cacheWrite: 2.5, cacheRead: 0.1, output: 10 },
};

export const GEMINI_MODELS: PriceTable = {
  "gemini-3.5-flash": { input: 1.5, cacheRead: 0.15, output: 9, minimumPrefix: 4096 },
};

export const FREE: Price = { input: 0, output: 0 };
