import { sumBy } from "es-toolkit/math";
import { firstCap } from "../models/answer-cap.ts";
import { hasBatches } from "../models/batches/batches.ts";
import { BATCH_TIER } from "../models/batches/collect.ts";
import { ampleCap } from "../models/meter.ts";
import { type Pricer, pricerOf, worstCost } from "../models/prices.ts";
import { likelyTokens } from "../models/query.ts";
import { type ExtraRoles, modelLabel, type RoleModel, resolveRole } from "../models/roles.ts";
import type { AgentSpend, Store, TokenCounts, Usage } from "../store/store.ts";
import type { AnyBinding } from "./agents.ts";
import type { RunSettings } from "./settings.ts";
import { type CallCounts, playedBindings, type TaskContext, type UpcomingTask } from "./task.ts";

/** A task that needs doing, and how far it has come. */
export interface PendingTask extends UpcomingTask {
  /** The calls that it took last time, if only models or prompts have changed since. */
  earlier: CallCounts;
  answered: CallCounts;
  /** The calls that a dry run found to be missing. */
  missed: CallCounts;
}

/** What one agent still has to do for a job. */
export interface AgentEstimate {
  agent: string;
  model: string;
  calls: number;
  /** Of one call. The costs are null when the model's price isn't known. */
  usage: Usage;
  cost_usd: number | null;
  /** If the tokens are a guess: the cost of a terse answer from a cached prompt, and of one after thinking. */
  extremes_usd: { low: number; high: number } | null;
  reservation_usd: number | null;
  /** Whether the tokens come from calls that were really made. */
  measured: boolean;
}

export interface Estimator {
  /** Takes in the calls made so far, and the prices of these jobs' models. */
  refresh(jobs: Iterable<PendingTask>): Promise<void>;
  remaining(job: PendingTask): AgentEstimate[];
  /** Notes what a finished job really took, for this run and later ones. */
  learn(job: PendingTask, calls: CallCounts): Promise<void>;
}

export interface EstimatorOptions {
  settings: RunSettings;
  extraRoles?: ExtraRoles | undefined;
  context: TaskContext;
  store: Store;
  reuse: readonly Store[];
}

/** Sums over finished jobs, by "kind agent". `template_tokens` lets a longer prompt show in the next estimate. */
type Experience = Record<string, { expected: number; calls: number; template_tokens: number }>;

/** Before any answer has been seen. A model that thinks first writes several times as much. */
const USUAL_ANSWER_TOKENS = 250;
const TERSE_ANSWER_TOKENS = 25;
export const THINKING_ALLOWED_FOR = 1000;
/** An agent that is asked again and again about one item repeats most of its prompt. */
const USUAL_CACHING = { fromCalls: 3, share: 0.8 };
/** A reservation counts a token for each byte. */
const RESERVED_PER_TOKEN = 4;

export function pendingTaskOf(upcoming: UpcomingTask): PendingTask {
  return { ...upcoming, earlier: {}, answered: {}, missed: {} };
}

function meanUsage(rows: readonly AgentSpend[]): Usage {
  const calls = sumBy(rows, (row) => row.calls);
  const mean = (field: keyof TokenCounts): number => sumBy(rows, (row) => row[field]) / calls;
  return {
    prompt_tokens: mean("prompt_tokens"),
    cached_tokens: mean("cached_tokens"),
    completion_tokens: mean("completion_tokens"),
  };
}

/** The mean of an agent's calls: to this model if there are any, else to another, whose cache says nothing. */
function measuredUsage(spend: readonly AgentSpend[], agent: string, model: string): Usage | null {
  const rows = spend.filter((row) => row.agent === agent && row.prompt_tokens > 0);
  const same = rows.filter((row) => row.model === model);
  if (same.length > 0) return meanUsage(same);
  return rows.length > 0 ? { ...meanUsage(rows), cached_tokens: 0 } : null;
}

async function experienceIn(store: Store): Promise<Experience> {
  return ((await store.get("run", "experience")) ?? {}) as Experience;
}

/** Estimates from this folder's earlier work, else from that of the folders it reuses, else from the tasks' own word. */
export async function openEstimator(options: EstimatorOptions): Promise<Estimator> {
  const { settings, extraRoles, context, store, reuse } = options;
  const own = await experienceIn(store);
  const borrowed: Experience = Object.assign({}, ...(await Promise.all(reuse.map(experienceIn))));
  const borrowedSpend = (await Promise.all(reuse.map((other) => other.spendByAgent()))).flat();
  const players = new Map<AnyBinding, { model: RoleModel; pricer: Pricer | null }>();
  let spend = borrowedSpend;

  const paidBindings = ({ task }: PendingTask): AnyBinding[] =>
    playedBindings(task, context).filter(context.agents.hasModel);
  const templateTokens = (agent: string): number => likelyTokens(context.agents.templates[agent]?.length ?? 0);

  function shareOf(job: PendingTask, binding: AnyBinding): AgentEstimate {
    const { name: agent, maxTokens } = binding.agent;
    const { model, pricer } = players.get(binding) as { model: RoleModel; pricer: Pricer | null };
    const key = `${job.task.kind} ${agent}`;
    const seen = own[key] ?? borrowed[key];
    const correction = seen ? (seen.calls + 1) / (seen.expected + 1) : 1;
    const total = job.earlier[agent] ?? (job.expected.calls[agent] ?? 0) * correction;
    const cap = firstCap(model, maxTokens);
    const measured = measuredUsage(spend, agent, modelLabel(model));
    const growth = seen?.calls ? templateTokens(agent) - seen.template_tokens / seen.calls : 0;
    const prompt_tokens = measured
      ? Math.max(templateTokens(agent), measured.prompt_tokens + growth)
      : templateTokens(agent) + likelyTokens(job.expected.promptLength);
    const isBatched = settings.batch && hasBatches(model);
    const isLikelyCached = model.provider !== "compatible" && total >= USUAL_CACHING.fromCalls;
    const cached = measured?.cached_tokens ?? (isLikelyCached ? USUAL_CACHING.share * prompt_tokens : 0);
    const cached_tokens = isBatched ? 0 : Math.min(prompt_tokens, cached);
    const completion_tokens = Math.min(cap, measured?.completion_tokens ?? USUAL_ANSWER_TOKENS);
    const tier = isBatched ? BATCH_TIER : model.service_tier;
    const usage = {
      ...{ prompt_tokens, cached_tokens, completion_tokens, ...(tier && { tier }) },
      // Where a cache is read, about half of the rest is written to it.
      cache_write_tokens: cached_tokens > 0 ? (prompt_tokens - cached_tokens) / 2 : 0,
    };
    const terse = {
      ...usage,
      cached_tokens: isBatched ? 0 : USUAL_CACHING.share * prompt_tokens,
      cache_write_tokens: 0,
      completion_tokens: Math.min(cap, TERSE_ANSWER_TOKENS),
    };
    const thoughtful = { ...usage, completion_tokens: Math.min(cap, completion_tokens + THINKING_ALLOWED_FOR) };
    return {
      agent,
      model: modelLabel(model),
      calls: Math.max(total - (job.answered[agent] ?? 0), job.missed[agent] ?? 0),
      usage,
      cost_usd: pricer?.(usage) ?? null,
      extremes_usd: pricer && !measured ? { low: pricer(terse), high: pricer(thoughtful) } : null,
      reservation_usd:
        pricer &&
        worstCost(
          pricer,
          RESERVED_PER_TOKEN * prompt_tokens,
          Math.min(cap, ampleCap(usage.completion_tokens)),
          isBatched ? tier : undefined,
        ),
      measured: measured !== null,
    };
  }

  return {
    async refresh(jobs) {
      spend = [...borrowedSpend, ...(await store.spendByAgent())];
      for (const binding of new Set([...jobs].flatMap(paidBindings))) {
        if (players.has(binding)) continue;
        const model = resolveRole(settings, binding.role ?? binding.agent.role, extraRoles) as RoleModel;
        players.set(binding, { model, pricer: await pricerOf(model) });
      }
    },
    remaining: (job) => paidBindings(job).map((binding) => shareOf(job, binding)),
    async learn(job, calls) {
      const bindings = paidBindings(job);
      for (const { name } of bindings.map(({ agent }) => agent)) {
        const key = `${job.task.kind} ${name}`;
        const sums = own[key] ?? { expected: 0, calls: 0, template_tokens: 0 };
        const made = calls[name] ?? 0;
        own[key] = {
          expected: sums.expected + (job.expected.calls[name] ?? 0),
          calls: sums.calls + made,
          template_tokens: sums.template_tokens + made * templateTokens(name),
        };
      }
      if (bindings.length > 0) await store.put("run", "experience", own);
    },
  };
}

export function costOf(shares: readonly AgentEstimate[]): number {
  return sumBy(shares, ({ calls, cost_usd }) => calls * (cost_usd ?? 0));
}

/** What must be left for the last of these calls to be sent at all. */
export function headroomOf(shares: readonly AgentEstimate[]): number {
  return Math.max(0, ...shares.map(({ calls, reservation_usd }) => (calls > 0 ? (reservation_usd ?? 0) : 0)));
}
