import type { RoleModel } from "../roles.ts";
import { NAMES_A_BOUND } from "./bounds.ts";

/** How a server wants to be asked. It is learned from the server's complaints, and is no part of a call's key. */
export interface Dialect {
  /** Ollama reads only the first, and OpenAI's reasoning models take only the second. */
  cap: "max_tokens" | "max_completion_tokens";
  format: NonNullable<RoleModel["structured_output"]>;
  takesBounds: boolean;
  takesBreakpoints: boolean;
  takesSystemRole: boolean;
  refused: Set<string>;
}

const OPTIONAL_FIELDS = ["temperature", "top_p", "seed", "reasoning_effort", "effort", "prompt_cache_key"];
const REFUSED =
  /unsupported|not support|n't support|unrecognized|unknown|not (permitted|allowed)|extra|deprecated|only the default|cannot both|may only be/i;
/** The user asked for an effort that this model lacks. To leave the field out would buy another than they chose. */
const REFUSED_EFFORT =
  /unsupported.value|invalid.value|supported (values|levels)|(does not|n't) support (effort level )?['"]/i;
/** Narrow, since a server that ignores the other name would be left with no cap. */
const WANTS_OTHER_CAP = /use\W+max_completion_tokens|unsupported parameter\W+max_tokens|max_tokens\W+is not supported/i;
/** As Azure's older API versions say. */
const LACKS_OTHER_CAP = /(unrecognized|unknown)[\w\s]*\W+max_completion_tokens/i;
const NO_SYSTEM_ROLE =
  /(system|developer)\W+(role|messages?|prompts?|instructions?).{0,30}(not |n't |un)(supported|enabled|allowed)|(not|n't) support.{0,20}\bsystem\b|roles must alternate|only user and assistant roles/i;
const NO_FORMAT =
  /response.format|output.(config.)?format|json.schema|json.object|json mode|structured.output|grammar/i;

export function firstDialect({ provider, structured_output }: RoleModel): Dialect {
  return {
    cap: provider === "openai" ? "max_completion_tokens" : "max_tokens",
    format: structured_output ?? "json_schema",
    takesBounds: provider !== "anthropic",
    takesBreakpoints: provider !== "compatible",
    takesSystemRole: true,
    refused: new Set(),
  };
}

/**
 * Changes the dialect to avoid a complaint about a request that was made in the dialect `used`, and says how, or gives
 * null when it can't. It only ever moves one way, so calls that were in flight together agree, and the retries end.
 */
export function adaptDialect(dialect: Dialect, complaint: string, used: Dialect): string | null {
  if (used.cap === "max_completion_tokens" && LACKS_OTHER_CAP.test(complaint)) {
    dialect.cap = "max_tokens";
    dialect.refused.add(used.cap);
    return "max_tokens is sent for max_completion_tokens";
  }
  if (used.cap === "max_tokens" && !dialect.refused.has("max_completion_tokens") && WANTS_OTHER_CAP.test(complaint)) {
    dialect.cap = "max_completion_tokens";
    return "max_completion_tokens is sent for max_tokens";
  }
  if (used.takesBreakpoints && /prompt_cache_(options|breakpoint)|cache_control/.test(complaint)) {
    dialect.takesBreakpoints = false;
    return "cache breakpoints are left out";
  }
  const field = OPTIONAL_FIELDS.find((name) => !used.refused.has(name) && new RegExp(`\\b${name}\\b`).test(complaint));
  if (field && REFUSED.test(complaint)) {
    if (field.endsWith("effort") && REFUSED_EFFORT.test(complaint)) return null;
    dialect.refused.add(field);
    return `${field} is left out`;
  }
  if (used.takesSystemRole && NO_SYSTEM_ROLE.test(complaint)) {
    dialect.takesSystemRole = false;
    return "the instructions are sent in the user's message";
  }
  if (used.format === "json_schema" && used.takesBounds && NAMES_A_BOUND.test(complaint) && REFUSED.test(complaint)) {
    dialect.takesBounds = false;
    return "the schema's bounds are sent as descriptions";
  }
  if (used.format !== "prompt" && NO_FORMAT.test(complaint)) {
    if (dialect.format === used.format) dialect.format = used.format === "json_schema" ? "json_object" : "prompt";
    return "the schema is sent in the prompt";
  }
  return null;
}
