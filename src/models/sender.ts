import type { Log } from "../core/log.ts";
import type { StoredCall, WorkStore } from "../store/store.ts";
import type { WithReservation } from "./budget.ts";
import { apiKeyOf, secretsOf } from "./credentials.ts";
import { interpret } from "./exchange.ts";
import type { Interruption } from "./interruption.ts";
import { type CallLabels, type Meter, type Quote, withCap } from "./meter.ts";
import { createPacer } from "./pacer.ts";
import type { HttpResult } from "./providers/http.ts";
import { providerOf } from "./providers/providers.ts";
import { type Completed, type EmptyResponse, NO_USAGE, type Query } from "./query.ts";
import type { RateLimiter } from "./rate-limits.ts";
import { backoffMs, giveUp, type Health, timeoutMs } from "./retry.ts";
import type { RoleModel } from "./roles.ts";
import type { Throttle } from "./throttle.ts";
import { quotable, type TransportError, type TransportErrorKind } from "./transport-errors.ts";

export interface SenderOptions {
  model: RoleModel;
  meter: Meter;
  concurrency: number;
  store: WorkStore;
  throttle: Throttle;
  rateLimiter: RateLimiter;
  withReservation: WithReservation;
  interruption: Interruption;
  log: Log;
}

/** Asks until there is an answer, and stores it. */
export type Sender = (query: Query, labels: CallLabels) => Promise<StoredCall>;

interface FailedSend extends EmptyResponse {
  sent: Record<string, unknown>;
  sentAt: number;
  retryAfterMs: number | null;
}

type FaultCounts = Partial<Record<TransportErrorKind, number>>;

const FAILED_CALLS = "failed-calls";
/** The longest that a storm holds every call back when the server names no time. */
const PAUSE_MS = 1000;

/** A web page from a server that has never given an answer means a wrong URL. */
function isWrongPlace(exchange: HttpResult, { answers }: Health): boolean {
  if (answers > 0 || exchange.kind !== "response" || exchange.status >= 300) return false;
  return typeof exchange.body === "string" ? /^\s*[^\s{]/.test(exchange.body) : false;
}

export async function openSender(options: SenderOptions): Promise<Sender> {
  const { model, meter, concurrency, store, throttle, rateLimiter, withReservation, interruption, log } = options;
  const secrets = secretsOf(model);
  const post = await providerOf(model).connect(model);
  const health: Health = { answers: 0, slowestMs: 0, givenUp: 0, fatal: null };
  const letRequestsLeave = createPacer();

  function checkAlive(): void {
    interruption.check();
    if (health.fatal) throw health.fatal;
  }

  /** Looks up each second, so that a long wait doesn't delay a fatal error. */
  async function rest(ms: number): Promise<void> {
    for (let left = ms; left > 0; left -= 1000) {
      checkAlive();
      await interruption.sleep(Math.min(left, 1000));
    }
  }

  async function waitForTurn({ likelyPromptTokens, maxTokens }: Query): Promise<void> {
    checkAlive();
    while (throttle.pauseMs() > 0) await rest(throttle.pauseMs());
    const pace = async (unit: string, amount: number, perMinute: number): Promise<void> =>
      rest(await rateLimiter.book(`${unit} ${model.base_url} ${model.name}`, amount, perMinute));
    if (model.tokens_per_minute) await pace("tokens", likelyPromptTokens + maxTokens, model.tokens_per_minute);
    if (model.requests_per_minute) await pace("requests", 1, model.requests_per_minute);
    checkAlive();
  }

  async function postInTime(path: string, body: object, limitMs: number): Promise<HttpResult> {
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const timer = setTimeout(abort, limitMs);
    interruption.signal.addEventListener("abort", abort);
    const exchange = await post(path, body, controller.signal);
    clearTimeout(timer);
    interruption.signal.removeEventListener("abort", abort);
    return exchange;
  }

  /** Null when the call is to be sent again at once. */
  async function sendOnce(query: Query, labels: CallLabels, lost: number): Promise<StoredCall | FailedSend | null> {
    await waitForTurn(query);
    const requote = (): Promise<Quote> => meter.quote(query, labels, concurrency);
    return withReservation(requote, async (reservation, quote) => {
      try {
        checkAlive();
      } catch (error) {
        await store.release(reservation, 0);
        throw error;
      }
      const receipt = { labels, quote, reservation, sentAt: Date.now() };
      const sent = query.body();
      const sentAt = performance.now();
      const exchange = await postInTime(
        query.path,
        withCap(sent, quote),
        timeoutMs(model, health, lost, query.maxTokens),
      );
      const result: Completed | EmptyResponse = isWrongPlace(exchange, health)
        ? { fault: { kind: "url", message: "the answer is not JSON" }, billed: NO_USAGE }
        : interpret(exchange, query);
      if ("fault" in result) {
        await meter.release(result.billed, receipt);
        return { ...result, sent, sentAt, retryAfterMs: exchange.kind === "response" ? exchange.retryAfterMs : null };
      }
      throttle.succeeded();
      health.answers++;
      health.givenUp = 0;
      health.slowestMs = Math.max(health.slowestMs, performance.now() - sentAt);
      return meter.keep(result, receipt);
    });
  }

  /** Calls that failed in an earlier run say nothing new of the server, and must not block the items behind them. */
  async function abandon(fault: TransportError, key: string): Promise<never> {
    if (!(await store.get(FAILED_CALLS, key))) health.givenUp++;
    const error = giveUp(fault, model, health, apiKeyOf(model) !== "");
    if (!error.fatal) await store.put(FAILED_CALLS, key, true);
    throw error;
  }

  /** Decided while the call still holds its place, so that the next in line sees a fatal error or a pause. */
  async function waitAfter(failed: FailedSend, query: Query, key: string, counts: FaultCounts): Promise<number> {
    checkAlive();
    const { fault, retryAfterMs, sent, sentAt } = failed;
    const { kind } = fault;
    if ((kind === "request" || kind === "server") && query.adapt(fault.message, sent)) return 0;
    const message = quotable(fault.message, secrets);
    const count = (counts[kind] ?? 0) + 1;
    counts[kind] = count;
    const waitMs = backoffMs(model, fault, count, retryAfterMs, key);
    if (waitMs === null) return abandon({ kind, message }, key);
    if (kind === "crowded") throttle.crowded(sentAt);
    if (kind === "throttled") throttle.throttled(sentAt, retryAfterMs === null ? Math.min(waitMs, PAUSE_MS) : waitMs);
    log.debug({ model: model.name, fault: kind, count, wait_ms: Math.round(waitMs) }, `Trying again: ${message}`);
    return waitMs;
  }

  return async (query, labels) => {
    const counts: FaultCounts = {};
    for (;;) {
      const result = await throttle.run(async () => {
        const sent = await sendOnce(query, labels, counts.lost ?? 0);
        if (sent === null) return 0;
        if ("fault" in sent) return waitAfter(sent, query, labels.key, counts);
        await letRequestsLeave();
        return sent;
      });
      if (typeof result !== "number") return result;
      await rest(result);
    }
  };
}
