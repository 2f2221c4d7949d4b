import { UserError } from "../core/errors.ts";
import type { Rejection, Split } from "../core/records.ts";
import type { Problem } from "../reasoning/problem.ts";
import { createIds, rejectionAt } from "./identities.ts";
import { findSources, readSource } from "./readers/sources.ts";
import { ImportSettings } from "./settings.ts";

/** Every problem in the files, in their order, duplicates included, with the splits that rows name. It needs no store and no sandbox. */
export async function readProblems(
  paths: readonly string[],
  settings: ImportSettings = ImportSettings.parse({}),
): Promise<{ problems: Problem[]; rejected: Rejection[]; splits: Map<string, Split>; notes: string[] }> {
  const ids = createIds();
  const problems: Problem[] = [];
  const rejected: Rejection[] = [];
  const notes: string[] = [];
  const splits = new Map<string, Split>();
  for (const source of await findSources(paths)) {
    for await (const found of readSource(source, { settings, savePool: async () => "" })) {
      if (found.kind === "fault") rejected.push(rejectionAt(found, "input", found));
      if (found.kind === "note") notes.push(found.note);
      if (found.kind !== "problem") continue;
      const id = ids.claim(found);
      if (found.split) splits.set(id, found.split);
      problems.push({ ...found.problem, id, group: found.problem.group || id });
    }
  }
  if (problems.length > 0) return { problems, rejected, splits, notes: [...notes, ...ids.notes()] };
  const why =
    rejected[0]?.reason ?? notes.find((note) => note.startsWith("Skipped")) ?? 'A problem is a row with a "question".';
  throw new UserError(`No logic or physics problem could be read from ${paths.join(", ")}. ${why}`);
}
