import { UserError } from "../core/errors.ts";
import { plural } from "../core/text.ts";
import type { Models } from "../models/models.ts";
import { openOverlay } from "../store/overlay.ts";
import type { Store } from "../store/store.ts";
import { type Cluster, clusterCases, clusterProblems } from "./grouping/groups.ts";
import { rejectionAt } from "./identities.ts";
import { type Candidate, type Inputs, readInputs } from "./inputs.ts";
import { findSources, type Source } from "./readers/sources.ts";
import type { ImportSettings } from "./settings.ts";

export interface ExclusionOptions {
  store: Store;
  settings: ImportSettings;
  models?: Models | undefined;
}

/** Keeps a barred row's id apart from an input's, since grouping goes by id. */
const BARRED = "\0";

const isProblem = ({ kind }: Candidate): boolean => kind === "problem";

export async function findExcluded(paths: readonly string[] = []): Promise<Source[]> {
  return paths.length === 0 ? [] : findSources(paths);
}

/** The user's column names are those of their inputs, and a benchmark may well have the usual ones. */
async function readBarred(sources: readonly Source[], store: Store, settings: ImportSettings): Promise<Inputs> {
  try {
    return await readInputs(sources, store, { settings });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (Object.keys(settings.columns).length > 0) return readBarred(sources, store, { ...settings, columns: {} });
    throw new UserError(`--exclude: ${error.message}`);
  }
}

/** Each input that goes with a barred row, and why. */
function matchesIn(clusters: readonly Cluster[], barred: readonly Candidate[]): Map<Candidate, string> {
  const isBarred = new Set(barred);
  // A file may declare two copies of one task to be in different groups, and only one of them would then be joined.
  const byTask = new Map(barred.filter((row) => !isProblem(row)).map((row) => [row.task, row]));
  // A declared group may hold both cases and problems, which are clustered apart.
  const byGroup = new Map(barred.filter(({ declared }) => declared !== "").map((row) => [row.declared, row]));
  const matches = new Map<Candidate, string>();
  for (const { members, reasons } of clusters) {
    const row =
      members.find((member) => isBarred.has(member)) ??
      members.map(({ task, declared }) => byTask.get(task) ?? byGroup.get(declared)).find(Boolean);
    if (!row) continue;
    const shared = reasons.length > 0 ? ` (${reasons.join("; ")})` : "";
    const reason = `it would share a group with ${row.place}, which --exclude names${shared}.`;
    for (const member of members) if (!isBarred.has(member)) matches.set(member, reason);
  }
  return matches;
}

/** Moves to `rejected` every input that would share a group with a row of `sources`, such as a benchmark. */
export async function withoutExcluded(
  inputs: Inputs,
  sources: readonly Source[],
  { store, settings, models }: ExclusionOptions,
): Promise<Inputs> {
  if (sources.length === 0) return inputs;
  // The barred rows are read beside the run's store, so that it keeps none of them.
  const scratch = await openOverlay({ ...store, close: async () => {} });
  try {
    const read = await readBarred(sources, scratch, settings);
    const barred = read.candidates.map((row) => ({ ...row, id: BARRED + row.id, file: BARRED + row.file }));
    const all = [...inputs.candidates, ...barred];
    const cases = await clusterCases(
      all.filter((candidate) => !isProblem(candidate)),
      new Map([...inputs.features, ...read.features]),
      models?.identity("embedding") ? { models, store: scratch, similarity: settings.embedding_similarity } : null,
    );
    const matches = matchesIn([...cases.clusters, ...clusterProblems(all.filter(isProblem))], barred);
    const [unread] = read.rejected;
    return {
      ...inputs,
      candidates: inputs.candidates.filter((candidate) => !matches.has(candidate)),
      rejected: [
        ...inputs.rejected,
        ...[...matches].map(([input, reason]) => rejectionAt(input, "input", { check: "excluded", reason })),
      ],
      notes: [
        `--exclude left out ${plural(matches.size, "input")}, after a comparison with ${plural(barred.length, "row")}.`,
        ...(unread
          ? [
              `--exclude couldn't read ${plural(read.rejected.length, "row")}, and what is like them stays in. The first is ${unread.reason}`,
            ]
          : []),
        ...(cases.isFinal
          ? []
          : ["--exclude has not yet compared the statements' embeddings, and may leave out more."]),
        ...inputs.notes,
      ],
    };
  } finally {
    await scratch.close();
  }
}
