import { UserError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import { usualKeyVariable } from "./credentials.ts";
import { endpointOf, type ProviderName, providerAt, sameHost, usualUrl } from "./hosts.ts";
import type { ModelIdentity } from "./models.ts";
import type { ModelOptions, ModelSettings, RoleSettings } from "./settings.ts";

export type ExtraRoles = Readonly<Record<string, RoleSettings>>;

/** A role's settings, with all that it inherits. */
export interface RoleModel extends ModelOptions {
  role: string;
  name: string;
  provider: ProviderName;
  base_url: string;
  /** Azure's, from the query of the base URL. */
  api_version?: string;
}

const OF_A_MODEL = ["revision", "price", "context_tokens"] as const;
const OF_A_HOST = [
  "provider",
  "api_key_env",
  "headers",
  "service_tier",
  "price",
  "context_tokens",
  "requests_per_minute",
  "tokens_per_minute",
] as const;
const OF_CHAT = ["temperature", "top_p", "max_tokens", "reasoning_effort", "extra_body", "service_tier"] as const;

export function optionsOf(settings: RoleSettings | undefined): ModelOptions {
  if (typeof settings === "string") return { name: settings };
  return Object.fromEntries(Object.entries(settings ?? {}).filter(([, value]) => value !== undefined));
}

/** Null when the offline cast plays the role. */
export function resolveRole(settings: ModelSettings, role: string, extraRoles: ExtraRoles = {}): RoleModel | null {
  const inherited = optionsOf(settings.model);
  const own = optionsOf(extraRoles[role] ?? (settings.roles as ExtraRoles)[role]);
  const name = own.name ?? (role === "embedding" ? undefined : inherited.name);
  if (name === undefined || name === "offline") return null;

  const defaultUrl = inherited.base_url ?? usualUrl(inherited.provider);
  // Anthropic's API is at no host of the others', so a role that switches to it or from it leaves the default host.
  const defaultProvider = inherited.provider ?? (URL.canParse(defaultUrl) ? providerAt(defaultUrl) : undefined);
  const switches = own.provider !== undefined && (own.provider === "anthropic") !== (defaultProvider === "anthropic");
  const endpoint = endpointOf(own.base_url ?? (switches ? usualUrl(own.provider) : defaultUrl));
  const atHome = !switches && sameHost(endpoint.base_url, defaultUrl);
  const notInherited = [
    ...(inherited.name !== undefined && name !== inherited.name ? OF_A_MODEL : []),
    ...(atHome ? [] : OF_A_HOST),
    ...(role === "embedding" ? [...OF_CHAT, ...OF_A_MODEL] : []),
  ];
  for (const key of notInherited) delete inherited[key];

  const provider = own.provider ?? inherited.provider ?? providerAt(endpoint.base_url);
  const model: RoleModel = { ...inherited, ...own, ...endpoint, role, name, provider };
  if (provider === "anthropic") checkForAnthropic(model);
  const api_key_env = model.api_key_env ?? usualKeyVariable(model, atHome);
  return { ...model, ...(api_key_env && { api_key_env }) };
}

function checkForAnthropic({ role, service_tier }: RoleModel): void {
  if (role === "embedding") {
    throw new UserError("Anthropic has no embeddings. Give the embedding role a provider or a base_url of its own.");
  }
  if (service_tier === "flex") {
    throw new UserError(`Anthropic has no flex tier (the ${role} role). Leave it out: --batch has the same price.`);
  }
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
