import { z } from "zod";
import { ROLES } from "../../agents/agent.ts";

/** These would break the output cap, and with it the budget, or the reading of the answer. */
const OWN_FIELDS = ["model", "messages", "input", "max_tokens", "max_completion_tokens", "n", "best_of", "stream"];

const dollars = z.number().nonnegative();
const count = z.int().positive();

const ModelOptions = z
  .strictObject({
    name: z.string().min(1).describe('The model as its server names it, or "offline" for the offline cast.'),
    provider: z
      .enum(["openai", "anthropic", "compatible"])
      .describe("The API to speak. Default: the host's own, or compatible."),
    base_url: z
      .string()
      .min(1)
      .describe(
        "The endpoint. Default: OPENAI_BASE_URL, then OpenAI's; for anthropic, ANTHROPIC_BASE_URL, then its own.",
      ),
    api_key_env: z
      .string()
      .regex(/^[A-Za-z_]\w*$/, "Give the name of an environment variable, not the key")
      .describe("The environment variable that holds the key. Default: the provider's usual one, for its host only."),
    headers: z
      .record(
        z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/),
        z.string().regex(/^[\x20-\x7e]*$/, "A header is one line of ASCII"),
      )
      .describe(`Further headers for every request. \${NAME} stands for an environment variable.`),
    service_tier: z
      .enum(["default", "flex"])
      .describe("flex is OpenAI's slower tier, at half price. Default: the account's."),
    revision: z.string().describe("A label to change when the name stays but the weights don't: calls are made anew."),
    temperature: z.number().min(0).max(2).describe("Default: the server's."),
    top_p: z.number().gt(0).max(1).describe("Default: the server's."),
    max_tokens: count.describe(
      "A fixed cap on an answer, thinking included. Default: each agent's own, raised as needed.",
    ),
    reasoning_effort: z.string().min(1).describe('For reasoning models: "low", "medium" and so on.'),
    extra_body: z
      .record(z.string(), z.unknown())
      .refine((body) => !OWN_FIELDS.some((field) => field in body), `It can't set ${OWN_FIELDS.join(", ")}`)
      .describe("Further fields for every request, such as top_k."),
    structured_output: z
      .enum(["json_schema", "json_object", "prompt"])
      .describe("How the answer's shape is asked for. Default: json_schema, or the next that the server accepts."),
    context_tokens: count.describe("The server's context size. A prompt that can't fit fails without being sent."),
    timeout_seconds: z
      .number()
      .positive()
      .max(86_400)
      .describe("For a whole answer. Default: 600, and less once the model's pace is known."),
    price: z
      .strictObject({
        input: dollars,
        cached_input: dollars.optional(),
        cache_write: dollars.optional(),
        output: dollars,
      })
      .describe("US dollars for a million tokens. Default: the listed price, where there is one."),
    requests_per_minute: z.number().positive().describe("Shared by the roles with this model and endpoint."),
    tokens_per_minute: z.number().positive().describe("Counts each prompt and its cap, as providers do."),
  })
  .partial();
export type ModelOptions = z.infer<typeof ModelOptions>;

/** A model's name, or its name and settings. */
export const RoleSettings = z.union([z.string().min(1), ModelOptions]);
export type RoleSettings = z.infer<typeof RoleSettings>;

export const ModelSettings = z.strictObject({
  model: RoleSettings.optional().describe("The model for every role. With none, the offline cast runs."),
  roles: z
    .partialRecord(z.enum([...ROLES, "embedding"]), RoleSettings)
    .default({})
    .describe('What differs from `model` for a role. "embedding" has a model only when it is named here.'),
  keep_prompts: z.boolean().default(false).describe("Store each call's messages beside its answer."),
});
export type ModelSettings = z.infer<typeof ModelSettings>;
