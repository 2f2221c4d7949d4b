import type { StoredCall, Usage } from "../store/store.ts";
import type { TransportError } from "./transport-errors.ts";

export type Completed = Pick<StoredCall, "text" | "finish" | "usage" | "max_tokens"> & {
  /** Something that the user should change, logged once. */
  advice?: string;
};

/** A 200 that held no answer. `billed` is null where the server didn't say, but may have charged. */
export interface EmptyResponse {
  fault: TransportError;
  billed: Usage | null;
}

/** One thing to ask a server, a chat completion or an embedding, as the sender sees it. */
export interface Query {
  path: string;
  /** No tokenizer makes more of the prompt than this. */
  mostPromptTokens: number;
  likelyPromptTokens: number;
  /** It falls when the server says that it is too large. */
  readonly maxTokens: number;
  /** The body as the server is now known to want it. */
  body(): Record<string, unknown>;
  /** Learns from the server's complaint about a body, and says whether the next one will differ. */
  adapt(complaint: string, sent: Record<string, unknown>): boolean;
  read(body: object): Completed | EmptyResponse;
}

export const NO_USAGE: Usage = { prompt_tokens: 0, cached_tokens: 0, completion_tokens: 0 };

/** English and code come to about four bytes a token. */
export const likelyTokens = (bytes: number): number => Math.ceil(bytes / 4);
/** For a server that reports no usage: about twice the likely count, to keep a budget on the safe side. */
export const generousTokens = (bytes: number): number => Math.ceil(bytes / 2);

export function reportedTokens(value: unknown): number | null {
  return typeof value === "number" && Number.isFinite(value) && value > 0 ? Math.ceil(value) : null;
}
