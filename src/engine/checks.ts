import { z } from "zod";
import type { Finding } from "../core/records.ts";

/** `record`: the check runs and its findings are kept, but it rejects nothing. */
export const CheckMode = z.enum(["on", "off", "record"]);
export type CheckMode = z.infer<typeof CheckMode>;
/** By the name of a check or a verifier. */
export type CheckModes = Readonly<Record<string, CheckMode>>;

export function modeOf(modes: CheckModes, name: string): CheckMode {
  return Object.hasOwn(modes, name) ? (modes[name] as CheckMode) : "on";
}

/** Says what is wrong with a draft, one sentence for each fault. It needs no model, so `verify` can repeat it. */
export interface Check<Draft, Context> {
  readonly name: string;
  /** Raised whenever the check would find something else in the same draft. */
  readonly version: number;
  run(draft: Draft, context: Context): string[] | Promise<string[]>;
}

/** A check as a manifest lists it. `on` names the agent whose drafts it reads. */
export const CheckInfo = z.object({ name: z.string(), version: z.int(), on: z.string(), plugin: z.boolean() });
export type CheckInfo = z.infer<typeof CheckInfo>;

export type RegisteredCheck = CheckInfo & Check<unknown, unknown>;

export function infoOf({ name, version, on, plugin }: CheckInfo): CheckInfo {
  return { name, version, on, plugin };
}

/** The checks on the drafts of these agents. One that is on several of them is given once. */
export function checksOn<Info extends CheckInfo>(checks: readonly Info[], ...agents: { name: string }[]): Info[] {
  const found = checks.filter(({ on }) => agents.some(({ name }) => name === on));
  return [...new Map(found.map((check) => [check.name, check])).values()];
}

/** Runs the checks that aren't off. */
export async function runChecks<Draft, Context>(
  checks: readonly Check<Draft, Context>[],
  draft: Draft,
  context: Context,
  modes: CheckModes,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { name, run } of checks) {
    if (modeOf(modes, name) === "off") continue;
    for (const message of await run(draft, context)) findings.push({ check: name, message });
  }
  return findings;
}
