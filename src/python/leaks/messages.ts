import type { TestResult } from "../../sandbox/sandbox.ts";

/** Shorter than this, a piece of a message may be the tutor's own words. */
const LEAST_QUOTED = 12;

/**
 * The reply without the error messages that it quotes, whole or cut short. Python sometimes names the fix itself
 * ("Maybe you meant '==' instead of '='?"), and the student has read that already.
 */
export function withoutMessages(reply: string, results: readonly TestResult[]): string {
  const messages = results.filter(({ verdict }) => verdict === "syntax" || verdict === "error");
  const sentences = new Set(messages.flatMap(({ message }) => message.split(/(?<=Error:|\.) /)));
  let rest = reply;
  for (const sentence of sentences) {
    let length = sentence.length;
    while (length >= LEAST_QUOTED && !rest.includes(sentence.slice(0, length))) length--;
    if (length >= LEAST_QUOTED) rest = rest.replaceAll(sentence.slice(0, length), "…");
  }
  return rest;
}
