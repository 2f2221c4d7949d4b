import { z } from "zod";
import { CheckInfo, CheckMode } from "../engine/checks.ts";
import { FIRST_CHECKS, FIRST_TASK_VERSIONS } from "../engine/first-release.ts";
import { Formulas } from "../reasoning/physics/formula-schema.ts";
import { ReasoningSettings, WorkingReward } from "../reasoning/settings.ts";
import { TutoringSettings } from "../tutoring/settings.ts";
import type { RecordSettings } from "../tutoring/training-records.ts";

/** Raised when a reader of the older files would misread the new ones. */
export const FORMAT_VERSION = 1;

/** What shaped a run's data. It holds no URL, key, path or time. */
export const Manifest = z.object({
  format_version: z.literal(FORMAT_VERSION),
  tutorforge_version: z.string(),
  settings: z.object({
    seed: z.int(),
    limit: z.int().nullable(),
    /** Absent where each case was to have a dialogue in every variant. */
    dialogues: z.int().optional(),
    tutoring: TutoringSettings,
    // The first release had no reward for working.
    reasoning: ReasoningSettings.omit({ formulas: true }).extend({ working_reward: WorkingReward.default(null) }),
  }),
  /** Role to its model and sampling settings. A role that isn't here was played offline, or left out if it verifies. */
  models: z.record(z.string(), z.looseObject({ label: z.string() })),
  /** Null when no code was run. */
  runtime: z.object({ backend: z.enum(["docker", "embedded"]), python: z.string() }).nullable(),
  /** What was installed into Docker's image. Absent when nothing was. */
  packages: z.array(z.string()).optional(),
  /** The mode of each check and verifier. */
  checks: z.record(z.string(), CheckMode),
  /** The checks and tasks that were registered, with their versions. The first release listed none. */
  check_list: z.array(CheckInfo).default(FIRST_CHECKS),
  task_versions: z.record(z.string(), z.int()).default(FIRST_TASK_VERSIONS),
  templates: z.record(z.string(), z.string()),
  /** What the user added to the physics expert's table. */
  formulas: Formulas,
});
export type Manifest = z.infer<typeof Manifest>;

/** What the tutoring records of a corpus are built with. */
export function recordSettingsOf({ templates, settings, check_list }: Manifest): RecordSettings {
  return { templates, settings: settings.tutoring, checks: check_list };
}
