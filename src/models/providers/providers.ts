import type { RoleModel } from "../roles.ts";
import { anthropic } from "./anthropic.ts";
import { compatible } from "./compatible.ts";
import { openai } from "./openai.ts";
import type { Provider } from "./provider.ts";

const PROVIDERS = { openai, anthropic, compatible };

export const providerOf = (model: RoleModel): Provider => PROVIDERS[model.provider];
