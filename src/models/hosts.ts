import { UserError } from "../core/errors.ts";
import type { ModelOptions } from "./settings.ts";

export type ProviderName = NonNullable<ModelOptions["provider"]>;

/** Null for anything but a plain web address, which has no place for a key. Azure's `api-version` may follow it. */
export function plainBaseUrl(text: string): string | null {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : null;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) return null;
  if (url.search && !/^\?api-version=[\w.-]+$/.test(url.search)) return null;
  return url.origin + url.pathname.replace(/(\/chat\/completions|(?<=\/v1)\/messages)?\/*$/, "") + url.search;
}

export function endpointOf(text: string): { base_url: string; api_version?: string } {
  const plain = plainBaseUrl(text);
  // The text isn't quoted, since it may hold a key.
  if (plain === null) {
    throw new UserError(
      "A model's base URL must look like http://localhost:8080/v1, with no password, and no query but api-version. " +
        "Check --base-url, base_url, OPENAI_BASE_URL and ANTHROPIC_BASE_URL.",
    );
  }
  const [url = "", api_version] = plain.split("?api-version=");
  // Azure's portal shows a resource's bare address.
  const base_url = isAzure(url) && new URL(url).pathname === "/" ? `${url}/openai/v1` : url;
  return { base_url, ...(api_version && { api_version }) };
}

export function sameHost(a: string, b: string): boolean {
  return URL.canParse(b) && new URL(a).origin === new URL(b).origin;
}

export function isAzure(url: string): boolean {
  return /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us|cn)$/.test(new URL(url).hostname);
}

export function providerAt(url: string): ProviderName {
  const { hostname, pathname } = new URL(url);
  if (hostname === "api.anthropic.com") return "anthropic";
  if (isAzure(url)) return pathname.startsWith("/openai") ? "openai" : "compatible";
  return /(^|\.)api\.openai\.com$/.test(hostname) ? "openai" : "compatible";
}

/** Empty if the provider's variable isn't set. */
export function urlInEnvironment(provider: ProviderName | undefined): string {
  return process.env[provider === "anthropic" ? "ANTHROPIC_BASE_URL" : "OPENAI_BASE_URL"]?.trim() ?? "";
}

/** Where a provider is when no base URL is given. */
export function usualUrl(provider: ProviderName | undefined): string {
  const own = provider === "anthropic" ? "https://api.anthropic.com" : "https://api.openai.com/v1";
  return urlInEnvironment(provider) || own;
}
