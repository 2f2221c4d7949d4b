import { z } from "zod";
import { ModelSettings } from "../models/settings.ts";
import { SandboxSettings } from "../sandbox/settings.ts";
import { CheckMode } from "./checks.ts";

/** What every job that asks models or runs code is set by. */
export const RunSettings = z.strictObject({
  ...ModelSettings.shape,
  seed: z.int().default(0).describe("Every draw is hashed from it."),
  concurrency: z.int().min(1).max(4096).default(16).describe("The most model calls in flight at once."),
  budget: z.number().min(0).nullable().default(null).describe("A hard cap on spending, in US dollars."),
  batch: z.boolean().default(false).describe("Send the calls in batches, at half price. OpenAI and Anthropic only."),
  sandbox: SandboxSettings.prefault({}),
  prompts: z.string().optional().describe("A folder of templates that replace the shipped ones of the same name."),
  plugins: z.array(z.string().min(1)).default([]).describe("JavaScript modules that add checks of your own."),
  checks: z
    .record(z.string(), CheckMode)
    .default({})
    .describe("Check or verifier name to on, off or record. Those not listed are on."),
});
export type RunSettings = z.infer<typeof RunSettings>;
