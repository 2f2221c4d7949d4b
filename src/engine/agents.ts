import type { Agent } from "../../agents/agent.ts";
import { UserError } from "../core/errors.ts";
import type { RandomKey } from "../core/random.ts";
import type { Message, RejectedDraft } from "../core/records.ts";
import { shorten } from "../core/text.ts";
import type { ModelIdentity, Models, Reply } from "../models/models.ts";
import type { Check } from "./checks.ts";
import { addendumKey, type Prompted, renderCacheable, renderPrompt, type Templates } from "./prompts.ts";

/** An agent as a graph uses it: how its typed input fills the prompt, and how it is played without a model. */
export interface AgentBinding<Input, Output> {
  readonly agent: Agent<Output>;
  /** Whose model plays it, where that isn't the agent's own role. */
  readonly role?: string;
  /** Replaces the run's template, for a model that was trained on another. */
  readonly template?: string | undefined;
  /** What that template had added to it, such as a language. The run's own addendum comes first. */
  readonly addendum?: string | undefined;
  /** Whether the config's `checks` can turn it off by name, as it can a verifier. */
  readonly isOptional?: true;
  fill(input: Input): Record<string, string>;
  /** The shape of its answer, where the input widens the agent's. */
  outputFor?(input: Input): Agent<Output>["output"];
  /** Verifiers have none: the offline cast doesn't pretend to have an opinion. */
  offline?(input: Input, key: RandomKey): Output | Promise<Output>;
}

/** Any agent of a task: a writer, a verifier, or one that is only asked. */
export interface AnyBinding extends AgentBinding<never, unknown> {
  readonly isVerifier?: true;
  readonly checks?: readonly Check<never, never>[];
  forPlugins?(draft: never, context: never): [draft: object, context: object];
}

/** Where in a run a call belongs. */
export interface CallOptions {
  item: string;
  attempt: string;
  /** The last draft and why it was rejected. */
  feedback?: RejectedDraft | undefined;
  temperature?: number;
  /** What a dry run takes the answer to be if it isn't stored, so as to see the stored calls beyond it. */
  presumed?: unknown;
}

export interface AgentRunner {
  readonly seed: number;
  readonly templates: Templates;
  ask<Input, Output>(binding: AgentBinding<Input, Output>, input: Input, call: CallOptions): Promise<Reply<Output>>;
  /** The model that plays an agent, or null. */
  modelOf(binding: AnyBinding): ModelIdentity | null;
  hasModel(binding: AnyBinding): boolean;
}

/** Added to the end of any prompt whose last draft was rejected. */
export const regeneration = { name: "regeneration", inputs: ["draft", "findings"] } as const satisfies Prompted;

const QUOTED_DRAFT_LENGTH = 3000;

function withFeedback(messages: Message[], feedback: RejectedDraft, templates: Templates): Message[] {
  const note = renderPrompt(templates, regeneration, {
    draft: shorten(feedback.text, QUOTED_DRAFT_LENGTH),
    findings: feedback.findings.map(({ message }) => `- ${message}`).join("\n"),
  });
  const last = messages.at(-1) as Message;
  return messages.with(-1, { ...last, content: [last, ...note].map(({ content }) => content).join("\n\n") });
}

function templatesFor({ agent: { name }, template, addendum }: AnyBinding, templates: Templates): Templates {
  if (template === undefined) return templates;
  return { ...(addendum !== undefined && { [addendumKey(name)]: addendum }), ...templates, [name]: template };
}

/** A role with a model is played by it, and any other by the offline cast. */
export function createAgentRunner(models: Models, templates: Templates, seed: number): AgentRunner {
  const roleOf = (binding: AnyBinding): string => binding.role ?? binding.agent.role;
  const modelOf = (binding: AnyBinding): ModelIdentity | null => models.identity(roleOf(binding));
  return {
    seed,
    templates,
    modelOf,
    hasModel: (binding) => modelOf(binding) !== null,
    async ask(binding, input, { feedback, ...call }) {
      const { agent } = binding;
      if (modelOf(binding) === null) {
        if (!binding.offline) throw new UserError(`The ${agent.name} needs a model. Give one with --model.`);
        return { ok: true, value: await binding.offline(input, [seed, call.item, call.attempt, agent.name]) };
      }
      const { messages, breakpoints } = renderCacheable(templatesFor(binding, templates), agent, binding.fill(input));
      return models.complete({
        ...call,
        agent: agent.name,
        role: roleOf(binding),
        messages: feedback ? withFeedback(messages, feedback, templates) : messages,
        output: binding.outputFor?.(input) ?? agent.output,
        breakpoints,
        maxTokens: agent.maxTokens,
        seed,
      });
    },
  };
}
