import { sumBy } from "es-toolkit/math";

export interface TokenCounts {
  /** Includes those that were read from the provider's cache, or written to it. */
  prompt_tokens: number;
  cached_tokens: number;
  /** Includes the reasoning ones. */
  completion_tokens: number;
}

/** All that one call's price depends on. */
export interface Usage extends TokenCounts {
  cache_write_tokens?: number;
  /** Those of the written ones that are kept for an hour, at a higher price. */
  cache_write_1h_tokens?: number;
  /** The tier that the provider says it served, such as "flex", or "batch". It may not be the one asked for. */
  tier?: string;
  /** The server reported no count, so these are guesses, and the call is charged the most that it could cost. */
  estimated?: true;
}

/** A model's answer, stored before anything uses it. */
export interface StoredCall {
  key: string;
  agent: string;
  model: string;
  item: string;
  text: string;
  finish: "stop" | "length" | "refusal" | "overflow";
  usage: Usage;
  /** The cap that it was sent with. The first release didn't store it. */
  max_tokens?: number;
  /** Null when the model's price isn't known. */
  cost_usd: number | null;
  /** The messages as JSON. Empty unless the user asked to keep them. */
  prompt: string;
}

/** What a task's result depends on, by name: "tutor prompt" to its hash, and so on. */
export type Fingerprint = Record<string, string>;

export interface StoredOutcome {
  kind: string;
  id: string;
  fingerprint: Fingerprint;
  /** What the release contributed: versions and shipped prompts. The first release stored none. */
  rules?: Fingerprint;
  /** The task's `Outcome`, as JSON. */
  outcome: unknown;
}

export interface AgentSpend extends TokenCounts {
  agent: string;
  model: string;
  calls: number;
  cost_usd: number | null;
}

/**
 * All that a run keeps. Workers share no disk, so every method is asynchronous, takes and gives JSON, and can be
 * repeated safely. A failure is a StoreError.
 */
export interface Store {
  getCall(key: string): Promise<StoredCall | null>;
  /**
   * Durably sets `usd` aside under `id`, unless all that is spent and set aside would then pass `budget`.
   * A reservation that a killed process left behind counts as spent.
   */
  reserve(id: string, usd: number, budget: number | null): Promise<boolean>;
  /** Ends a reservation whose call brought no answer, charging what it may have cost. */
  release(id: string, usd: number): Promise<void>;
  /**
   * Stores an answer and replaces its reservation by its cost, at once. The first answer to a key stands.
   * With no reservation it is a copy from another folder, and costs this one nothing.
   */
  putCall(call: StoredCall, reservation: string | null): Promise<StoredCall>;
  /** What counts against the current budget. */
  ledger(): Promise<{ spent_usd: number; reserved_usd: number }>;
  /** Starts a new budget: earlier spending no longer counts against it. */
  resetLedger(): Promise<void>;
  /** Every call that this folder has paid for. */
  spendByAgent(): Promise<AgentSpend[]>;

  getExecution(key: string): Promise<unknown | null>;
  /** The first result stands, and is returned. */
  putExecution(key: string, result: unknown): Promise<unknown>;

  getOutcome(kind: string, id: string): Promise<StoredOutcome | null>;
  putOutcome(outcome: StoredOutcome): Promise<void>;

  /** Other JSON documents: inputs as read, the saved splits, the pinned runtime. */
  get(space: string, id: string): Promise<unknown | null>;
  put(space: string, id: string, value: unknown): Promise<void>;

  /** What is written outlives a kill at once, and a power cut after this. */
  flush(): Promise<void>;
  close(): Promise<void>;
}

/** The part of a store that calls and executions use, and so all that a worker needs. */
export type WorkStore = Pick<
  Store,
  "getCall" | "reserve" | "release" | "putCall" | "ledger" | "getExecution" | "putExecution" | "get" | "put"
>;

/** Null when a model's price isn't known. */
export function totalCost(spend: readonly AgentSpend[]): number | null {
  return spend.some(({ cost_usd }) => cost_usd === null) ? null : sumBy(spend, ({ cost_usd }) => cost_usd ?? 0);
}

/** The share of all input tokens that the providers say they read from their caches. Null before any call. */
export function cachedShare(spend: readonly TokenCounts[]): number | null {
  const input = sumBy(spend, ({ prompt_tokens }) => prompt_tokens);
  return input === 0 ? null : sumBy(spend, ({ cached_tokens }) => cached_tokens) / input;
}
