import { shorten } from "../core/text.ts";

export type TransportErrorKind =
  // Worth another try.
  | "throttled"
  | "crowded"
  | "server"
  | "lost"
  | "unreached"
  // Failed attempts: the same prompt would fail again.
  | "overflow"
  | "refusal"
  | "length"
  // The request is at fault: a setting, perhaps.
  | "request"
  // Every call would fail.
  | "key"
  | "credit"
  | "model"
  | "url";

export interface TransportError {
  kind: TransportErrorKind;
  /** The server's words, which may echo the key. */
  message: string;
  /** For "unreached": whether any connection to the server has been made. */
  everReached?: boolean;
}

export const TIMED_OUT = "no answer in time";

const NO_CREDIT =
  /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_exceeded|billing_hard_limit|credit balance is too low|spend_limit_reached|specified (workspace )?API usage limits/i;
/** llama.cpp's slots share one cache. When they fill it together, each fails, though each would fit alone. */
const CROWDED = /context size has been exceeded|no slot available/i;
const CUT_OFF = /max_tokens or model output limit was reached/i;
/** Few servers have a code for it, and each has its own words. */
const OVERFLOW = [
  /exceed_context_size|context_length_exceeded/i,
  /maximum (context|model|prompt) length/i,
  /exceeds? (the )?(available )?context|context (window|size|length).{0,30}exceed|context (the )?overflows/i,
  /(longer|greater) than the (model.s )?context length/i,
  /(prompt|input)( \(\d+ tokens\))? is too (long|large)|input token count.*exceeds/i,
  /`max_new_tokens` must be|prompt has \d+ tokens, but/i,
];
const FILTERED = /content_filter|content_policy|invalid_prompt|requires moderation/i;
const WRONG_KEY = /invalid_api_key|(incorrect|invalid) api key|api key (is )?not valid/i;
const WRONG_MODEL =
  /model_not_found|"message":"model: |invalid model|unknown model|not a valid model|no such model|model\b.{0,120}(not found|does not exist|not exist)/i;

function kindOf(status: number, text: string): TransportErrorKind {
  if (status === 402 || NO_CREDIT.test(text)) return "credit";
  // A request that is larger than a whole minute's allowance will never pass.
  if (status === 429) return /request too large/i.test(text) ? "request" : "throttled";
  if (status >= 500 && CROWDED.test(text)) return "crowded";
  // An overload lasts for minutes, and eases when fewer calls are sent.
  if (status === 529 || ((status >= 500 || status < 300) && /overloaded/i.test(text))) return "throttled";
  if (CUT_OFF.test(text)) return "length";
  if (status === 413 || OVERFLOW.some((words) => words.test(text))) return "overflow";
  if (status < 500 && FILTERED.test(text)) return "refusal";
  if (status >= 500 || status === 408 || status === 409) return "server";
  if (status === 401 || WRONG_KEY.test(text)) return "key";
  if (WRONG_MODEL.test(text)) return "model";
  if (status === 403) return "key";
  if (status === 404 || status === 405 || (status >= 300 && status < 400)) return "url";
  if (status >= 400) return "request";
  return /rate_limit_exceeded|slow_down/.test(text) ? "throttled" : "server";
}

/** Reads an error body of any server's shape. One that came in a 200 may name its real status. */
export function transportErrorOf(status: number, body: unknown): TransportError {
  const outer = (Array.isArray(body) ? body[0] : body) as { error?: unknown } | null | undefined;
  const error = outer?.error ?? outer ?? "";
  const { message, code, metadata } = error as { message?: unknown; code?: unknown; metadata?: { raw?: unknown } };
  const text = typeof error === "string" ? error : JSON.stringify(error);
  const meant = status < 300 && Number(code) >= 400 && Number(code) < 600 ? Number(code) : status;
  // OpenRouter says only "Provider returned error", and keeps the cause apart.
  const cause = metadata?.raw
    ? `: ${typeof metadata.raw === "string" ? metadata.raw : JSON.stringify(metadata.raw)}`
    : "";
  const said = typeof message === "string" ? message + cause : text;
  return { kind: kindOf(meant, text), message: `${meant} ${said}`.trim() };
}

const HIDDEN = "[key]";
const QUOTED_LENGTH = 400;

const hide = (text: string, secrets: readonly string[]): string =>
  secrets.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN), text);

/** A server's words, fit for a log or an error. Providers echo a wrong key whole, or with its middle starred out. */
export function quotable(message: string, secrets: readonly string[]): string {
  const hidden = hide(
    message,
    secrets.filter(({ length }) => length >= 4),
  );
  const line = shorten(hidden, 4 * QUOTED_LENGTH).replace(/[\s\p{Cc}]+/gu, " ");
  return shorten(line.replace(/[\w-]*\*{3,}[\w-]*|\bsk-[\w.-]{6,}/g, HIDDEN), QUOTED_LENGTH);
}

/** A placeholder such as "ollama" or "anything" is a word that an answer may well use, and is no secret. */
export function withoutKey(answer: string, secrets: readonly string[]): string {
  return hide(
    answer,
    secrets.filter((key) => key.length >= 12 || (key.length >= 8 && /\d/.test(key))),
  );
}
