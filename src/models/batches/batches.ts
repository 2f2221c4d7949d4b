import { memoize } from "es-toolkit/function";
import { UserError } from "../../core/errors.ts";
import type { Log } from "../../core/log.ts";
import type { Store } from "../../store/store.ts";
import { isAzure } from "../hosts.ts";
import { interruptionOf } from "../interruption.ts";
import { createMeter } from "../meter.ts";
import { pricerOf } from "../prices.ts";
import type { RoleModel } from "../roles.ts";
import type { Sender } from "../sender.ts";
import { openBatchClient } from "./batch-client.ts";
import { type Channel, collectEarlierBatches } from "./collect.ts";
import { journalIn } from "./journal.ts";
import { createWaves, type WaveSchedule } from "./waves.ts";

/** Calls at half price, which a provider answers within a day. */
export interface Batches {
  takes(model: RoleModel): boolean;
  senderOf(model: RoleModel): Sender;
  /** Holds the next wave back while a call that can't be batched is out, since its answer may lead to more. */
  alongside<Result>(call: () => Promise<Result>): Promise<Result>;
  /** Before any new call, with or without batches. */
  collectEarlier(): Promise<void>;
}

export interface BatchesOptions {
  /** Of every role that has one. */
  models: readonly RoleModel[];
  store: Store;
  budget: number | null;
  schedule: WaveSchedule;
  signal: AbortSignal | undefined;
  log: Log;
}

/** Azure's batches need deployments of their own, and other URLs. */
export function hasBatches({ provider, role, base_url, api_version }: RoleModel): boolean {
  return provider !== "compatible" && role !== "embedding" && !isAzure(base_url) && api_version === undefined;
}

/** Throws a UserError unless some role can be batched, and warns of those that can't. */
export function requireBatches(models: readonly RoleModel[], log: Log): void {
  const others = models.filter((model) => !hasBatches(model));
  const [first] = others;
  if (models.length === 0) throw new UserError("--batch needs a model at OpenAI or Anthropic. Name one with --model.");
  if (!first) return;
  if (others.length === models.length) {
    throw new UserError(
      `--batch works at OpenAI and Anthropic, and "${first.name}" is at ${first.base_url}. Leave out --batch, or if ` +
        "that is a gateway that passes batches on, add --provider openai or --provider anthropic.",
    );
  }
  log.warn(
    {},
    `These roles can't be batched, and are called at full price: ${others.map(({ role }) => role).join(", ")}.`,
  );
}

export function openBatches({ models, store, budget, schedule, signal, log }: BatchesOptions): Batches {
  const interruption = interruptionOf(signal);
  const journal = journalIn(store);
  let callsOut = 0;
  const isWaiting = (): boolean => callsOut === 0 && schedule.isWaiting();
  const send = createWaves({ store, journal, budget, schedule: { ...schedule, isWaiting }, interruption, log });
  const channelOf = memoize(
    async (model: RoleModel): Promise<Channel> => ({
      model,
      client: await openBatchClient(model, interruption, log),
      meter: createMeter({ model, pricer: await pricerOf(model), store, budget, log }),
    }),
  );

  return {
    takes: hasBatches,
    senderOf: (model) => async (query, labels) => send({ channel: await channelOf(model), query, labels }),
    alongside(call) {
      callsOut++;
      return call().finally(() => callsOut--);
    },
    collectEarlier: () =>
      collectEarlierBatches(
        journal,
        // The endpoint comes from this run's settings: a stored address must not decide where a key goes.
        ({ model: name, base_url }) => {
          const model = models.find((one) => hasBatches(one) && one.name === name && one.base_url === base_url);
          return model && channelOf(model);
        },
        log,
      ),
  };
}
