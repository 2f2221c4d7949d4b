import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import { MANIFEST_FILE } from "../corpus/files.ts";
import { readManifest } from "../corpus/reader.ts";
import type { Templates } from "../engine/prompts.ts";
import type { ExtraRoles } from "../models/roles.ts";
import type { ModelOptions } from "../models/settings.ts";
import { trainingIn } from "../training/adapter.ts";
import { jobId } from "../training/job.ts";
import type { Condition } from "./rows.ts";
import { TutorSettings } from "./settings.ts";

/** A tutor under test. */
export interface TutorUnderTest {
  label: string;
  /** The name under which its model is asked. */
  role: string;
  model: ModelOptions;
  plans: Condition;
  /** The folder of its adapter or corpus, and that folder's templates. */
  adapter: string | null;
  templates: Templates;
}

type Labelled = TutorSettings & { label?: string | undefined };

const SPEC_KEYS = ["label", "plans", "adapter", "base_url", "api_key_env", "revision"];

function readSpec(spec: string): Labelled {
  const [name = "", ...pairs] = spec.split(/,\s*(?=[\w-]+\s*=)/).map((binding) => binding.trim());
  // The spec isn't quoted whole, since its URL may hold a key.
  const refuse = (fault: string): never => {
    throw new UserError(
      `--tutor: ${fault}. Give a model's name, and then any of ${SPEC_KEYS.join(", ")}, ` +
        'as in "my-model,plans=own,base_url=http://localhost:8000/v1".',
    );
  };
  if (name === "" || /[=,]/.test(name)) refuse("it must start with one model's name; repeat the flag for another");
  const entries = pairs.map((pair) => {
    const [written = "", ...value] = pair.split("=");
    const key = written.trim().replaceAll("-", "_");
    if (!SPEC_KEYS.includes(key)) refuse(`"${written}" is not a key`);
    return [key, value.join("=").trim() || refuse(`"${written}" has no value`)];
  });
  const { label, plans, adapter, ...model } = Object.fromEntries(entries);
  const parsed = TutorSettings.safeParse({ model: { name, ...model }, plans, adapter });
  if (parsed.success) return { ...parsed.data, label };
  const isPlans = parsed.error.issues[0]?.path[0] === "plans";
  return refuse(isPlans ? `plans must be verified, own or none, not "${plans}"` : "api_key_env must name a variable");
}

/** A merged model lies inside its adapter's folder, which has the records of its training. */
export function adapterFolder(folder: string): string {
  return basename(resolve(folder)) === "merged" ? dirname(resolve(folder)) : folder;
}

/** An adapter that is trained again is served under the same name, and must not be given the old one's answers. */
function revisionOf(adapter: string | null): Pick<ModelOptions, "revision"> {
  const training = adapter === null ? null : trainingIn(adapterFolder(adapter));
  return training ? { revision: `${jobId(training.job)}-${training.steps}` } : {};
}

export function tutorUnderTest(label: string, tutor: TutorSettings): TutorUnderTest {
  const model = typeof tutor.model === "string" ? { name: tutor.model } : tutor.model;
  // A server that is given a merged model's folder knows the model by that path.
  const served = model.name && /[\\/]/.test(model.name) && existsSync(join(model.name, MANIFEST_FILE));
  const path = tutor.adapter ?? (served ? (model.name as string) : null);
  const adapter = path !== null && basename(path) === MANIFEST_FILE ? dirname(path) : path;
  if (adapter !== null && !existsSync(join(adapter, MANIFEST_FILE))) {
    throw new UserError(`${adapter} holds no ${MANIFEST_FILE}. As an adapter, name a folder of train's or generate's.`);
  }
  const templates = adapter === null ? {} : readManifest(adapter).templates;
  return {
    label,
    role: `tutor ${label}`,
    model: { ...revisionOf(adapter), ...model },
    plans: tutor.plans,
    adapter,
    templates,
  };
}

function labelOf({ label, model, plans }: Labelled): string {
  const { name, revision } = model as ModelOptions;
  return label ?? `${name}${revision ? `@${revision}` : ""}${plans === "verified" ? "" : `:${plans}`}`;
}

/** The tutors that were asked for or, where none was, those of the config. */
export function tutorsUnderTest(
  specs: readonly string[],
  configured: Readonly<Record<string, TutorSettings>>,
): TutorUnderTest[] {
  const tutors = (specs.length > 0 ? specs : Object.keys(configured)).map((spec) =>
    Object.hasOwn(configured, spec) ? { ...(configured[spec] as TutorSettings), label: spec } : readSpec(spec),
  );
  if (tutors.length === 0) throw new UserError("Name the tutors to compare: --tutor A --tutor B.");
  return tutors.map((tutor, index) => {
    const label = labelOf(tutor);
    const namesakes = tutors.slice(0, index).filter((other) => labelOf(other) === label);
    // Calls are stored by label, so one that came from the flags' order could give a tutor the other's answers.
    if (namesakes.some((other) => contentHash(other) !== contentHash(tutor))) {
      throw new UserError(`Two different tutors are called "${label}". Give each its own label, as in NAME,label=new.`);
    }
    return tutorUnderTest(namesakes.length === 0 ? label : `${label}#${namesakes.length + 1}`, tutor);
  });
}

export function rolesOf(testedTutors: readonly TutorUnderTest[]): ExtraRoles {
  return Object.fromEntries(testedTutors.map(({ role, model }) => [role, model]));
}
