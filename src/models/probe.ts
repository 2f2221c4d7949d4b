import { ModelError, messageOf } from "../core/errors.ts";
import { apiKeyOf } from "./credentials.ts";
import type { RoleModel } from "./roles.ts";

const PATIENCE_MS = 8000;
const NAMES_SHOWN = 5;

/** Asks an endpoint for its list of models, which costs nothing. Gives what it found, or throws the remedy. */
export async function probeEndpoint(model: RoleModel): Promise<string> {
  const key = apiKeyOf(model);
  const response = await fetch(`${model.base_url}/models`, {
    headers: key ? { authorization: `Bearer ${key}` } : {},
    redirect: "manual",
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch((error: Error) => {
    throw new ModelError(
      `${model.base_url} doesn't answer (${messageOf(error.cause ?? error)}). Start the server, or correct --base-url.`,
    );
  });
  const body = (await response.json().catch(() => null)) as { data?: unknown } | null;
  if (response.status === 401 || response.status === 403) {
    throw new ModelError(
      `${model.base_url} refuses the key. Set ${model.api_key_env ?? "the variable that api_key_env names"}.`,
    );
  }
  if (!response.ok || !Array.isArray(body?.data)) {
    throw new ModelError(
      `${model.base_url}/models gives no list of models (status ${response.status}). A base URL usually ends in /v1.`,
    );
  }
  const names = body.data.map((entry) => String(entry?.id));
  if (names.includes(model.name)) return `${model.base_url} serves it.`;
  const some = names.slice(0, NAMES_SHOWN).join(", ") || "none";
  throw new ModelError(`${model.base_url} answers, but doesn't list it. Its models include: ${some}.`);
}
