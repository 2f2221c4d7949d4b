import { ModelError } from "../core/errors.ts";
import { uniform } from "../core/random.ts";
import { ROOM_TO_THINK } from "./answer-cap.ts";
import type { RoleModel } from "./roles.ts";
import { TIMED_OUT, type TransportError, type TransportErrorKind } from "./transport-errors.ts";

/** What one role's calls have shown of its server. */
export interface Health {
  answers: number;
  slowestMs: number;
  /** Calls given up since the last answer. */
  givenUp: number;
  /** Set once every call would fail. */
  fatal: ModelError | null;
}

const LONGEST_CALL_MS = 600_000;
const LONGEST_FLEX_CALL_MS = 900_000;
/** Caps the wait between tries, whatever Retry-After asks for. */
const LONGEST_WAIT_MS = 60_000;
const MOST_GIVEN_UP = 20;

/** With a fifth of all requests failing, nine tries lose one call in two million. */
const RETRIES: Partial<Record<TransportErrorKind, { tries: number; firstMs: number; longestMs: number }>> = {
  server: { tries: 9, firstMs: 100, longestMs: 5000 },
  lost: { tries: 9, firstMs: 100, longestMs: 5000 },
  throttled: { tries: 20, firstMs: 200, longestMs: 20_000 },
  crowded: { tries: 20, firstMs: 200, longestMs: 5000 },
  // About a minute, for a server to restart.
  unreached: { tries: 20, firstMs: 250, longestMs: 5000 },
};
/** Flex turns calls away for as long as it has no capacity. This waits about half an hour. */
const FLEX_RETRY = { tries: 48, firstMs: 200, longestMs: 60_000 };
/** A server that was never reached is more likely misnamed than down. */
const TRIES_TO_FIRST_REACH = 2;

const isFlex = (model: RoleModel): boolean => (model.extra_body?.service_tier ?? model.service_tier) === "flex";

export function longestWaitMs(model: RoleModel): number {
  if (model.timeout_seconds !== undefined) return model.timeout_seconds * 1000;
  return isFlex(model) ? LONGEST_FLEX_CALL_MS : LONGEST_CALL_MS;
}

/**
 * Unless the user set one: a hung call is dropped sooner once the pace is known, and each try gets twice as long.
 * Flex has no steady pace, and neither has a model that thinks.
 */
export function timeoutMs(model: RoleModel, { answers, slowestMs }: Health, lost: number, maxTokens: number): number {
  const isSteady = model.timeout_seconds === undefined && !isFlex(model) && maxTokens <= ROOM_TO_THINK;
  if (!isSteady || answers < 10) return longestWaitMs(model);
  return Math.min(LONGEST_CALL_MS, Math.max(60_000, 5 * slowestMs) * 2 ** lost);
}

/** How long to wait after a call's `count`th fault of this kind, or null to give up. */
export function backoffMs(
  model: RoleModel,
  fault: TransportError,
  count: number,
  retryAfterMs: number | null,
  jitterKey: string,
): number | null {
  const retry = fault.kind === "throttled" && isFlex(model) ? FLEX_RETRY : RETRIES[fault.kind];
  if (!retry || count >= (fault.everReached === false ? TRIES_TO_FIRST_REACH : retry.tries)) return null;
  const backoff = Math.min(retry.longestMs, retry.firstMs * 2 ** (count - 1)) * (0.5 + uniform([jitterKey, count]) / 2);
  return Math.min(LONGEST_WAIT_MS, Math.max(backoff, retryAfterMs ?? 0));
}

function refusedSetting(message: string, { service_tier, reasoning_effort }: RoleModel): string | undefined {
  if (service_tier && /service.tier/i.test(message)) return "Leave out --service-tier, or choose a model that has it.";
  return reasoning_effort && /effort/.test(message) ? "Give another --reasoning-effort, or none." : undefined;
}

function fatalRemedy(kind: TransportErrorKind, model: RoleModel, hasKey: boolean): string | undefined {
  const keyRemedy = model.api_key_env
    ? `${hasKey ? "Check the key" : "Set a key"} in ${model.api_key_env}.`
    : "This host is not the default one, so it got no key: name the key's variable in the role's api_key_env.";
  const remedies: Partial<Record<TransportErrorKind, string>> = {
    key: `The server refused access. ${keyRemedy}`,
    credit:
      "The account is out of credit, or at its spend limit. Add credit or raise the limit, then run the same command to continue.",
    model: `Check the model's name (--model): ${model.base_url}/models lists them.`,
    url: "Check the base URL (--base-url), which usually ends in /v1, and the model's name.",
    unreached: "The server can't be reached. Check the base URL (--base-url), and that the server is running.",
  };
  return remedies[kind];
}

/** The error for a call that is given up. It is fatal when the fault, or a long row of them, says that all will fail. */
export function giveUp(
  { kind, message }: TransportError,
  model: RoleModel,
  health: Health,
  hasKey: boolean,
): ModelError {
  const what = `"${model.name}" at ${model.base_url} (the ${model.role} role): ${message.replace(/\.$/, "")}.`;
  const remedy =
    fatalRemedy(kind, model, hasKey) ??
    (kind === "request" ? refusedSetting(message, model) : undefined) ??
    (health.givenUp >= MOST_GIVEN_UP
      ? `${MOST_GIVEN_UP} calls in a row have failed. Check the server and the model's settings, then run the same command.`
      : undefined);
  if (remedy === undefined) {
    const hint = message === TIMED_OUT ? " If the model is slow, raise timeout_seconds or lower --concurrency." : "";
    return new ModelError(`${what}${hint} The next run tries again.`);
  }
  health.fatal ??= new ModelError(`${what} ${remedy}`, { fatal: true });
  return health.fatal;
}
