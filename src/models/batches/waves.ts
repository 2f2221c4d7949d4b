import { sumBy } from "es-toolkit/math";
import type { Log } from "../../core/log.ts";
import { plural } from "../../core/text.ts";
import type { StoredCall } from "../../store/store.ts";
import { apiKeyOf, secretsOf } from "../credentials.ts";
import type { Interruption } from "../interruption.ts";
import { giveUp } from "../retry.ts";
import { quotable, type TransportError } from "../transport-errors.ts";
import type { Fate } from "./collect.ts";
import {
  chooseCalls,
  inBatches,
  type PlacedCall,
  queueOf,
  type ReadyCall,
  runBatch,
  type WaveOptions,
} from "./wave.ts";

/** What the run tells its batches. */
export interface WaveSchedule {
  /** Whether all the work in hand is waiting for an answer, so that no more calls can join a wave. */
  isWaiting(): boolean;
  /** Before each wave. It throws if the run has stopped. */
  beforeWave(): Promise<void>;
}

export interface WavesOptions extends WaveOptions {
  schedule: WaveSchedule;
  interruption: Interruption;
  log: Log;
}

interface WaitingCall extends ReadyCall {
  faults: number;
  resolve(call: StoredCall): void;
  reject(error: unknown): void;
}

/** Long enough for an item to be read from disk and reach its first call. */
const QUIET_MS = 100;
/** The waves that a call may expire or fail in, before its item is errored. */
const MOST_FAULTS = 8;
const PASSING = ["throttled", "server", "lost"];

const isFault = (fate: Fate | undefined): fate is TransportError => fate != null && "kind" in fate;

/** Gathers calls until no more can come, sends them together, and answers them together. */
export function createWaves(options: WavesOptions): (call: ReadyCall) => Promise<StoredCall> {
  const { schedule, interruption, log } = options;
  /** What a model's batches may hold at once, in tokens. An account's cap shows only when it refuses a batch. */
  const queueCaps = new Map<string, number>();
  let waiting: WaitingCall[] = [];
  let isRunning = false;
  let waves = 0;

  async function untilQuiet(): Promise<void> {
    for (let quietAt = -1; quietAt !== waiting.length || !schedule.isWaiting(); ) {
      quietAt = schedule.isWaiting() ? waiting.length : -1;
      await interruption.sleep(QUIET_MS);
    }
  }

  /** Whether the call is to go again. Otherwise it is rejected. */
  function mayRetry({ call, body }: PlacedCall<WaitingCall>, { kind, message }: TransportError): boolean {
    if ((kind === "request" || kind === "server") && call.query.adapt(message, body)) return true;
    if (PASSING.includes(kind) && ++call.faults < MOST_FAULTS) return true;
    const { model } = call.channel;
    const health = { answers: 0, slowestMs: 0, givenUp: 0, fatal: null };
    call.reject(giveUp({ kind, message: quotable(message, secretsOf(model)) }, model, health, apiKeyOf(model) !== ""));
    return false;
  }

  /** Answers a batch's calls, and gives those that must go again. */
  function deliver(batch: PlacedCall<WaitingCall>[], fates: Fate[]): WaitingCall[] {
    const calls = batch.map(({ call }) => call);
    const isTooMuch = fates.every((fate) => isFault(fate) && /enqueued token|^413/i.test(fate.message));
    if (isTooMuch && calls.length > 1) {
      queueCaps.set(queueOf(calls[0] as WaitingCall), sumBy(calls, ({ query }) => query.likelyPromptTokens) / 2);
      log.info({}, "The provider can't queue so many tokens at once, so the waves will be smaller.");
      return calls;
    }
    return batch.flatMap((placed, index) => {
      const fate = fates[index];
      if (isFault(fate)) return mayRetry(placed, fate) ? [placed.call] : [];
      if (fate) placed.call.resolve(fate);
      return fate ? [] : [placed.call];
    });
  }

  async function runWave(ready: WaitingCall[]): Promise<WaitingCall[]> {
    await schedule.beforeWave();
    const wave = await chooseCalls(ready, queueCaps, options);
    const batches = inBatches(wave);
    const held = ready.length > wave.length ? `, and ${ready.length - wave.length} wait for room` : "";
    log.info({}, `Wave ${++waves}: submitting ${plural(wave.length, "call")}${held}.`);
    // Every batch ends before a failure is thrown, so that none outlives the store.
    const ended = await Promise.allSettled(batches.map((batch) => runBatch(batch, options)));
    const again = ended.flatMap((result, index) => {
      if (result.status === "rejected") throw result.reason;
      return deliver(batches[index] as PlacedCall<WaitingCall>[], result.value);
    });
    if (again.length > 0) log.info({}, `Wave ${waves} left ${plural(again.length, "call")} unanswered, for the next.`);
    // A wave of nothing but faults may mean an outage, or a queue that others have filled.
    if (again.length === wave.length) await interruption.sleep(250 * (2 ** (again[0]?.faults ?? 0) - 1));
    const sent = new Set(wave.map(({ call }) => call));
    return [...again, ...ready.filter((call) => !sent.has(call))];
  }

  async function runWaves(): Promise<void> {
    isRunning = true;
    while (waiting.length > 0) {
      let ready: WaitingCall[] = [];
      try {
        await untilQuiet();
        ready = waiting.splice(0);
        const left = await runWave(ready);
        waiting = [...left, ...waiting];
      } catch (error) {
        for (const { reject } of [...ready, ...waiting.splice(0)]) reject(error);
      }
    }
    isRunning = false;
  }

  return (call) =>
    new Promise((resolve, reject) => {
      waiting.push({ ...call, faults: 0, resolve, reject });
      if (!isRunning) void runWaves();
    });
}
