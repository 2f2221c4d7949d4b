import type { Log, Progress } from "../core/log.ts";
import type { ConfigInput } from "./config.ts";

/** What every command that asks models or runs code takes. Each of them overrides the config. */
export interface RunOptions {
  /** The path of a YAML config, or its content. */
  config?: string | ConfigInput;
  /** The model of every role that has none of its own. Without one, the offline cast runs. */
  model?: string;
  baseUrl?: string;
  /** The API to speak. By default it follows the host. */
  provider?: "openai" | "anthropic" | "compatible";
  /** "flex" is OpenAI's slower tier, at half price. */
  serviceTier?: "default" | "flex";
  /** A fixed cap on each answer, thinking included. */
  maxTokens?: number;
  reasoningEffort?: string;
  /** "paper" runs the published methods, without our checks. */
  preset?: "paper";
  /** The language of plans and dialogues: a name, or a tag such as "es". */
  language?: string;
  seed?: number;
  limit?: number;
  concurrency?: number;
  sandbox?: "auto" | "docker" | "embedded";
  /** To install for Docker: names such as "pandas==2.2.3", wheels, or a requirements.txt. */
  packages?: string[];
  /** A folder of templates that replace the shipped ones. */
  prompts?: string;
  /** A hard cap on spending, in US dollars. */
  budget?: number;
  /** Sends the calls in waves of batches, at half price. OpenAI and Anthropic only. */
  batch?: boolean;
  /** The price of `model`, in US dollars for a million tokens. */
  price?: { input: number; output: number; cached_input?: number };
  /** Earlier spending no longer counts against the budget. Repeated before the work is finished, it does nothing. */
  newBudget?: boolean;
  /** Makes again what an earlier release accepted or rejected, where its rules have changed since. */
  upgrade?: boolean;
  /** The encoding of input files that are neither UTF-8 nor marked, such as "gbk" or "windows-1251". */
  encoding?: string;
  /** Writes even where that would replace something that this command didn't write, or a paid corpus. */
  force?: boolean;
  /** Takes logs. A pino logger fits. */
  log?: Log;
  /** Stops the job cleanly. Running it again continues it. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}
