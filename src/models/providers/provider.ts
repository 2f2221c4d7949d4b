import type { Message } from "../../core/records.ts";
import type { OutputSchema } from "../output.ts";
import type { Completed, EmptyResponse } from "../query.ts";
import type { RoleModel } from "../roles.ts";
import type { Dialect } from "./dialect.ts";
import type { Post } from "./http.ts";

/** A stretch of a message. `cache` says what ends with it, if later calls are likely to begin the same way. */
export interface Block {
  text: string;
  cache?: "prefix" | "turn";
}

/** What to ask, in no provider's terms. */
export interface ChatPrompt {
  agent: string;
  messages: { role: Message["role"]; blocks: Block[] }[];
  /** Null when the answer's shape is described in the messages alone. */
  schema: OutputSchema | null;
  maxTokens: number;
  temperature: number | undefined;
  seed: number;
}

/** What is known of a request, for judging its answer and for guessing a usage that isn't reported. */
export interface Asked {
  promptBytes: number;
  schemaBytes: number;
  maxTokens: number;
}

/** One API. Only `connect` touches the network, so a batch builds and reads its calls as a single request does. */
export interface Provider {
  chatBody(prompt: ChatPrompt, model: RoleModel, dialect: Dialect): Record<string, unknown>;
  readChat(body: object, asked: Asked): Completed | EmptyResponse;
  connect(model: RoleModel): Promise<Post>;
}

export const plainText = (blocks: readonly Block[]): string => blocks.map(({ text }) => text).join("");

export const plainMessages = ({ messages }: ChatPrompt): Message[] =>
  messages.map(({ role, blocks }) => ({ role, content: plainText(blocks) }));

/** Those fields that have a value, and that the server isn't known to refuse. */
export function accepted(fields: Record<string, unknown>, { refused }: Dialect): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(fields).filter(([name, value]) => value !== undefined && !refused.has(name)),
  );
}
