import type { Price } from "./prices.ts";

/** The four kinds of input don't overlap. Thinking is part of `output`. */
export interface Tokens {
  uncached: number;
  cacheRead: number;
  cacheWrite: number;
  cacheWriteHour: number;
  output: number;
  thinking: number;
}

export type Tier = "standard" | "flex" | "batch";

export interface Charge extends Tokens {
  model: string;
  tier: Tier;
  inputDollars: number;
  outputDollars: number;
}

export const NO_TOKENS: Tokens = {
  uncached: 0,
  cacheRead: 0,
  cacheWrite: 0,
  cacheWriteHour: 0,
  output: 0,
  thinking: 0,
};

export const inputOf = (tokens: Tokens) =>
  tokens.uncached + tokens.cacheRead + tokens.cacheWrite + tokens.cacheWriteHour;

/** What the account's owner would be asked to pay, whether or not the answers arrived. */
export class Bill {
  readonly charges: Charge[] = [];

  add(model: string, price: Price, tier: Tier, tokens: Tokens): Charge {
    const perToken = (tier === "standard" ? 1 : 0.5) / 1e6;
    const input =
      tokens.uncached * price.input +
      tokens.cacheRead * (price.cacheRead ?? price.input) +
      tokens.cacheWrite * (price.cacheWrite ?? price.input) +
      tokens.cacheWriteHour * (price.cacheWriteHour ?? price.input);
    const dollars = { inputDollars: input * perToken, outputDollars: tokens.output * price.output * perToken };
    const charge = { model, tier, ...tokens, ...dollars };
    this.charges.push(charge);
    return charge;
  }

  total(field: keyof Tokens | "inputDollars" | "outputDollars"): number {
    return this.charges.reduce((sum, charge) => sum + charge[field], 0);
  }

  get dollars(): number {
    return this.total("inputDollars") + this.total("outputDollars");
  }

  get inputTokens(): number {
    return this.charges.reduce((sum, charge) => sum + inputOf(charge), 0);
  }
}
