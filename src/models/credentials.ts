import { UserError } from "../core/errors.ts";
import { isAzure, type ProviderName, sameHost, usualUrl } from "./hosts.ts";
import type { ModelOptions } from "./settings.ts";

type Endpoint = ModelOptions & { role: string; provider: ProviderName; base_url: string };

const OPENAI_KEY = "OPENAI_API_KEY";
const ANTHROPIC_KEY = "ANTHROPIC_API_KEY";
const AZURE_KEY = "AZURE_OPENAI_API_KEY";
const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

const read = (variable: string): string => process.env[variable]?.trim() ?? "";

/** The variable whose key an endpoint gets unasked. A key goes only to a host that it was given for. */
export function usualKeyVariable({ provider, base_url }: Endpoint, atDefaultHost: boolean): string | undefined {
  if (isAzure(base_url) && provider !== "anthropic" && read(AZURE_KEY)) return AZURE_KEY;
  const atAnthropic = sameHost(base_url, "https://api.anthropic.com");
  const wantsAnthropic = provider === "anthropic" || atAnthropic;
  if (!atDefaultHost && !atAnthropic && !sameHost(base_url, usualUrl(provider))) return undefined;
  if (!wantsAnthropic) return OPENAI_KEY;
  // Those who used Anthropic's compatible layer keep its key under OpenAI's name.
  return atAnthropic && !read(ANTHROPIC_KEY) && read(OPENAI_KEY).startsWith("sk-ant-") ? OPENAI_KEY : ANTHROPIC_KEY;
}

function fitForHeader(value: string, source: string): string {
  if (!/[^\x20-\x7e]/.test(value)) return value;
  throw new UserError(`${source} holds a line break or another character that no key has. Copy the key again.`);
}

/** Empty where the endpoint is to get none. */
export function apiKeyOf({ api_key_env: variable, role }: Endpoint): string {
  if (!variable) return "";
  if (!read(variable) && variable !== OPENAI_KEY && variable !== ANTHROPIC_KEY) {
    throw new UserError(`The variable that api_key_env names for the ${role} role is not set. Export the key in it.`);
  }
  return fitForHeader(read(variable), variable);
}

/** A role's own headers, with their variables filled in. Null takes out one that an SDK would add. */
export function headersOf({ headers = {}, role, provider, api_key_env }: Endpoint): Record<string, string | null> {
  const fill = (_: string, variable: string): string => {
    if (read(variable)) return fitForHeader(read(variable), variable);
    throw new UserError(`A header of the ${role} role names ${variable}, which is not set. Export it.`);
  };
  // Each SDK sends the headers in its variable to any host, and they may hold a key.
  const maker = provider === "anthropic" ? "ANTHROPIC" : "OPENAI";
  const unwanted = api_key_env === `${maker}_API_KEY` ? [] : read(`${maker}_CUSTOM_HEADERS`).match(/^[^:\n]+(?=:)/gm);
  return Object.fromEntries([
    ...(unwanted ?? [])
      .map((name) => [name.trim().toLowerCase(), null])
      .filter(([name]) => !api_key_env || !/^(authorization|(x-)?api-key)$/.test(name as string)),
    ...Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value.replace(VARIABLE, fill)]),
  ]);
}

/** What must reach no log and no stored answer: the key, and the variables in headers. */
export function secretsOf(model: Endpoint): string[] {
  const variables = Object.values(model.headers ?? {}).flatMap((value) => [...value.matchAll(VARIABLE)]);
  return [apiKeyOf(model), ...variables.map(([, name]) => read(name as string))].filter(Boolean);
}
