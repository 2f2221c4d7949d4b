import { ROLES } from "../../agents/agent.ts";
import { UserError } from "../core/errors.ts";
import type { Usage } from "../store/store.ts";
import { type PriceList, priceListOf, type Rate, type Rates } from "./price-list.ts";
import { type ExtraRoles, type RoleModel, resolveRole } from "./roles.ts";
import type { ModelSettings } from "./settings.ts";

/**
 * What one call's tokens cost, in US dollars. Some prices rise with a prompt's length, so don't pass it a total.
 * Some change with the hour, and then it is the highest since `sentAt` (a `Date.now()`).
 */
export type Pricer = (usage: Usage, sentAt?: number) => number;

const DAY_MS = 86_400_000;

function costAt(rates: Rates, usage: Usage): number {
  const { prompt_tokens, cached_tokens, cache_write_tokens = 0, cache_write_1h_tokens = 0 } = usage;
  const at = (rate: Rate): number =>
    typeof rate === "number" ? rate : (rate.tiers.findLast(({ start }) => prompt_tokens > start)?.price ?? rate.base);
  const prompt =
    Math.max(0, prompt_tokens - cached_tokens - cache_write_tokens) * at(rates.input) +
    cached_tokens * at(rates.cached) +
    Math.max(0, cache_write_tokens - cache_write_1h_tokens) * at(rates.written) +
    cache_write_1h_tokens * at(rates.writtenForAnHour);
  return (prompt + usage.completion_tokens * at(rates.output)) / 1e6;
}

function pricerFrom({ ratesBetween }: PriceList, askedTier: string): Pricer {
  return (usage, sentAt) => {
    const now = Date.now();
    // A server that doesn't say which tier it served may have obeyed the request, or ignored it.
    const tiers = usage.tier === undefined ? ["default", askedTier] : [usage.tier];
    return Math.max(
      ...tiers.flatMap((tier) => ratesBetween(tier, sentAt ?? now, now)).map((one) => costAt(one, usage)),
    );
  };
}

/** Null when the model's price isn't known. */
export async function pricerOf(model: RoleModel): Promise<Pricer | null> {
  const list = await priceListOf(model);
  return list && pricerFrom(list, String(model.extra_body?.service_tier ?? model.service_tier ?? "default"));
}

/** The most that a call within these bounds can cost, at any hour. Give `tier` only where it is certain. */
export function worstCost(pricer: Pricer, prompt_tokens: number, completion_tokens: number, tier?: string): number {
  const fresh = { prompt_tokens, cached_tokens: 0, completion_tokens, ...(tier && { tier }) };
  const ways = [fresh, { ...fresh, cached_tokens: prompt_tokens }, { ...fresh, cache_write_tokens: prompt_tokens }];
  return Math.max(...ways.map((usage) => pricer(usage, Date.now() - DAY_MS)));
}

export function unknownPrice({ name, role }: RoleModel): UserError {
  return new UserError(
    `A budget needs a price, and none is known for "${name}" (the ${role} role). State it in dollars for a million ` +
      "tokens in and out: --price 0.5,2, or --price 0,0 for a local model. In the config, a model or a role takes " +
      "price: {input: 0.5, output: 2}",
  );
}

/** Null when the role has no model, or its price isn't known. */
export async function priceOfRole(
  settings: ModelSettings,
  role: string,
  extraRoles?: ExtraRoles,
): Promise<Pricer | null> {
  const model = resolveRole(settings, role, extraRoles);
  return model && pricerOf(model);
}

/** For a run with a budget, before any work: throws a UserError unless each of these roles' models has a price. */
export async function requirePrices(
  settings: ModelSettings,
  roles: readonly string[] = ROLES,
  extraRoles?: ExtraRoles,
): Promise<void> {
  for (const role of roles) {
    const model = resolveRole(settings, role, extraRoles);
    if (model && !(await pricerOf(model))) throw unknownPrice(model);
  }
}
