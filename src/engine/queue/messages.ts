import { messageOf, OutsideError, Stopped, UserError } from "../../core/errors.ts";
import { VERSION } from "../../core/package.ts";
import type { RateLimiter } from "../../models/rate-limits.ts";
import type { WorkStore } from "../../store/store.ts";
import type { CheckInfo } from "../checks.ts";
import type { Templates } from "../prompts.ts";
import type { RunSettings } from "../settings.ts";
import type { Outcome } from "../task.ts";

/**
 * BullMQ carries only tickets. A worker that draws one claims the job from the run's coordinator, and reaches the
 * run's store and rate limits through it, over Redis's channels. So run.db stays the one place that holds anything,
 * and Redis may lose all that it has. That is why a claimed job is held by our heartbeats, and not by BullMQ's lock,
 * which only brings back a ticket whose worker died before claiming it.
 */

export const QUEUE_NAME = "tutorforge";
/** The number is raised when these messages change. */
export const BUILD = `${VERSION} (protocol 2)`;
export const HEARTBEAT_MS = 1000;

export const runChannel = (run: string): string => `tutorforge:run:${run}`;
export const workerChannel = (worker: string): string => `tutorforge:worker:${worker}`;

export interface Ticket {
  run: string;
  /** The hash of the run's config. */
  configHash: string;
  job: string;
}

/** What a worker needs to do a run's jobs as the coordinator would. It names where keys are, and holds none. */
export interface RunConfig {
  settings: Omit<RunSettings, "concurrency" | "prompts" | "plugins">;
  /** A worker must have each of them itself, since no code travels. */
  checks: CheckInfo[];
  templates: Templates;
  /** The coordinator's OPENAI_BASE_URL, for a worker that has none. */
  defaultUrl: string | null;
}

export interface Assignment {
  kind: string;
  id: string;
  input: object;
}

export type RpcError =
  { type: "stopped"; why: Stopped["why"]; message: string } | { type: "user" | "outside" | "fatal"; message: string };

/** `unfit`: the worker can do none of this run's jobs, and is leaving. */
export type Delivery =
  { outcome: Outcome<unknown> } | { failure: RpcError } | { handedBack: true; unfit: string | null };

/** All that a worker can ask of a coordinator. Every request can be repeated safely. */
export interface CoordinatorApi extends WorkStore, RateLimiter {
  runConfig(): Promise<RunConfig>;
  /** Null when the job isn't wanted, or another worker has it. */
  claim(job: string): Promise<Assignment | null>;
  deliver(job: string, delivery: Delivery): Promise<void>;
  /** Says which jobs the worker holds. */
  heartbeat(jobs: string[]): Promise<void>;
  leave(): Promise<void>;
}

export interface RpcRequest {
  number: number;
  method: keyof CoordinatorApi;
  args: unknown[];
}

export interface Envelope {
  worker: string;
  build: string;
  configHash: string;
  requests: RpcRequest[];
}

export type RpcResponse = { number: number } & ({ value: unknown } | { failure: RpcError });

export function rpcErrorOf(error: unknown): RpcError {
  const message = messageOf(error);
  if (error instanceof Stopped) return { type: "stopped", why: error.why, message };
  if (error instanceof UserError) return { type: "user", message };
  return { type: error instanceof OutsideError && error.fatal ? "fatal" : "outside", message };
}

export function errorOf(failure: RpcError): Error {
  if (failure.type === "stopped") return new Stopped(failure.why, failure.message);
  if (failure.type === "user") return new UserError(failure.message);
  return new OutsideError(failure.message, { fatal: failure.type === "fatal" });
}

/** Null for anything else that was published on the channel. */
export function parseMessage<Message>(text: string): Message | null {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}
