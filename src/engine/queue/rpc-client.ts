import type { Redis } from "ioredis";
import { Stopped } from "../../core/errors.ts";
import type { CoordinatorApi } from "./messages.ts";
import { BUILD, type Envelope, errorOf, type RpcRequest, type RpcResponse, runChannel } from "./messages.ts";

/** A worker's line to one run's coordinator. */
export interface RpcClient {
  /** Each method asks until there is an answer, through restarts of Redis and of the coordinator. */
  readonly api: CoordinatorApi;
  /** Says once which jobs the worker holds, and wants no answer. */
  heartbeat(jobs: string[]): void;
  receive(answers: readonly RpcResponse[]): void;
  /** Repeats what has gone unanswered, and closes the client once the coordinator has been away too long. */
  tick(): void;
  close(): void;
  /** Aborts when the client closes. */
  readonly closed: AbortSignal;
}

interface Pending {
  request: RpcRequest;
  sentAt: number;
  resolve(value: never): void;
  reject(error: Error): void;
}

const REPEAT_MS = 2000;
const LONGEST_SILENCE_MS = 120_000;

// Unique in the process, so that an answer meant for a closed client can't be taken for one to its successor.
let numbered = 0;

export function openRpcClient(redis: Redis, from: { worker: string; run: string; configHash: string }): RpcClient {
  const { worker, run, configHash } = from;
  const pending = new Map<number, Pending>();
  const closing = new AbortController();
  const gone = (): Error => new Stopped("interrupted", "The run's coordinator has gone.");
  let outbox: RpcRequest[] = [];
  let heardAt = Date.now();
  let wasEverHeard = false;

  function close(): void {
    closing.abort();
    for (const { reject } of pending.values()) reject(gone());
    pending.clear();
  }

  /** One message carries all that was asked in a turn of the event loop. */
  function flush(): void {
    const envelope: Envelope = { worker, build: BUILD, configHash, requests: outbox };
    outbox = [];
    if (redis.status !== "ready") return;
    redis.publish(runChannel(run), JSON.stringify(envelope)).then(
      // The ticket of a run that ended long ago is not worth waiting for.
      (listeners) => listeners === 0 && !wasEverHeard && close(),
      () => {},
    );
  }

  function send(request: RpcRequest): void {
    if (outbox.push(request) === 1) setImmediate(flush);
  }

  function remote<Method extends keyof CoordinatorApi>(method: Method): CoordinatorApi[Method] {
    const ask = (...args: unknown[]): Promise<never> =>
      new Promise((resolve, reject) => {
        if (closing.signal.aborted) return reject(gone());
        const request = { number: ++numbered, method, args };
        pending.set(request.number, { request, sentAt: Date.now(), resolve, reject });
        send(request);
      });
    return ask;
  }

  return {
    closed: closing.signal,
    close,
    api: {
      ...{ runConfig: remote("runConfig"), claim: remote("claim"), deliver: remote("deliver"), leave: remote("leave") },
      ...{ heartbeat: remote("heartbeat"), book: remote("book"), get: remote("get"), put: remote("put") },
      ...{ getCall: remote("getCall"), putCall: remote("putCall"), ledger: remote("ledger") },
      ...{ reserve: remote("reserve"), release: remote("release") },
      ...{ getExecution: remote("getExecution"), putExecution: remote("putExecution") },
    },
    heartbeat: (jobs) => send({ number: ++numbered, method: "heartbeat", args: [jobs] }),
    receive(answers) {
      heardAt = Date.now();
      wasEverHeard = true;
      for (const answer of answers) {
        const asked = pending.get(answer.number);
        pending.delete(answer.number);
        if ("failure" in answer) asked?.reject(errorOf(answer.failure));
        else asked?.resolve(answer.value as never);
      }
    },
    tick() {
      if (Date.now() - heardAt > LONGEST_SILENCE_MS) return close();
      for (const asked of pending.values()) {
        if (Date.now() - asked.sentAt < REPEAT_MS) continue;
        asked.sentAt = Date.now();
        send(asked.request);
      }
    },
  };
}
