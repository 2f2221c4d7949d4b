import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../core/errors.ts";
import { dataFile } from "../../corpus/files.ts";
import { readRecords } from "../../corpus/reader.ts";
import { adapterFolder, type TutorUnderTest } from "../../evaluation/tutors.ts";
import type { CatalogEntry } from "../../inputs/catalog.ts";
import { readJson } from "../../training/files.ts";
import { TrainingJob } from "../../training/job.ts";

const GROUPS_NAMED = 5;

/** The groups that an adapter was trained on, or a corpus's training groups. Null where the folder doesn't say. */
async function trainedGroups(folder: string): Promise<Set<string> | null> {
  const adapter = adapterFolder(folder);
  if (existsSync(join(adapter, "job.json"))) {
    const { trained_groups } = readJson(join(adapter, "job.json"), TrainingJob, "Copy the adapter's folder again.");
    // Every adapter was trained on something, so a job that names no group has only failed to say.
    return trained_groups.length > 0 ? new Set(trained_groups) : null;
  }
  if (!existsSync(join(folder, dataFile("cases")))) return null;
  const groups = new Set<string>();
  for await (const { row } of readRecords(folder, "cases")) if (row.split === "train") groups.add(row.group);
  return groups;
}

function refusal({ label, adapter }: TutorUnderTest, corpus: string, seen: readonly string[]): UserError {
  const named = seen.slice(0, GROUPS_NAMED).map((group) => `"${group}"`);
  const groups = `${named.join(", ")}${seen.length > named.length ? ` and ${seen.length - named.length} more` : ""}`;
  return new UserError(
    adapter === null
      ? `${corpus} trains on the groups ${groups}, so "${label}" may have been trained on them. Evaluate on the test ` +
          "or validation split, or say what the tutor was trained on with adapter=DIR."
      : `"${label}" was trained on the groups ${groups}, as ${corpus} records. Evaluate on the test split of the ` +
          "corpus that it was trained on, or take these groups out of the cases.",
  );
}

/**
 * Throws if a tutor was trained on one of the cases' groups, and gives a note for each that can't be checked.
 * A tutor that takes the trained prompts and names no adapter is taken to have been trained on the run.
 */
export async function requireHeldOut(
  entries: readonly CatalogEntry[],
  testedTutors: readonly TutorUnderTest[],
  run: string | null,
): Promise<string[]> {
  const groups = [...new Set(entries.map(({ group }) => group))].sort();
  const notes: string[] = [];
  for (const testedTutor of testedTutors) {
    const { label, adapter, plans, model } = testedTutor;
    const isUntrained = adapter === null && (plans === "none" || model.name === "offline");
    if (isUntrained) continue;
    const corpus = adapter ?? run;
    const trained = corpus === null ? null : await trainedGroups(corpus);
    const seen = groups.filter((group) => trained?.has(group));
    if (seen.length > 0) throw refusal(testedTutor, corpus as string, seen);
    if (trained !== null) continue;
    const remedy =
      adapter === null
        ? "Give adapter=DIR to have it checked."
        : `${adapter} names no groups: give adapter= the folder of its corpus to have it checked.`;
    notes.push(`Nothing says what "${label}" was trained on. ${remedy}`);
  }
  return notes;
}
