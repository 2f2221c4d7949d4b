import { contentHash } from "../core/hash.ts";
import type { Log } from "../core/log.ts";
import type { StoredCall, Usage, WorkStore } from "../store/store.ts";
import { secretsOf } from "./credentials.ts";
import { type Pricer, worstCost } from "./prices.ts";
import type { Completed, Query } from "./query.ts";
import type { RoleModel } from "./roles.ts";
import { withoutKey } from "./transport-errors.ts";

export type CallLabels = Pick<StoredCall, "key" | "agent" | "model" | "item" | "prompt">;

/** The terms on which one request is sent. */
export interface Quote {
  cap: number;
  /** Whether the cap is below the call's own, to suit the budget. */
  isLowered: boolean;
  /** The most that the prompt and the cap can cost. */
  bound: number;
  /** What is reserved: the bound, and as much more as this server has overbilled. */
  usd: number;
}

/** A request that has left. */
export interface Receipt {
  labels: CallLabels;
  quote: Quote;
  reservation: string;
  sentAt: number;
}

/** Says what a role's requests may cost before they are sent, and what they did cost. */
export interface Meter {
  /** `sharers` is how many calls would like to be out at once. `tier` is given only where it is certain. */
  quote(query: Query, labels: CallLabels, sharers: number, tier?: string): Promise<Quote>;
  /** Stores and charges an answer. Null when only the lowered cap cut it off, so that it must be asked again. */
  keep(answer: Completed, receipt: Receipt): Promise<StoredCall | null>;
  /** Charges a request that brought no answer. `billed` is null where that is in doubt. */
  release(billed: Usage | null, receipt: Receipt): Promise<void>;
}

export interface MeterOptions {
  model: RoleModel;
  pricer: Pricer | null;
  store: WorkStore;
  budget: number | null;
  log: Log;
}

/** No cap is lowered below this. */
const LEAST_CAP = 2048;

const OVERBILLED_ADVICE =
  "The server billed more than the prompt and the cap allow. Later calls reserve that much more, " +
  "but calls in flight may pass a budget.";
const UNREPORTED_ADVICE =
  "The server reports no usage, and thinking may be hidden, so each call is counted at the most that it could cost. " +
  "A lower --max-tokens brings that nearer to the bill.";

const NOT_FLEX_ADVICE = "Flex was asked for, but the server doesn't say that it served it. The full price is counted.";

/** A cap that few answers will reach, when they have this mean length. */
export const ampleCap = (meanTokens: number): number => LEAST_CAP + Math.ceil(3 * meanTokens);

/** A request's body under its quote's cap. */
export function withCap(body: Record<string, unknown>, { cap, isLowered }: Quote): Record<string, unknown> {
  return isLowered ? { ...body, ["max_tokens" in body ? "max_tokens" : "max_completion_tokens"]: cap } : body;
}

/**
 * A model that thinks gets a cap of tens of thousands of tokens and mostly uses a few hundred. Reserving those caps
 * would leave a small budget with room for one call, or none. So a tight budget lowers them, which changes no answer
 * that comes back whole.
 */
export function createMeter({ model, pricer, store, budget, log }: MeterOptions): Meter {
  const secrets = secretsOf(model);
  const advised = new Set<string>();
  const written = new Map<string, { calls: number; tokens: number }>();
  /** By call: the lowered cap that cut it off. */
  const cutAt = new Map<string, number>();
  // Some gateways add a prompt of their own, and some models think past the cap.
  let surcharge = 0;

  function adviseOnce(advice: string): void {
    if (!advised.has(advice)) log.warn({ model: model.name, role: model.role }, advice);
    advised.add(advice);
  }

  function costOf(usage: Usage, { quote, sentAt }: Receipt): number | null {
    if (!pricer) return null;
    const cost = pricer(usage, sentAt);
    if (!usage.estimated) return cost;
    if (quote.usd > 0) adviseOnce(UNREPORTED_ADVICE);
    return Math.max(cost, quote.usd);
  }

  return {
    async quote({ mostPromptTokens, maxTokens }, { agent, key }, sharers, tier) {
      function under(cap: number): Quote {
        const bound = pricer ? worstCost(pricer, mostPromptTokens, cap, tier) : 0;
        return { cap, isLowered: cap < maxTokens, bound, usd: bound + surcharge };
      }
      const whole = under(maxTokens);
      if (budget === null || maxTokens <= LEAST_CAP) return whole;
      const left = budget - (await store.ledger()).spent_usd;
      const forPrompt = under(0).usd;
      if (whole.usd <= left / sharers || whole.usd === forPrompt) return whole;

      const bought = (usd: number): number => Math.floor((maxTokens * (usd - forPrompt)) / (whole.usd - forPrompt));
      const seen = written.get(agent);
      const mean = seen ? seen.tokens / seen.calls : 0;
      const wanted = seen && !cutAt.has(key) ? Math.max(ampleCap(mean), bought(left / sharers)) : maxTokens;
      const least = Math.max(LEAST_CAP, Math.ceil(1.5 * Math.max(mean, cutAt.get(key) ?? 0)));
      return under(Math.min(maxTokens, Math.max(least, Math.min(wanted, bought(left)))));
    },

    async keep({ text, finish, usage, max_tokens, advice }, receipt) {
      const { labels, quote, reservation } = receipt;
      const { calls, tokens } = written.get(labels.agent) ?? { calls: 0, tokens: 0 };
      written.set(labels.agent, { calls: calls + 1, tokens: tokens + usage.completion_tokens });
      const cost_usd = costOf(usage, receipt);
      if (model.service_tier === "flex" && !["flex", "batch"].includes(usage.tier ?? "")) adviseOnce(NOT_FLEX_ADVICE);
      if (cost_usd !== null && cost_usd > quote.usd && cost_usd - quote.bound > surcharge) {
        surcharge = cost_usd - quote.bound;
        adviseOnce(OVERBILLED_ADVICE);
      }
      const call = { ...labels, text: withoutKey(text, secrets), finish, usage, max_tokens, cost_usd };
      if (finish === "length" && quote.isLowered) {
        cutAt.set(labels.key, quote.cap);
        // It was paid for, so it is counted, but under a key that nothing asks for.
        await store.putCall({ ...call, key: contentHash([labels.key, reservation]) }, reservation);
        return null;
      }
      if (advice) adviseOnce(advice);
      return store.putCall(call, reservation);
    },

    release: (billed, receipt) =>
      store.release(receipt.reservation, billed ? (costOf(billed, receipt) ?? 0) : receipt.quote.usd),
  };
}
