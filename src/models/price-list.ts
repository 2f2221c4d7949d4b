import type { ModelPrice, PriceCalculation, PriceOptions, TieredPrices } from "@pydantic/genai-prices";
import { uniqBy } from "es-toolkit/array";
import { range } from "es-toolkit/math";
import type { RoleModel } from "./roles.ts";

/** US dollars for a million tokens. */
export type Rate = number | Pick<TieredPrices, "base" | "tiers">;
export type Rates = Record<"input" | "cached" | "written" | "writtenForAnHour" | "output", Rate>;

export interface PriceList {
  source: "stated" | "listed" | "local";
  /** Each set of rates that a tier had at some time between these two. */
  ratesBetween(tier: string, from: number, to: number): Rates[];
}

/** What OpenAI and Anthropic charge against the standard price, for where nothing more is known. */
const TIER_FACTORS = new Map(Object.entries({ flex: 0.5, batch: 0.5, priority: 2, fast: 2 }));
const WRITE_FACTORS = { usual: 1.25, forAnHour: 2 };
/** Prices change on the hour or the half hour. */
const SLOT_MS = 1_800_000;
const SLOTS_A_DAY = 48;

const LOCAL_HOST =
  /^(localhost|\[::1\]|\[f[cd].*|0\.0\.0\.0|(127|10|192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+)+|[^.:]+|.*\.(local|localhost|internal|lan))$/;
/** A size, an Ollama tag, a quantization or a file: how weights are named, and hosted-only models are not. */
const NAMES_WEIGHTS = /(^|[^a-z\d])(\d+x)?[\d.]+b($|[^a-z\d])|:latest$|gguf|[-_.:](q\d|awq|gptq|oss)($|[^a-z])/i;
/** Their listed models can't be downloaded, so a local address for one is a gateway, which passes the bill on. */
const CLOSED_MAKERS = ["openai", "anthropic", "google", "x-ai"];

function times(rate: Rate, factor: number): Rate {
  if (typeof rate === "number") return rate * factor;
  return { base: rate.base * factor, tiers: rate.tiers.map(({ start, price }) => ({ start, price: price * factor })) };
}

function ratesOf(price: ModelPrice, factor: number): Rates {
  const input = price.input_mtok ?? 0;
  return {
    input: times(input, factor),
    cached: times(price.cache_read_mtok ?? input, factor),
    written: times(price.cache_write_mtok ?? input, factor),
    writtenForAnHour: times(price.cache_write_1h_mtok ?? price.cache_write_mtok ?? input, factor),
    output: times(price.output_mtok ?? 0, factor),
  };
}

function statedList(source: PriceList["source"], price: NonNullable<RoleModel["price"]>): PriceList {
  const { input, cached_input, cache_write, output } = price;
  const sheet = {
    input_mtok: input,
    cache_read_mtok: cached_input,
    cache_write_mtok: cache_write ?? input * WRITE_FACTORS.usual,
    cache_write_1h_mtok: input * WRITE_FACTORS.forAnHour,
    output_mtok: output,
  };
  return { source, ratesBetween: (tier) => [ratesOf(sheet, TIER_FACTORS.get(tier) ?? 1)] };
}

function listedList(lookUp: (options: PriceOptions) => PriceCalculation): PriceList {
  function ratesAt(tier: string, slot: number): Rates {
    const timestamp = new Date(slot * SLOT_MS);
    const standard = lookUp({ timestamp }).model_price;
    const priceContext = { [tier === "batch" ? "processing" : "service_tier"]: tier };
    const own = lookUp({ timestamp, priceContext }).model_price;
    const isListed = JSON.stringify(own) !== JSON.stringify(standard);
    return isListed ? ratesOf(own, 1) : ratesOf(standard, TIER_FACTORS.get(tier) ?? 1);
  }
  const known = new Map<string, Rates[]>();
  return {
    source: "listed",
    ratesBetween(tier, from, to) {
      const last = Math.floor(to / SLOT_MS);
      const first = Math.min(last, Math.max(Math.floor(from / SLOT_MS), last - SLOTS_A_DAY));
      const key = `${tier} ${first} ${last}`;
      const rates =
        known.get(key) ??
        uniqBy(
          range(first, last + 1).map((slot) => ratesAt(tier, slot)),
          (one) => JSON.stringify(one),
        );
      known.set(key, rates);
      return rates;
    },
  };
}

/**
 * The stated price, else the endpoint's listed one, else the maker's, which a gateway usually passes on. Weights at
 * a local address cost nothing, and a name there that could be either has no known price.
 */
export async function priceListOf({ price, name, base_url }: RoleModel): Promise<PriceList | null> {
  if (price) return statedList("stated", price);
  const isLocal = LOCAL_HOST.test(new URL(base_url).hostname);
  if (isLocal && NAMES_WEIGHTS.test(name)) return statedList("local", { input: 0, output: 0 });
  const { calcPrice } = await import("@pydantic/genai-prices");
  const places: PriceOptions[] = [{ providerApiUrl: base_url }, {}, { providerId: "openai" }];
  const place = places.find((one) => calcPrice({}, name, one));
  if (!place) return null;
  const lookUp = (options: PriceOptions) => calcPrice({}, name, { ...place, ...options }) as PriceCalculation;
  const { provider, model, model_price } = lookUp({});
  if (model_price.input_mtok === undefined) return null;
  return isLocal && !CLOSED_MAKERS.includes(provider.id) && model.id !== name ? null : listedList(lookUp);
}
