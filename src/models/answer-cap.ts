import type { StoredCall } from "../store/store.ts";
import { afterThinking } from "./output.ts";
import { generousTokens } from "./query.ts";
import type { RoleModel } from "./roles.ts";

/**
 * Tokens added to an agent's cap for thinking. OpenAI advises the second. The first is enough for most calls, and a
 * smaller cap takes less of a budget's reservation and of a rate limit.
 */
const ROOMS = [8000, 25_000, 60_000] as const;
export const ROOM_TO_THINK = ROOMS[0];
/** Fewer unseen tokens than this are a tokenizer's doing. */
const LEAST_THOUGHT = 100;
/** Below this there is no room for an answer. */
const LEAST_CAP = 256;

/** The cap that a call is first sent with. It is no part of the call's key, which holds the agent's own. */
export function firstCap(model: RoleModel, agentCap: number, learnedRoom = 0): number {
  const effort = model.reasoning_effort;
  const mayThink = effort === undefined ? model.provider !== "compatible" : effort !== "none";
  return model.max_tokens ?? agentCap + Math.max(learnedRoom, mayThink ? ROOM_TO_THINK : 0);
}

/** A model that repeats itself would fill any cap. */
function goesInCircles(text: string): boolean {
  return text.length > 600 && text.split(text.slice(-120)).length > 3;
}

/** A digit is often a token of its own, and so may each byte of a loop be. */
function mostTokensIn(text: string): number {
  const bytes = Buffer.byteLength(text);
  const single = goesInCircles(text) ? bytes : text.replace(/\D/g, "").length;
  return single + generousTokens(bytes - single);
}

/** The tokens that were billed and aren't in the answer itself. */
function thoughtIn({ text, finish, usage }: StoredCall): number {
  const answer = afterThinking(text);
  // Thinking that was cut off may have no tag, since some templates open it in the prompt.
  const seen = finish === "length" && !/^\s*(\{|```)/.test(answer) ? "" : answer;
  return usage.completion_tokens - mostTokensIn(seen);
}

function roomFor(thought: number): number {
  return thought < LEAST_THOUGHT ? 0 : (ROOMS.find((room) => room > 1.5 * thought) ?? ROOMS[2]);
}

/** The room that later calls should have from the start. One very long thought doesn't set the rule. */
export function roomShownBy(call: StoredCall): number {
  return Math.min(ROOMS[1], roomFor(thoughtIn(call)));
}

/** The cap to ask again with, after the last of `calls` was cut off. Null where a larger one wouldn't help. */
export function raisedCap(calls: readonly StoredCall[], agentCap: number): number | null {
  const capOf = (call: StoredCall | undefined): number => (call ? (call.max_tokens ?? agentCap) : agentCap - 1);
  const last = calls.at(-1) as StoredCall;
  const cap = capOf(last);
  const serverLoweredIt = cap <= capOf(calls.at(-2));
  if (last.finish !== "length" || serverLoweredIt) return null;
  const room = roomFor(thoughtIn(last));
  if (room > 0) return ROOMS.map((one) => agentCap + one).find((next) => next > cap && next >= agentCap + room) ?? null;
  // The first release went on to a shorter draft, and that is stored too.
  const isOwn = last.max_tokens !== undefined;
  return isOwn && calls.length === 1 && !goesInCircles(last.text) ? 2 * cap : null;
}

const CONTEXT = /(?:context length (?:is|of) |must be <= |\+ \d+ > )(\d+)/;
const PROMPT =
  /(?<!at least |\d)(\d+) (?:in the messages|input tokens|tokens from the input|`inputs` tokens|of text input|\+ \d+ >)/;
const OUTPUT_LIMIT = /(?:at most |\d > |less than or equal to `?|range of max_tokens is \[1, )(\d+)/;

/** A cap that a server would take, when its complaint is that the prompt and this cap are too much. Otherwise null. */
export function loweredCap(complaint: string, cap: number): number | null {
  const quotesCap = new RegExp(`\\b${cap}\\b`).test(complaint);
  const namesCap = /max_\w*tokens/.test(complaint);
  const [context, prompt, limit] = [CONTEXT, PROMPT, OUTPUT_LIMIT].map((one) => Number(one.exec(complaint)?.[1]));
  let fitting = Number.NaN;
  if (quotesCap && context && prompt) fitting = context - prompt;
  else if (namesCap && limit) fitting = limit;
  else if ((quotesCap && (namesCap || context)) || /request too large for/i.test(complaint)) fitting = cap >> 1;
  return fitting >= LEAST_CAP && fitting < cap ? fitting : null;
}
