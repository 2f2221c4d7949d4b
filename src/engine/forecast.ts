import { sumBy } from "es-toolkit/math";
import { compareText } from "../core/hash.ts";
import { groupBy } from "../core/splits.ts";
import type { ModelsOptions } from "../models/open.ts";
import { priceOfRole } from "../models/prices.ts";
import { NO_USAGE } from "../models/query.ts";
import {
  type AgentEstimate,
  costOf,
  type Estimator,
  type EstimatorOptions,
  headroomOf,
  type PendingTask,
} from "./estimate.ts";
import { createWaveCounter, type WaveCount } from "./wave-count.ts";

interface Amounts {
  calls: number;
  prompt_tokens: number;
  completion_tokens: number;
  /** Null when a model's price isn't known. */
  cost_usd: number | null;
}

export interface AgentForecast extends Amounts {
  agent: string;
  model: string;
  /** Whether its tokens come from earlier calls. If not, they are a guess. */
  measured: boolean;
}

/** What a real run would pay for. */
export interface Forecast extends Amounts {
  agents: AgentForecast[];
  /** Where the cost is likely to lie. It is wide while tokens are a guess, and null when a price isn't known. */
  range_usd: { low: number; high: number } | null;
  /** Null without batches. */
  waves: WaveCount | null;
  /** Null without a budget. Of the `inputs` that need calls, the first `fit` can be finished with what is left. */
  budget: { usd: number; left_usd: number; inputs: number; fit: number } | null;
}

export interface Forecaster {
  onMiss: NonNullable<ModelsOptions["onMiss"]>;
  onUnpaid(job: PendingTask, isEnded: boolean): Promise<void>;
  /** `inputs` lists the ids of each input's tasks, in the run's order. Without it, each id is an input. */
  forecast(inputs?: readonly (readonly string[])[]): Promise<Forecast>;
}

export interface ForecasterOptions extends Pick<EstimatorOptions, "settings" | "store"> {
  budget: number | null;
  estimator(): Estimator;
}

/** How far the count of calls and the size of a prompt may be off. */
const SPREAD = { measured: { low: 0.8, high: 1.25 }, guessed: { low: 0.6, high: 1.25 } };

function rangeOf(shares: readonly AgentEstimate[]): { low: number; high: number } {
  const at = (end: "low" | "high"): number =>
    sumBy(shares, ({ calls, cost_usd, extremes_usd, measured }) => {
      const spread = measured ? SPREAD.measured : SPREAD.guessed;
      return spread[end] * calls * (extremes_usd?.[end] ?? cost_usd ?? 0);
    });
  return { low: at("low"), high: at("high") };
}

function agentForecast(shares: AgentEstimate[]): AgentForecast {
  const { agent, model, measured, cost_usd } = shares[0] as AgentEstimate;
  return {
    agent,
    model,
    calls: Math.round(sumBy(shares, ({ calls }) => calls)),
    prompt_tokens: Math.round(sumBy(shares, ({ calls, usage }) => calls * usage.prompt_tokens)),
    completion_tokens: Math.round(sumBy(shares, ({ calls, usage }) => calls * usage.completion_tokens)),
    cost_usd: cost_usd === null ? null : costOf(shares),
    measured,
  };
}

function countFitting(inputs: readonly AgentEstimate[][], usd: number): number {
  let left = usd;
  const firstOver = inputs.findIndex((shares) => {
    left -= costOf(shares);
    return left < headroomOf(shares);
  });
  return firstOver < 0 ? inputs.length : firstOver;
}

export function createForecaster({ settings, store, budget, estimator }: ForecasterOptions): Forecaster {
  const byId = new Map<string, AgentEstimate[]>();
  const waves = createWaveCounter();
  const embedding = { model: "", calls: 0, tokens: 0 };

  /** Embeddings belong to no task, and are all asked for at once, so each of them is seen. */
  async function embeddingShares(): Promise<AgentEstimate[]> {
    const { model, calls, tokens } = embedding;
    if (calls === 0) return [];
    const usage = { ...NO_USAGE, prompt_tokens: tokens / calls };
    const cost_usd = (await priceOfRole(settings, "embedding"))?.(usage) ?? null;
    return [
      {
        agent: "embedding",
        model,
        calls,
        usage,
        cost_usd,
        extremes_usd: null,
        reservation_usd: cost_usd,
        measured: false,
      },
    ];
  }

  async function fitOf(
    usd: number,
    first: AgentEstimate[],
    inputs: readonly (readonly string[])[],
  ): Promise<Forecast["budget"]> {
    const { spent_usd, reserved_usd } = await store.ledger();
    const left_usd = Math.max(0, usd - spent_usd - reserved_usd);
    const listed = new Set(inputs.flat());
    const unlisted = [...byId.keys()].filter((id) => !listed.has(id)).map((id) => [id]);
    const unpaid = [...inputs, ...unlisted]
      .map((ids) => ids.flatMap((id) => byId.get(id) ?? []))
      .filter((shares) => shares.length > 0);
    return { usd, left_usd, inputs: unpaid.length, fit: countFitting(unpaid, left_usd - costOf(first)) };
  }

  return {
    onMiss({ role }, { model, prompt_tokens }) {
      if (role !== "embedding") return;
      Object.assign(embedding, { model, calls: embedding.calls + 1, tokens: embedding.tokens + prompt_tokens });
    },
    async onUnpaid(job, isEnded) {
      await estimator().refresh([job]);
      const shares = estimator()
        .remaining(job)
        .map((share) => (isEnded ? { ...share, calls: job.missed[share.agent] ?? 0 } : share));
      waves.add(job, shares);
      byId.set(job.id, [...(byId.get(job.id) ?? []), ...shares.filter(({ calls }) => calls > 0)]);
    },
    async forecast(inputs = []) {
      const first = await embeddingShares();
      const all = [...first, ...[...byId.values()].flat()];
      const shares = groupBy(all, ({ agent, model }) => `${agent} ${model}`);
      const agents = [...shares].sort(([a], [b]) => compareText(a, b)).map(([, same]) => agentForecast(same));
      const isPriced = agents.every(({ cost_usd }) => cost_usd !== null);
      return {
        calls: sumBy(agents, ({ calls }) => calls),
        prompt_tokens: sumBy(agents, ({ prompt_tokens }) => prompt_tokens),
        completion_tokens: sumBy(agents, ({ completion_tokens }) => completion_tokens),
        cost_usd: isPriced ? sumBy(agents, ({ cost_usd }) => cost_usd ?? 0) : null,
        agents,
        range_usd: isPriced ? rangeOf(all) : null,
        waves: settings.batch ? waves.count() : null,
        budget: budget === null ? null : await fitOf(budget, first, inputs),
      };
    },
  };
}
