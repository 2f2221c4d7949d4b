import { type Completion, completionBody, readCompletion } from "./completion.ts";
import { connectOpenAi } from "./openai-client.ts";
import { type Block, type Provider, plainText } from "./provider.ts";

/** A cached prefix is found only at a breakpoint of the new request, and the last 80 are looked at. */
const TURNS_MARKED = 64;

export const openai: Provider = {
  chatBody(prompt, model, dialect) {
    if (!dialect.takesBreakpoints) {
      const messages = prompt.messages.map(({ role, blocks }) => ({ role, content: plainText(blocks) }));
      return completionBody(prompt, model, dialect, { messages });
    }
    const turns = prompt.messages.flatMap(({ blocks }) => blocks).filter(({ cache }) => cache === "turn");
    const recent = new Set(turns.slice(-TURNS_MARKED));
    const part = (block: Block) => ({
      type: "text",
      text: block.text,
      ...((block.cache === "prefix" || recent.has(block)) && { prompt_cache_breakpoint: { mode: "explicit" } }),
    });
    return completionBody(prompt, model, dialect, {
      messages: prompt.messages.map(({ role, blocks }) => ({ role, content: blocks.map(part) })),
      // The implicit breakpoint would pay to write the end of every prompt, which no other call shares.
      prompt_cache_options: { mode: "explicit" },
    });
  },
  readChat: (body, asked) => readCompletion(body as Completion, asked),
  connect: connectOpenAi,
};
