import { UserError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import type { ModelIdentity } from "./models.ts";
import type { ModelOptions, ModelSettings, RoleSettings } from "./settings.ts";

export type ExtraRoles = Readonly<Record<string, RoleSettings>>;

/** A role's settings, with all that it inherits. */
export interface RoleModel extends ModelOptions {
  role: string;
  name: string;
  base_url: string;
}

const OPENAI_URL = "https://api.openai.com/v1";
const OPENAI_KEY = "OPENAI_API_KEY";

const OF_A_MODEL = ["revision", "price", "context_tokens"] as const;
const OF_A_HOST = ["api_key_env", "price", "context_tokens", "requests_per_minute", "tokens_per_minute"] as const;
const OF_CHAT = ["temperature", "top_p", "max_tokens", "reasoning_effort", "extra_body"] as const;

export function optionsOf(settings: RoleSettings | undefined): ModelOptions {
  if (typeof settings === "string") return { name: settings };
  return Object.fromEntries(Object.entries(settings ?? {}).filter(([, value]) => value !== undefined));
}

/** Null for anything but a plain web address, which has no place for a key. */
export function plainBaseUrl(text: string): string | null {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) return null;
  return url.origin + url.pathname.replace(/(\/chat\/completions)?\/*$/, "");
}

function checkedUrl(text: string): string {
  const url = plainBaseUrl(text);
  // The text isn't quoted, since it may hold a key.
  if (url === null) {
    throw new UserError(
      "A model's base URL must look like http://localhost:8080/v1, with no password or query. " +
        "Check --base-url, base_url and OPENAI_BASE_URL.",
    );
  }
  return url;
}

function sameHost(a: string, b: string): boolean {
  return URL.canParse(b) && new URL(a).origin === new URL(b).origin;
}

/** Null when the offline cast plays the role. */
export function resolveRole(settings: ModelSettings, role: string, extraRoles: ExtraRoles = {}): RoleModel | null {
  const inherited = optionsOf(settings.model);
  const own = optionsOf(extraRoles[role] ?? (settings.roles as ExtraRoles)[role]);
  const name = own.name ?? (role === "embedding" ? undefined : inherited.name);
  if (name === undefined || name === "offline") return null;

  const environmentUrl = process.env.OPENAI_BASE_URL?.trim() || OPENAI_URL;
  const defaultUrl = inherited.base_url ?? environmentUrl;
  const base_url = checkedUrl(own.base_url ?? defaultUrl);
  const atHome = sameHost(base_url, defaultUrl);
  const notInherited = [
    ...(inherited.name !== undefined && name !== inherited.name ? OF_A_MODEL : []),
    ...(atHome ? [] : OF_A_HOST),
    ...(role === "embedding" ? [...OF_CHAT, ...OF_A_MODEL] : []),
  ];
  for (const key of notInherited) delete inherited[key];

  const model: RoleModel = { ...inherited, ...own, role, name, base_url };
  // A key goes only to a host that it was given for.
  if (atHome || sameHost(base_url, environmentUrl)) model.api_key_env ??= OPENAI_KEY;
  return model;
}

/** Empty where the endpoint is to get none. */
export function apiKeyOf({ api_key_env: variable, role }: RoleModel): string {
  const key = variable ? (process.env[variable]?.trim() ?? "") : "";
  if (variable && variable !== OPENAI_KEY && !key) {
    throw new UserError(`The variable that api_key_env names for the ${role} role is not set. Export the key in it.`);
  }
  if (/[^\x20-\x7e]/.test(key)) {
    throw new UserError(`${variable} holds a line break or another character that no key has. Copy the key again.`);
  }
  return key;
}

export function modelLabel({ name, revision }: RoleModel): string {
  return revision ? `${name}@${revision}` : name;
}

/** All of a role's settings that shape an answer. */
export function samplingOf(model: RoleModel): object {
  const { name, temperature, top_p, max_tokens, reasoning_effort } = model;
  return {
    name,
    revision: model.revision ?? "",
    temperature,
    top_p,
    max_tokens,
    reasoning_effort,
    extra_body: model.extra_body ?? {},
    structured_output: model.structured_output ?? "json_schema",
  };
}

export function identityOf(model: RoleModel): ModelIdentity {
  // The context size decides which prompts overflow, and so outcomes, though it changes no answer.
  return { label: modelLabel(model), fingerprint: contentHash([samplingOf(model), model.context_tokens]) };
}
