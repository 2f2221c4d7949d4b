import { ModelError, messageOf, TutorforgeError } from "../../core/errors.ts";
import type { Log } from "../../core/log.ts";
import { apiKeyOf, secretsOf } from "../credentials.ts";
import type { Interruption } from "../interruption.ts";
import { giveUp } from "../retry.ts";
import type { RoleModel } from "../roles.ts";
import { quotable, type TransportError, transportErrorOf } from "../transport-errors.ts";
import { anthropicBatches } from "./anthropic-batches.ts";
import type { BatchApi, BatchRequest, BatchResult, EndedBatch } from "./batch-api.ts";
import type { OpenBatch } from "./journal.ts";
import { openAiBatches } from "./openai-batches.ts";

/** One endpoint's batches, through its faults. What it can't get past is a fatal ModelError. */
export interface BatchClient extends Pick<BatchApi, "limits"> {
  newest(): Promise<string | null>;
  /** Gives the batch's id, or why there is no batch. It never sends again what may have arrived. */
  submit(batch: OpenBatch, requests: BatchRequest[]): Promise<string | TransportError>;
  /** The id of a batch whose submission brought no reply, or null if it never arrived. */
  find(batch: OpenBatch): Promise<string | null>;
  /** Waits for the batch's end, and hands over each result, some perhaps twice. Null when there is no such batch. */
  read(id: string, take: (result: BatchResult) => Promise<void>): Promise<EndedBatch | null>;
}

const TIME_LIMITS_MS = { question: 60_000, transfer: 1_800_000 };
/** About half an hour, for a laptop to find its network again. A server that never answered is more likely misnamed. */
const TRIES = { usual: 50, beforeAnyAnswer: 8 };
const PASSING = ["throttled", "server", "lost"];

/** Soon at first, since a faulty batch ends at once, and in the end once a minute. */
const pauseMs = (count: number): number => Math.min(60_000, 50 * 1.5 ** count);
/** How long a provider may take to list a batch that it has received. */
const listingMs = ({ size }: OpenBatch): number => 2000 + 10 * size;

class RequestFailed extends Error {
  constructor(
    readonly fault: TransportError,
    readonly status?: number,
  ) {
    super(fault.message);
  }
}

export async function openBatchClient(model: RoleModel, interruption: Interruption, log: Log): Promise<BatchClient> {
  const api = await (model.provider === "anthropic" ? anthropicBatches : openAiBatches)(model);
  let hasAnswered = false;

  async function tryOnce<Result>(limitMs: number, ask: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    interruption.check();
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const timer = setTimeout(abort, limitMs);
    interruption.signal.addEventListener("abort", abort);
    try {
      const result = await ask(controller.signal);
      hasAnswered = true;
      return result;
    } catch (thrown) {
      interruption.check();
      if (thrown instanceof TutorforgeError) throw thrown;
      const { status, error } = thrown as { status?: number; error?: unknown };
      const { kind, message }: TransportError =
        status === undefined
          ? { kind: "lost", message: messageOf(thrown) }
          : transportErrorOf(status, error ?? messageOf(thrown));
      throw new RequestFailed({ kind, message: quotable(message, secretsOf(model)) }, status);
    } finally {
      clearTimeout(timer);
      interruption.signal.removeEventListener("abort", abort);
    }
  }

  /** For requests that do no harm when they arrive twice. */
  async function retried<Result>(limitMs: number, ask: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    for (let count = 1; ; count++) {
      try {
        return await tryOnce(limitMs, ask);
      } catch (error) {
        const mayRetry = error instanceof RequestFailed && PASSING.includes(error.fault.kind);
        if (!mayRetry || count >= (hasAnswered ? TRIES.usual : TRIES.beforeAnyAnswer)) throw error;
        log.debug({ model: model.name, count }, `Trying again: ${messageOf(error)}`);
        await interruption.sleep(pauseMs(count));
      }
    }
  }

  function stopRun(error: unknown): never {
    if (!(error instanceof RequestFailed)) throw error;
    const { kind, message } = error.fault;
    if (kind === "key" || kind === "credit") {
      throw giveUp(error.fault, model, { answers: 0, slowestMs: 0, givenUp: 0, fatal: null }, apiKeyOf(model) !== "");
    }
    const remedy =
      kind === "url"
        ? "Check the base URL, or leave out --batch if this endpoint has no batches."
        : "Run the same command to continue: nothing is submitted twice.";
    throw new ModelError(`The batches at ${model.base_url} failed: ${message.replace(/\.$/, "")}. ${remedy}`, {
      fatal: true,
    });
  }

  async function waitForEnd(id: string): Promise<EndedBatch> {
    for (let count = 0; ; count++) {
      const ended = await retried(TIME_LIMITS_MS.question, (signal) => api.poll(id, signal));
      if (ended) return ended;
      await interruption.sleep(pauseMs(count));
    }
  }

  /** Where a batch has no tag, only its results tell whose it is, and they can be read only once it has ended. */
  async function hasTag(id: string, tag: string): Promise<boolean> {
    const ended = await waitForEnd(id);
    return retried(TIME_LIMITS_MS.transfer, async (signal) => {
      for await (const result of ended.results(signal)) return result.id.startsWith(tag);
      return false;
    });
  }

  async function search({ tag, previous, size }: OpenBatch): Promise<string | null> {
    const since = await retried(TIME_LIMITS_MS.transfer, async (signal) => {
      const listed = [];
      for await (const batch of api.list(signal)) {
        if (batch.id === previous) break;
        listed.unshift(batch);
      }
      return listed;
    });
    for (const batch of since) {
      const isOurs = batch.tag === undefined ? batch.size === size && (await hasTag(batch.id, tag)) : batch.tag === tag;
      if (isOurs) return batch.id;
    }
    return null;
  }

  async function find(batch: OpenBatch): Promise<string | null> {
    const id = await search(batch);
    if (id !== null) return id;
    await interruption.sleep(listingMs(batch));
    return search(batch);
  }

  async function submit(batch: OpenBatch, requests: BatchRequest[]): Promise<string | TransportError> {
    let mayHaveArrived = false;
    try {
      const create = await retried(TIME_LIMITS_MS.transfer, (signal) => api.prepare(batch.tag, requests, signal));
      mayHaveArrived = true;
      return await tryOnce(TIME_LIMITS_MS.transfer, create);
    } catch (error) {
      if (!(error instanceof RequestFailed)) throw error;
      const { status = 500, fault } = error;
      const wasTurnedAway = status === 529 || (status < 500 && fault.kind !== "server");
      return (mayHaveArrived && !wasTurnedAway ? await find(batch) : null) ?? fault;
    }
  }

  async function read(id: string, take: (result: BatchResult) => Promise<void>): Promise<EndedBatch> {
    const ended = await waitForEnd(id);
    await retried(TIME_LIMITS_MS.transfer, async (signal) => {
      for await (const result of ended.results(signal)) await take(result);
    });
    return ended;
  }

  return {
    limits: api.limits,
    newest: () =>
      retried(TIME_LIMITS_MS.question, async (signal) => {
        for await (const { id } of api.list(signal)) return id;
        return null;
      }).catch(stopRun),
    submit: (batch, requests) => submit(batch, requests).catch(stopRun),
    find: (batch) => find(batch).catch(stopRun),
    read: (id, take) => read(id, take).catch((error) => (error.status === 404 ? null : stopRun(error))),
  };
}
