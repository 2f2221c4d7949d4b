import { z } from "zod";
import { contentHash } from "../core/hash.ts";
import { shorten } from "../core/text.ts";
import type { StoredCall } from "../store/store.ts";
import { withEscapesMended } from "./escapes.ts";
import type { FailedAttempt, Reply } from "./models.ts";

export interface OutputSchema {
  json: object;
  text: string;
  /** Of the text, since the order of the fields shapes the answer. */
  hash: string;
}

const schemas = new WeakMap<z.ZodType, OutputSchema>();

/** Keeps to what strict structured output and grammar compilers take. */
function simplify({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  delete jsonSchema.default;
  if (jsonSchema.type === "object") jsonSchema.additionalProperties ??= false;
  if (jsonSchema.oneOf) {
    jsonSchema.anyOf = jsonSchema.oneOf;
    delete jsonSchema.oneOf;
  }
}

export function schemaOf(output: z.ZodType): OutputSchema {
  let schema = schemas.get(output);
  if (!schema) {
    const { $schema: _, ...json } = z.toJSONSchema(output, { io: "input", override: simplify });
    const text = JSON.stringify(json);
    schema = { json, text, hash: contentHash(text) };
    schemas.set(output, schema);
  }
  return schema;
}

/** A lone surrogate can't be written as UTF-8, and would keep an export from loading. */
export function wellFormed(text: string): string {
  return text.replace(/\p{Surrogate}/gu, "\ufffd");
}

function parsed(written: string): unknown {
  const text = withEscapesMended(written);
  try {
    if (!/\\ud/i.test(text)) return JSON.parse(text);
    return JSON.parse(text, (_, value) => (typeof value === "string" ? wellFormed(value) : value));
  } catch {
    return undefined;
  }
}

/** Just past the brace that closes the one at `start`, or -1. */
function endOfObject(text: string, start: number): number {
  let depth = 0;
  let quoted = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (quoted && char === "\\") at++;
    else if (char === '"') quoted = !quoted;
    else if (!quoted && char === "{") depth++;
    else if (!quoted && char === "}" && --depth === 0) return at + 1;
  }
  return -1;
}

/** Some templates open the tag in the prompt, so only its end is looked for. Drafts inside it are no answer. */
export function afterThinking(text: string): string {
  const opened = /^\s*<think(ing)?>/.test(text);
  if (!opened && /^\s*(\{|```)/.test(text)) return text;
  const end = /<\/think(ing)?>/.exec(text);
  if (end) return text.slice(end.index + end[0].length);
  return opened ? "" : text;
}

/** The JSON in a reply: all of it, or else each outermost object amid prose and fences, the last first. */
function candidatesIn(raw: string): unknown[] {
  const whole = parsed(raw);
  if (whole !== undefined) return [whole];
  const text = afterThinking(raw);
  const found: unknown[] = [];
  const opening = /\{\s*"/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const end = endOfObject(text, match.index);
    if (end < 0) break;
    found.push(parsed(text.slice(match.index, end)));
    opening.lastIndex = end;
  }
  return found.filter((value) => value !== undefined).reverse();
}

const FAILURES = {
  length: ["truncated", "The answer was cut off at the length limit. Give a shorter one."],
  refusal: ["refused", "The model declined to answer."],
  overflow: ["overflow", "The prompt does not fit in the model's context."],
} as const;

export function replyOf<Output>({ text, finish }: StoredCall, output: z.ZodType<Output>): Reply<Output> {
  const failed = (failure: FailedAttempt["failure"], reason: string): FailedAttempt => ({
    ok: false,
    failure,
    reason,
    raw: text,
  });
  if (finish !== "stop") return failed(FAILURES[finish][0], FAILURES[finish][1]);
  let issues: z.core.$ZodIssue[] | undefined;
  for (const candidate of candidatesIn(text)) {
    const result = output.safeParse(candidate);
    if (result.success) return { ok: true, value: result.data };
    issues ??= result.error.issues;
  }
  if (!issues) return failed("unparsed", "The answer is not valid JSON. Reply with one JSON object and nothing else.");
  const wrong = issues.map(({ path, message }) => `${path.join(".") || "the answer"}: ${message}`).join("; ");
  return failed("unparsed", `The answer's JSON has the wrong shape (${shorten(wrong, 500)}).`);
}
