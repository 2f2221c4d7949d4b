import { createHash } from "node:crypto";

export const MINUTE_MS = 60_000;

/** One content block. `opens` is the role of the message that it begins. */
export interface Block {
  text: string;
  opens?: string;
  /** A breakpoint after this block, and how long it lives. */
  ttlMs?: number;
}

export interface Prefix {
  key: string;
  tokens: number;
  ttlMs?: number;
}

const TOKENS_PER_MESSAGE = 4;

/** The prefix that ends at each block. The schema stands before the first, so two schemas share no cache. */
export function prefixesOf(scope: string, schema: unknown, blocks: Block[], count: (text: string) => number): Prefix[] {
  const schemaText = schema ? JSON.stringify(schema) : "";
  const hash = createHash("sha1").update(`${scope}\0${schemaText}`);
  let tokens = count(schemaText);
  return blocks.map(({ text, opens, ttlMs }) => {
    hash.update(`\0${opens ?? ""}\0${text}`);
    tokens += count(text) + (opens ? TOKENS_PER_MESSAGE : 0);
    return { key: hash.copy().digest("base64"), tokens, ttlMs };
  });
}

/** The prefixes of a model that caches by itself: one every 128 tokens, wherever the blocks end. */
export function steppedPrefixes(scope: string, schema: unknown, blocks: Block[], tokens: number): Prefix[] {
  const text =
    JSON.stringify(schema ?? "") + blocks.map(({ opens, text }) => (opens ? `\0${opens}` : "") + text).join("");
  const hash = createHash("sha1").update(scope);
  const prefixes: Prefix[] = [];
  for (let end = 512; end <= text.length; end += 512) {
    hash.update(text.slice(end - 512, end));
    prefixes.push({ key: hash.copy().digest("base64"), tokens: Math.min(tokens, end / 4), ttlMs: 5 * MINUTE_MS });
  }
  return prefixes;
}

export class PromptCache {
  private readonly entries = new Map<string, { ttlMs: number; usedAt: number }>();
  private now = 0;

  /** Time passes only when a test says so, which keeps a bill the same on a slow machine. */
  advance(ms: number): void {
    this.now += ms;
  }

  /** The tokens of the longest of these that is held. A hit renews it. */
  read(prefixes: Prefix[]): number {
    for (const { key, tokens } of prefixes.toReversed()) {
      const entry = this.entries.get(key);
      if (!entry || this.now - entry.usedAt >= entry.ttlMs) continue;
      entry.usedAt = this.now;
      return tokens;
    }
    return 0;
  }

  /** Called once the answer is written: requests that overlap each pay for their own write. */
  write(prefixes: Prefix[]): void {
    for (const { key, ttlMs = 0 } of prefixes) this.entries.set(key, { ttlMs, usedAt: this.now });
  }
}
