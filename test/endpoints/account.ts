import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Bill } from "./bill.ts";
import { MINUTE_MS, PromptCache } from "./cache.ts";
import type { PriceTable } from "./prices.ts";

/** What a model is asked, whatever the wire format. A message's blocks are joined. */
export interface Question {
  model: string;
  /** The schema's name. Anthropic's format has none, so there it is empty. */
  name: string;
  schema: object | undefined;
  messages: { role: "system" | "user" | "assistant"; content: string }[];
}

/** "429", "500" and "overloaded" are free. The others strike after the model has answered, and are billed. */
export const FAULTS = ["429", "500", "overloaded", "504", "dropped", "cut-body"] as const;
export type Fault = (typeof FAULTS)[number];

/** The endpoint reads these at each request, so a test may change them while it runs. */
export interface EndpointOptions {
  /** An object is sent as JSON, and a string as it is. Either is cut at the request's cap. */
  answer(question: Question): object | string | Promise<object | string>;
  /** Hidden tokens before each answer. They count against the cap, and are billed as output. */
  thinkingTokens?: number;
  /** 4 unless given. Digits and other alphabets come nearer to 2. */
  bytesPerToken?: number;
  latencyMs?: number;
  /** Added to the provider's own table. */
  models?: PriceTable;
  /** The only key that is accepted. Without it, any is. */
  apiKey?: string;
  /** Once the bill reaches this many dollars, calls get the provider's out-of-money error. */
  spendLimit?: number;
  /** Seeds the faults, and what becomes of a batch's requests. */
  seed?: number;
  /** `everywhere` extends them from model calls to the routes of files and batches. */
  faults?: { rate: number; kinds?: readonly Fault[]; everywhere?: boolean };
  batches?: {
    /** How many times a batch is seen in progress before it ends: 1 unless given. Infinity holds it. */
    polls?: number;
    /** The shares of its requests that expire, and that fail. Both are free. */
    expired?: number;
    failed?: number;
    /** OpenAI's cap on the input tokens of unfinished batches. */
    queuedTokens?: number;
  };
  port?: number;
}

const BATCH_MS = 40 * MINUTE_MS;

/** One customer's standing with a provider: the bill, the cache, and the model that answers. */
export class Account {
  readonly bill = new Bill();
  readonly cache = new PromptCache();
  private serial = 0;

  constructor(
    readonly options: EndpointOptions,
    private readonly table: PriceTable,
  ) {}

  get models(): PriceTable {
    return { ...this.table, ...this.options.models };
  }

  get outOfMoney(): boolean {
    return this.bill.dollars >= (this.options.spendLimit ?? Number.POSITIVE_INFINITY);
  }

  id(prefix: string): string {
    return `${prefix}${String(++this.serial).padStart(8, "0")}`;
  }

  /** A number in [0, 1) that depends on the seed and the labels alone. */
  draw(...labels: unknown[]): number {
    const digest = createHash("sha256").update(JSON.stringify([this.options.seed ?? 0, labels]));
    return digest.digest().readUInt32BE() / 2 ** 32;
  }

  readonly count = (text: string): number => Math.ceil(Buffer.byteLength(text) / (this.options.bytesPerToken ?? 4));

  /** The model thinks first, so a small cap leaves no text at all. */
  async write(question: Question, cap: number, { thinks = true, waits = true } = {}) {
    const { answer, latencyMs = 0, thinkingTokens = 0 } = this.options;
    const [written] = await Promise.all([answer(question), waits && latencyMs > 0 && sleep(latencyMs)]);
    const whole = typeof written === "string" ? written : JSON.stringify(written);
    const thinking = Math.min(cap, thinks ? thinkingTokens : 0);
    const needed = this.count(whole);
    const given = Math.min(needed, cap - thinking);
    const cut = given < needed;
    const text = cut ? whole.slice(0, Math.floor((whole.length * given) / needed)) : whole;
    return { text, cut, thinking, output: thinking + given };
  }

  /**
   * What becomes of each of a batch's requests, in an order that isn't theirs. A batch takes 40 minutes, so it finds
   * only what was cached for an hour.
   */
  schedule<Request>(batchId: string, requests: Request[]) {
    const { expired = 0, failed = 0 } = this.options.batches ?? {};
    this.cache.advance(BATCH_MS);
    return requests
      .map((request, index) => {
        const draw = this.draw(batchId, index, "fate");
        const fate = draw < expired ? "expired" : draw < expired + failed ? "failed" : "run";
        return { request, fate, place: this.draw(batchId, index, "place") };
      })
      .sort((one, other) => one.place - other.place);
  }
}
