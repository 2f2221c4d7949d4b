import type { Role } from "../../agents/agent.ts";
import { UserError } from "../core/errors.ts";
import type { Log } from "../core/log.ts";
import { resolveRole } from "../models/roles.ts";
import type { TutoringSettings } from "../tutoring/settings.ts";
import { isEnglish, languageName } from "../tutoring/voice.ts";
import type { Config } from "./config.ts";

/** Throws a UserError if the offline cast would have to write another language in one of these roles. */
export function checkOfflineVoice(
  config: Config,
  { language, style }: TutoringSettings,
  roles: readonly Role[],
  log: Log | undefined,
): void {
  const offline = roles.filter((role) => resolveRole(config, role) === null);
  if (language && !isEnglish(language) && offline.length > 0) {
    throw new UserError(
      `The offline cast writes only English, so it can't play the ${offline.join(" or ")} in ${languageName(language)}. ` +
        "Name a model with --model, or give --language English.",
    );
  }
  if (style && offline.includes("tutor")) {
    log?.warn({}, "The offline cast has fixed phrases, so its tutor won't follow tutoring.style. A model will.");
  }
}
