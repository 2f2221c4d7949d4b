import { reportedTokens } from "../query.ts";
import { type Completion, completionBody, readCompletion } from "./completion.ts";
import { connectOpenAi } from "./openai-client.ts";
import { type Provider, plainMessages } from "./provider.ts";

const CUT_PROMPT_ADVICE =
  "The server cut a prompt to fit its context. Raise it (Ollama: OLLAMA_CONTEXT_LENGTH) and set context_tokens.";

/**
 * Ollama drops what doesn't fit its context, and says nothing. The count gives it away by being far too small for the
 * text, or somewhat too small and at the context's size, a power of two. A whole prompt may be that long by chance.
 */
function promptWasCut(completion: Completion, promptBytes: number): boolean {
  const counted = reportedTokens(completion.usage?.prompt_tokens);
  if (counted === null) return false;
  const bytesPerToken = promptBytes / counted;
  const shortOfLimit = 2 ** Math.round(Math.log2(counted)) - counted;
  const nearALimit = counted > 2000 && Math.abs(shortOfLimit) <= 4;
  if (nearALimit && bytesPerToken > 6) return true;
  if (completion.system_fingerprint !== "fp_ollama") return false;
  return (nearALimit && (shortOfLimit === 0 || bytesPerToken > 4.6)) || (promptBytes > 8192 && bytesPerToken > 7);
}

/** Any server that speaks OpenAI's protocol. It is sent only what nearly all of them take. */
export const compatible: Provider = {
  chatBody: (prompt, model, dialect) => completionBody(prompt, model, dialect, { messages: plainMessages(prompt) }),
  readChat(body, asked) {
    const result = readCompletion(body as Completion, asked);
    if ("fault" in result || !promptWasCut(body as Completion, asked.promptBytes)) return result;
    return { ...result, finish: "overflow", advice: CUT_PROMPT_ADVICE };
  },
  connect: connectOpenAi,
};
