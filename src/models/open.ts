import { memoize } from "es-toolkit/function";
import { ModelError, Stopped, UserError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import type { Log } from "../core/log.ts";
import type { Store, StoredCall, WorkStore } from "../store/store.ts";
import { firstCap, raisedCap, roomShownBy } from "./answer-cap.ts";
import type { Batches } from "./batches/batches.ts";
import { reserverOf } from "./budget.ts";
import { chatQuery } from "./chat.ts";
import { embeddingQuery } from "./embedding.ts";
import { interruptionOf } from "./interruption.ts";
import { createMeter } from "./meter.ts";
import type { ModelRequest, Models, Reply } from "./models.ts";
import { replyOf, schemaOf } from "./output.ts";
import { pricerOf, unknownPrice } from "./prices.ts";
import { firstDialect } from "./providers/dialect.ts";
import { NO_USAGE, type Query } from "./query.ts";
import { localRateLimiter, type RateLimiter } from "./rate-limits.ts";
import { longestWaitMs } from "./retry.ts";
import { type ExtraRoles, identityOf, modelLabel, type RoleModel, resolveRole, samplingOf } from "./roles.ts";
import type { Sender } from "./sender.ts";
import type { ModelSettings } from "./settings.ts";
import { createThrottle } from "./throttle.ts";

/** Raised when a key comes to cover something else, so that old answers aren't mistaken for new ones. */
const KEY_VERSION = 1;

const THINKING_ADVICE =
  "The model's thinking left no room for its answer. Lower --reasoning-effort, or raise --max-tokens or the server's context.";

export type MissedRequest = Pick<ModelRequest<unknown>, "agent" | "role" | "item" | "attempt" | "messages">;

export interface CallEstimate {
  /** The model's label. */
  model: string;
  prompt_tokens: number;
  max_tokens: number;
}

export interface ModelsOptions {
  settings: ModelSettings;
  store: WorkStore;
  /** The most calls in flight to each endpoint. */
  concurrency: number;
  budget: number | null;
  signal?: AbortSignal | undefined;
  log: Log;
  /** Other runs, whose answers are copied in for nothing. */
  reuse?: readonly Store[] | undefined;
  extraRoles?: ExtraRoles | undefined;
  /** For workers, which share one. */
  rateLimiter?: RateLimiter | undefined;
  /** Takes the calls to those models that can be batched. */
  batches?: Batches | undefined;
  /** Makes this a dry run: a call that isn't stored is reported here, and throws Stopped. */
  onMiss?: ((request: MissedRequest, estimate: CallEstimate) => void) | undefined;
}

/** Each role's sender, made on its first call. Roles at one endpoint share a throttle, and all share the budget. */
function sendersFor(options: ModelsOptions): (model: RoleModel) => Promise<Sender> {
  const { store, budget, concurrency, log, rateLimiter = localRateLimiter() } = options;
  const interruption = interruptionOf(options.signal);
  const throttleOf = memoize((endpoint: string) =>
    createThrottle(concurrency, (limit) =>
      log.info({ endpoint, limit }, "The server is busy: sending fewer calls at once."),
    ),
  );
  let longestCallMs = 0;
  const withReservation = reserverOf(store, budget, interruption, () => longestCallMs);

  async function open(model: RoleModel): Promise<Sender> {
    const pricer = await pricerOf(model);
    if (budget !== null && !pricer) throw unknownPrice(model);
    longestCallMs = Math.max(longestCallMs, longestWaitMs(model));
    const throttle = throttleOf(model.base_url);
    const { openSender } = await import("./sender.ts");
    const meter = createMeter({ model, pricer, store, budget, log });
    return openSender({ model, meter, concurrency, store, throttle, rateLimiter, withReservation, interruption, log });
  }

  const { batches } = options;
  return memoize(async (model) => {
    if (batches?.takes(model)) return batches.senderOf(model);
    const send = await open(model);
    return batches ? (query, labels) => batches.alongside(() => send(query, labels)) : send;
  });
}

/** An answer from the run's own store, or copied into it from another run's. */
export async function findStoredCall(
  key: string,
  { store, reuse, keepPrompts }: { store: WorkStore; reuse: readonly Store[]; keepPrompts: boolean },
): Promise<StoredCall | null> {
  const own = await store.getCall(key);
  if (own) return own;
  for (const other of reuse) {
    const call = await other.getCall(key);
    if (call) return store.putCall(keepPrompts ? call : { ...call, prompt: "" }, null);
  }
  return null;
}

/** The first release took a crowded server, or a cap that didn't fit, for an overflow. To ask again is free if it was one. */
function mayHavePassed({ finish, max_tokens, usage }: StoredCall): boolean {
  return finish === "overflow" && max_tokens === undefined && usage.prompt_tokens === 0;
}

export function openModels(options: ModelsOptions): Models {
  const { settings, store, log, reuse = [], extraRoles, onMiss } = options;
  const senderOf = sendersFor(options);
  const dialectsOf = memoize((model: RoleModel) => memoize((_agent: string) => firstDialect(model)));
  /** The room to think that each model has shown that it needs. */
  const rooms = new Map<RoleModel, number>();
  const adviseOnThinking = memoize(({ name, role }: RoleModel) => log.warn({ model: name, role }, THINKING_ADVICE));
  const inFlight = new Map<string, Promise<StoredCall>>();
  const counts = { made: 0, reused: 0 };
  const modelOf = memoize((role: string) => resolveRole(settings, role, extraRoles));

  function requireModel(role: string): RoleModel {
    const model = modelOf(role);
    if (!model) throw new UserError(`The ${role} role has no model. Name one under roles in the config.`);
    return model;
  }

  async function findOrAsk(key: string, request: MissedRequest, ask: () => Query): Promise<StoredCall> {
    const stored = await findStoredCall(key, { store, reuse, keepPrompts: settings.keep_prompts });
    if (stored) {
      counts.reused++;
      return stored;
    }
    const model = requireModel(request.role);
    const query = ask();
    const prompt = settings.keep_prompts ? JSON.stringify(request.messages) : "";
    const labels = { key, agent: request.agent, model: modelLabel(model), item: request.item, prompt };
    if (query.likelyPromptTokens > (model.context_tokens ?? Number.POSITIVE_INFINITY)) {
      return { ...labels, text: "", finish: "overflow", usage: NO_USAGE, max_tokens: query.maxTokens, cost_usd: 0 };
    }
    if (onMiss) {
      onMiss(request, {
        model: labels.model,
        prompt_tokens: query.likelyPromptTokens,
        max_tokens: query.maxTokens,
      });
      throw new Stopped("dry-run", "A dry run makes no call.");
    }
    const call = await (await senderOf(model))(query, labels);
    counts.made++;
    return call;
  }

  async function answerOnce(key: string, request: MissedRequest, ask: () => Query): Promise<StoredCall> {
    const shared = inFlight.get(key);
    if (shared) {
      const call = await shared;
      counts.reused++;
      return call;
    }
    const answer = findOrAsk(key, request, ask).finally(() => inFlight.delete(key));
    inFlight.set(key, answer);
    return answer;
  }

  async function chatOnce(key: string, request: ModelRequest<unknown>, model: RoleModel): Promise<StoredCall> {
    // Waves lie further apart than a cache lasts, so a write would be paid for and never read.
    const sent = options.batches?.takes(model) ? { ...request, breakpoints: [] } : request;
    const ask = (): Query => chatQuery(sent, model, dialectsOf(model)(request.agent), log);
    const call = await answerOnce(key, request, ask);
    if (call.finish !== "overflow") return call;
    // An overflow holds for one context size, which no other answer depends on.
    const inContext = model.context_tokens ? contentHash([key, model.context_tokens]) : null;
    const sized = inContext ? await answerOnce(inContext, request, ask) : call;
    return mayHavePassed(sized) ? answerOnce(contentHash([sized.key, "again"]), request, ask) : sized;
  }

  async function complete<Output>(request: ModelRequest<Output>): Promise<Reply<Output>> {
    const { agent, role, messages, item, attempt, seed } = request;
    const model = requireModel(role);
    const sampling = samplingOf({
      ...model,
      max_tokens: model.max_tokens ?? request.maxTokens,
      temperature: request.temperature ?? model.temperature,
    });
    const key = contentHash([
      KEY_VERSION,
      sampling,
      messages,
      agent,
      schemaOf(request.output).hash,
      item,
      attempt,
      seed,
    ]);
    const calls: StoredCall[] = [];
    let cap: number | null = firstCap(model, request.maxTokens, rooms.get(model));
    while (cap !== null) {
      const raised = calls.length === 0 ? key : contentHash([key, "raised", calls.length]);
      const call = await chatOnce(raised, { ...request, maxTokens: cap }, model);
      calls.push(call);
      rooms.set(model, Math.max(rooms.get(model) ?? 0, roomShownBy(call)));
      cap = model.max_tokens === undefined ? raisedCap(calls, request.maxTokens) : null;
    }
    const last = calls.at(-1) as StoredCall;
    if (last.finish === "length" && roomShownBy(last) > 0) adviseOnThinking(model);
    return replyOf(last, request.output);
  }

  async function embedOne(text: string): Promise<number[]> {
    const model = requireModel("embedding");
    const messages = [{ role: "user" as const, content: text }];
    const request = { agent: "embedding", role: "embedding", item: "", attempt: "", messages };
    const key = contentHash([KEY_VERSION, "embedding", samplingOf(model), text]);
    const call = await answerOnce(key, request, () => embeddingQuery(text, model));
    if (call.finish === "stop") return JSON.parse(call.text);
    throw new ModelError(`"${model.name}" would not embed a text of ${text.length} characters (${call.finish}).`);
  }

  return {
    identity: memoize((role: string) => {
      const model = modelOf(role);
      return model && identityOf(model);
    }),
    complete,
    async embed(texts) {
      // Every call ends before a failure is thrown, so that none outlives the store.
      const results = await Promise.allSettled(texts.map(embedOne));
      return results.map((result) => {
        if (result.status === "rejected") throw result.reason;
        return result.value;
      });
    },
    counts: () => ({ ...counts }),
  };
}
