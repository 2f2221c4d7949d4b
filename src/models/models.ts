import type { z } from "zod";
import type { Message } from "../core/records.ts";

/** Where a prefix ends that later calls are likely to share: a fixed part of the prompt, or a turn of its history. */
export interface Breakpoint {
  message: number;
  offset: number;
  kind: "prefix" | "turn";
}

export interface ModelRequest<Output> {
  agent: string;
  /** Whose model answers: one of the agents' roles, or a name given to `openModels`. */
  role: string;
  messages: Message[];
  /** In order. They change what is billed, and no answer. */
  breakpoints?: readonly Breakpoint[];
  output: z.ZodType<Output>;
  /** The cap on the answer, unless the role's settings give another. */
  maxTokens: number;
  /** Overrides the role's temperature, for greedy and sampled answers. */
  temperature?: number;
  /** The item, the place in it ("2/5/tutor/1") and the run's seed: they tell equal prompts apart. */
  item: string;
  attempt: string;
  seed: number;
}

/** A failed attempt: the model answered, and was paid, but the answer is of no use. */
export interface FailedAttempt {
  ok: false;
  failure: "truncated" | "refused" | "overflow" | "unparsed";
  /** Fit to show to the model when it tries again. */
  reason: string;
  raw: string;
}

export type Reply<Output> = { ok: true; value: Output } | FailedAttempt;

/** The model behind a role, without its URL or key. */
export interface ModelIdentity {
  /** As records show it: the name, and "@revision" if it has one. */
  label: string;
  /** A hash of all the settings that shape its answers. */
  fingerprint: string;
}

export interface Models {
  /** Null when the role has no model, so that the offline cast plays it. */
  identity(role: string): ModelIdentity | null;
  /** Answers from the store, or asks and stores. Throws ModelError, StoreError or Stopped. */
  complete<Output>(request: ModelRequest<Output>): Promise<Reply<Output>>;
  /** One vector for each text, from the "embedding" role. Stored and budgeted like any call. */
  embed(texts: readonly string[]): Promise<number[][]>;
  /** Calls since this object was made. */
  counts(): { made: number; reused: number };
}
