import { contentHash } from "../../core/hash.ts";
import { type Completion, completionBody, readCompletion } from "./completion.ts";
import { connectOpenAi } from "./openai-client.ts";
import { accepted, type Block, type Provider, plainMessages, plainText } from "./provider.ts";

/** A cached prefix is found only at a breakpoint of the new request, and the last 80 are looked at. */
const TURNS_MARKED = 64;

/**
 * Requests with one key go to one machine, which takes only so many a minute. So a dialogue's calls are keyed by
 * their instructions and case, and the others by their instructions.
 */
function cacheKey(blocks: readonly Block[]): string {
  const shared = blocks.some(({ cache }) => cache === "turn") ? 2 : 1;
  return contentHash(plainText(blocks.slice(0, shared))).slice(0, 32);
}

export const openai: Provider = {
  chatBody(prompt, model, dialect) {
    const blocks = prompt.messages.flatMap((message) => message.blocks);
    const routing = accepted({ prompt_cache_key: cacheKey(blocks) }, dialect);
    if (!dialect.takesBreakpoints) {
      return completionBody(prompt, model, dialect, { messages: plainMessages(prompt), ...routing });
    }
    const recent = new Set(blocks.filter(({ cache }) => cache === "turn").slice(-TURNS_MARKED));
    const part = (block: Block) => ({
      type: "text",
      text: block.text,
      ...((block.cache === "prefix" || recent.has(block)) && { prompt_cache_breakpoint: { mode: "explicit" } }),
    });
    return completionBody(prompt, model, dialect, {
      messages: prompt.messages.map((message) => ({ role: message.role, content: message.blocks.map(part) })),
      // The implicit breakpoint would pay to write the end of every prompt, which no other call shares.
      prompt_cache_options: { mode: "explicit" },
      ...routing,
    });
  },
  readChat: (body, asked) => readCompletion(body as Completion, asked),
  connect: connectOpenAi,
};
