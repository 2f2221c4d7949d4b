import { sumBy } from "es-toolkit/math";
import { z } from "zod";
import { ModelError, Stopped } from "../core/errors.ts";
import { silentLog } from "../core/log.ts";
import { plural } from "../core/text.ts";
import { openStore } from "../store/sqlite.ts";
import type { StoredCall, WorkStore } from "../store/store.ts";
import { secretsOf } from "./credentials.ts";
import type { FailedAttempt, Models } from "./models.ts";
import { openModels } from "./open.ts";
import { afterThinking } from "./output.ts";
import { priceListOf, type Rate } from "./price-list.ts";
import { anthropicClient } from "./providers/anthropic.ts";
import { openAiClient } from "./providers/openai-client.ts";
import { generousTokens } from "./query.ts";
import type { RoleModel } from "./roles.ts";
import type { ModelSettings } from "./settings.ts";
import { quotable } from "./transport-errors.ts";

const PATIENCE_MS = { call: 120_000, list: 8000 };
const NAMES_SHOWN = 5;
/** Fewer unseen tokens than this are a tokenizer's doing. */
const LEAST_THOUGHT = 20;

/** The prompt doesn't describe the shape, so only a server that passes the schema on can get it right. */
const TRIAL = {
  agent: "doctor",
  messages: [
    { role: "system" as const, content: "This is a test of the connection. Answer in JSON." },
    { role: "user" as const, content: "Greet me in one word." },
  ],
  output: z.object({ opening_word: z.string() }),
  ...{ maxTokens: 200, item: "", attempt: "", seed: 0 },
};

const UNUSABLE: Record<Exclude<FailedAttempt["failure"], "unparsed">, string> = {
  truncated: "A one-word answer was cut off. Raise --max-tokens, or lower --reasoning-effort.",
  overflow: "A two-line prompt didn't fit. Raise the server's context, and context_tokens.",
  refused: "The model declined to say hello. Try another.",
};

/** Null where the endpoint gives no list. */
async function listedNames(model: RoleModel): Promise<string[] | null> {
  const options = { signal: AbortSignal.timeout(PATIENCE_MS.list) };
  try {
    const { data } = await (model.provider === "anthropic"
      ? (await anthropicClient(model)).models.list({ limit: 1000 }, options)
      : (await openAiClient(model)).models.list(options));
    return data.map(({ id }) => String(id).replace(/^models\//, ""));
  } catch {
    return null;
  }
}

async function unlistedNote(model: RoleModel): Promise<string[]> {
  const names = await listedNames(model);
  if (!names?.length || names.includes(model.name.replace(/^models\//, ""))) return [];
  const some = quotable(names.slice(0, NAMES_SHOWN).join(", "), secretsOf(model));
  return [`The server doesn't list this name. Its models include: ${some}.`];
}

async function priceNote(model: RoleModel, calls: readonly StoredCall[]): Promise<string> {
  const list = await priceListOf(model);
  const [rates] = list?.ratesBetween("default", Date.now(), Date.now()) ?? [];
  if (!list || !rates) return "Its price is unknown, so a budget needs --price.";
  if (list.source === "local") return "It is taken to be local, and free. If it isn't, give --price.";
  const usd = (rate: Rate): string => `$${Number((typeof rate === "number" ? rate : rate.base).toPrecision(3))}`;
  const cost = usd(sumBy(calls, ({ cost_usd }) => cost_usd ?? 0));
  const price = `${usd(rates.input)} in and ${usd(rates.output)} out for a million tokens`;
  return `Its ${list.source} price is ${price}, and this trial counts as ${cost}.`;
}

function usageNotes({ usage, text }: StoredCall, model: RoleModel): string[] {
  if (usage.estimated) return ["It reports no usage, so a budget counts every call at its worst."];
  const thought = usage.completion_tokens - generousTokens(Buffer.byteLength(afterThinking(text)));
  const thinks = model.role !== "embedding" && thought >= LEAST_THOUGHT;
  return [
    `It reported ${plural(usage.prompt_tokens, "token")} in and ${usage.completion_tokens} out.`,
    ...(thinks ? [`It thought for about ${thought} of those, which --reasoning-effort may lower.`] : []),
    ...(model.service_tier ? [`The tier that served it was ${usage.tier ?? "not stated"}.`] : []),
  ];
}

async function ask(models: Models, role: string): Promise<string> {
  if (role === "embedding") return `Its vectors have ${(await models.embed(["A trial."]))[0]?.length} dimensions.`;
  const reply = await models.complete({ ...TRIAL, role });
  if (reply.ok) return "It followed the JSON schema.";
  if (reply.failure !== "unparsed") throw new ModelError(UNUSABLE[reply.failure]);
  return "It didn't follow the JSON schema: if the server ignores schemas, set structured_output: prompt.";
}

/** Makes one small call as a run would, and says what that showed. If a run would fail, it throws the remedy. */
export async function probeModel(settings: ModelSettings, model: RoleModel): Promise<string> {
  const memory = await openStore(":memory:");
  const calls: StoredCall[] = [];
  const store: WorkStore = {
    ...memory,
    putCall(call, reservation) {
      calls.push(call);
      return memory.putCall(call, reservation);
    },
  };
  const adaptations: string[] = [];
  const log = { ...silentLog, info: (_: object, message: string) => void adaptations.push(message) };
  const signal = AbortSignal.timeout(PATIENCE_MS.call);
  const startedAt = performance.now();
  try {
    const shape = await ask(openModels({ settings, store, concurrency: 1, budget: null, signal, log }), model.role);
    const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
    return [
      `${model.base_url} (${model.provider}) answered in ${seconds} s.`,
      shape,
      ...calls.slice(-1).flatMap((call) => usageNotes(call, model)),
      ...adaptations,
      await priceNote(model, calls),
      ...(await unlistedNote(model)),
    ].join(" ");
  } catch (error) {
    if (error instanceof Stopped) throw new ModelError(`${model.base_url} gave no answer in two minutes.`);
    if (!(error instanceof ModelError)) throw error;
    throw new ModelError([error.message, ...(await unlistedNote(model))].join(" "));
  } finally {
    await memory.close();
  }
}
