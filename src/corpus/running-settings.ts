import { FIRST_CHECKS } from "../engine/first-release.ts";
import type { Store } from "../store/store.ts";
import type { Manifest } from "./manifest.ts";

/** What a reader of an unfinished run needs from the manifest, which isn't written until the end. */
export interface RunningSettings extends Pick<Manifest["settings"], "tutoring" | "reasoning"> {
  check_list: Manifest["check_list"];
}

export function saveRunningSettings(store: Store, settings: RunningSettings): Promise<void> {
  return store.put("run", "settings", settings);
}

export async function runningSettings(store: Store): Promise<RunningSettings | null> {
  const saved = (await store.get("run", "settings")) as Omit<RunningSettings, "check_list"> | null;
  return saved && { check_list: FIRST_CHECKS, ...saved };
}
