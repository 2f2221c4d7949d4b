import type { Log } from "../core/log.ts";
import { uniform } from "../core/random.ts";
import { loweredCap } from "./answer-cap.ts";
import type { ModelRequest } from "./models.ts";
import { schemaOf, wellFormed } from "./output.ts";
import { adaptDialect, type Dialect } from "./providers/dialect.ts";
import type { Block, ChatPrompt } from "./providers/provider.ts";
import { providerOf } from "./providers/providers.ts";
import { likelyTokens, type Query } from "./query.ts";
import type { RoleModel } from "./roles.ts";

type Messages = ChatPrompt["messages"];

const SCHEMA_NOTE = "Reply with one JSON object, and nothing else, that follows this JSON Schema:\n";
/** What a chat template may add: role markers, and a system prompt of its own. */
const TEMPLATE_TOKENS = { each: 16, once: 128 };

/** Cuts each message at its breakpoints. No block is blank, since Anthropic refuses those. */
function inBlocks({ messages, breakpoints = [] }: ModelRequest<unknown>): Messages {
  return messages.map(({ role, content }, index) => {
    const blocks: Block[] = [];
    let from = 0;
    for (const { offset, kind } of breakpoints.filter(({ message }) => message === index)) {
      const to = content.slice(offset).trim() ? offset : content.length;
      if (!content.slice(from, to).trim()) continue;
      blocks.push({ text: wellFormed(content.slice(from, to)), cache: kind });
      from = to;
    }
    if (from < content.length || blocks.length === 0) blocks.push({ text: wellFormed(content.slice(from)) });
    return { role, blocks };
  });
}

function withEnding({ role, blocks }: Messages[number], ending: string): Messages[number] {
  const last = blocks.at(-1) as Block;
  return { role, blocks: blocks.with(-1, { ...last, text: last.text + ending }) };
}

/** In the first message, so that it lies in the prefix that calls share. */
function withSchema(messages: Messages, schema: string): Messages {
  return messages.map((message, at) => (at > 0 ? message : withEnding(message, `\n\n${SCHEMA_NOTE}${schema}`)));
}

function withoutSystemRole(messages: Messages): Messages {
  const [first, second, ...rest] = messages;
  if (first?.role !== "system" || second?.role !== "user") return messages;
  return [{ role: "user", blocks: [...withEnding(first, "\n\n").blocks, ...second.blocks] }, ...rest];
}

export function chatQuery(request: ModelRequest<unknown>, model: RoleModel, dialect: Dialect, log: Log): Query {
  const provider = providerOf(model);
  const schema = schemaOf(request.output);
  const messages = inBlocks(request);
  const promptBytes = request.messages.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
  const schemaBytes = Buffer.byteLength(schema.text) + SCHEMA_NOTE.length + 2;
  let maxTokens = model.max_tokens ?? request.maxTokens;
  // 31 bits, since servers read it as signed or unsigned, and llama.cpp takes all ones for "random".
  const seed = Math.floor(uniform([request.seed, request.item, request.attempt]) * 2 ** 31);
  let used = dialect;

  function bodyIn(spoken: Dialect): Record<string, unknown> {
    const isEnforced = spoken.format === "json_schema";
    const described = isEnforced ? messages : withSchema(messages, schema.text);
    const prompt: ChatPrompt = {
      agent: request.agent,
      messages: spoken.takesSystemRole ? described : withoutSystemRole(described),
      schema: isEnforced ? schema : null,
      maxTokens,
      temperature: request.temperature ?? model.temperature,
      seed,
    };
    return provider.chatBody(prompt, model, spoken);
  }

  return {
    path: model.provider === "anthropic" ? "/messages" : "/chat/completions",
    // A token is at least a byte.
    mostPromptTokens: promptBytes + schemaBytes + TEMPLATE_TOKENS.once + TEMPLATE_TOKENS.each * messages.length,
    likelyPromptTokens: likelyTokens(promptBytes),
    get maxTokens() {
      return maxTokens;
    },
    body() {
      used = { ...dialect, refused: new Set(dialect.refused) };
      return bodyIn(used);
    },
    adapt(complaint, sent) {
      const lowered = loweredCap(complaint, maxTokens);
      if (lowered !== null) {
        maxTokens = lowered;
        return true;
      }
      const before = JSON.stringify(bodyIn(dialect));
      const change = adaptDialect(dialect, complaint, used);
      const after = JSON.stringify(bodyIn(dialect));
      if (after !== before) log.info({ model: model.name, agent: request.agent }, `To suit the server, ${change}.`);
      return change !== null && after !== JSON.stringify(sent);
    },
    read: (body) => provider.readChat(body, { promptBytes, schemaBytes, maxTokens }),
  };
}
