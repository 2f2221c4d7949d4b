import { admitTask } from "../cases/admit.ts";
import type { AdmittedCase } from "../cases/case.ts";
import { compareText } from "../core/hash.ts";
import type { Log } from "../core/log.ts";
import type { Named, Rejection } from "../core/records.ts";
import { fairOrder, groupBy } from "../core/splits.ts";
import type { PrivacyReport } from "../core/summaries.ts";
import { itemsInHand } from "../engine/batch-run.ts";
import { acceptedOutcome } from "../engine/outcome-cache.ts";
import type { Runner } from "../engine/runner.ts";
import type { Models } from "../models/models.ts";
import type { Problem } from "../reasoning/problem.ts";
import type { Store } from "../store/store.ts";
import { createAdmitter } from "./admission.ts";
import { withoutExcluded } from "./exclusion.ts";
import { clusterCases, clusterProblems } from "./grouping/groups.ts";
import { abridged } from "./identities.ts";
import { type Candidate, type Inputs, loadFound, readInputs } from "./inputs.ts";
import { ledBy, savedOrder, saveOrder } from "./limit-order.ts";
import { type CatalogEntry, type PlacedGroup, type Placement, placeGroups } from "./placement.ts";
import { type PrivateRow, stillNamingWarning } from "./privacy/findings.ts";
import type { FoundProblem } from "./readers/found.ts";
import type { Source } from "./readers/sources.ts";
import { type AcceptedInput, importItemsFor, select } from "./selection.ts";
import type { ImportSettings } from "./settings.ts";

export type { CatalogEntry };

export interface CatalogOptions {
  runner: Runner;
  /** Other runs, whose splits are carried over. */
  reuse: readonly Store[];
  settings: ImportSettings;
  /** An input that would share a group with a row of these is rejected. */
  excluded?: readonly Source[];
  /** Takes this many valid inputs, cases and problems together. */
  limit?: number | undefined;
  /** The inputs that an earlier run took under a limit. They come first if it saved no order, as the first release didn't. */
  takenBefore?: ReadonlySet<string>;
  concurrency: number;
  batch?: boolean;
  log: Log;
  /** Statements are also compared by their embeddings, if that role has a model. */
  models?: Models;
  /** Has missing bug descriptions written too. */
  describe?: boolean;
  /** Removes people from the cases that an earlier release made, too. */
  upgrade?: boolean | undefined;
  /** Only these are validated. All of them still shape the groups and splits. */
  isWanted?(candidate: Candidate): boolean;
  /** Once it aborts, the remaining inputs are unfinished. Without it, their stored outcomes are still looked up. */
  signal?: AbortSignal | undefined;
  onProgress?(done: number, total: number): void;
}

/** The valid inputs, in a seeded order that takes from each group in turn. Their bodies stay in the store. */
export interface Catalog {
  cases: CatalogEntry[];
  problems: CatalogEntry[];
  rejected: Rejection[];
  errored: { id: string; reason: string }[];
  unfinished: number;
  notes: string[];
  privacy: PrivacyReport;
  /** For the private file alone. */
  privateRows: PrivateRow[];
  loadCase(id: string): Promise<AdmittedCase>;
  loadProblem(id: string): Promise<Problem>;
  /** An entry's extra columns, for its row. No task sees them, so a change to them repeats no work. */
  metadataOf(id: string): { metadata?: Named[] };
  /** Where the store has an input as it was read, valid or not. Empty if it wasn't read from a file. */
  addressOf(id: string): string;
  /** Where an entry was read, whether it was made by injection, and what the members of its group share. */
  traceOf(id: string): { place: string; isInjected: boolean; reasons: string[] };
}

/** Sandboxes work one to a core, and a task in hand holds its whole case. */
const MOST_IN_HAND = 64;

const isProblem = ({ kind }: Candidate): boolean => kind === "problem";

async function placeAll(
  { candidates, features }: Inputs,
  options: CatalogOptions,
): Promise<{ placements: Placement[]; notes: string[]; isFinal: boolean }> {
  const { runner, reuse, settings, models } = options;
  const context = { store: runner.store, reuse, seed: runner.context.agents.seed };
  const embedding = models?.identity("embedding")
    ? { ...context, models, similarity: settings.embedding_similarity }
    : null;
  const cases = await clusterCases(
    candidates.filter((candidate) => !isProblem(candidate)),
    features,
    embedding,
  );
  const problems = clusterProblems(candidates.filter(isProblem));
  const first = await placeGroups("cases", cases.clusters, { ...context, ratios: settings.case_splits });
  const others = first.groups;
  const second = await placeGroups("problems", problems, { ...context, ratios: settings.problem_splits, others });
  return { placements: [first, second], notes: cases.notes, isFinal: cases.isFinal };
}

function setAsideNotes(accepted: readonly AcceptedInput[]): string[] {
  const notes = accepted
    .filter(({ setAside, isInjected }) => setAside.length > 0 && !isInjected)
    .map(({ id, from, setAside }) => `${from.place} "${id}": a test was set aside, since ${setAside.join("; ")}.`);
  return abridged(notes.sort(compareText), "cases had a test set aside; each names it in its evidence");
}

/** Reads, groups, splits and validates whatever the sources hold. Throws a UserError if nothing can be read. */
export async function buildCatalog(sources: readonly Source[], options: CatalogOptions): Promise<Catalog> {
  const { runner, reuse, settings, limit, takenBefore, log } = options;
  const { store } = runner;
  const { seed } = runner.context.agents;
  const read = await readInputs(sources, store, options);
  const inputs = await withoutExcluded(read, options.excluded ?? [], { store, settings, models: options.models });
  log.debug({ inputs: inputs.candidates.length, unreadable: inputs.rejected.length }, "Read the inputs.");

  // Groups and splits come from all that was read, so that neither a limit nor a failure can move them.
  const { placements, notes, isFinal } = await placeAll(inputs, options);
  const groups = placements.flatMap(({ groups }) => groups);
  const groupOf = new Map(groups.flatMap((group) => group.members.map((member) => [member, group] as const)));
  const entryOf = (id: string, from: Candidate): CatalogEntry => {
    const { name, split } = groupOf.get(from) as PlacedGroup;
    return { id, group: name, split };
  };

  const admitter = createAdmitter(runner, options.describe ?? false, inputs);
  const items = importItemsFor(
    inputs.candidates.filter(options.isWanted ?? (() => true)),
    settings.inject,
    admitter,
  ).map((item) => {
    // Runs move groups and save that, so an order that followed `split` would depend on the folder's past.
    const { name, drawn } = groupOf.get(item.candidate) as PlacedGroup;
    return { ...item, group: name, split: drawn };
  });
  const order = fairOrder(items, seed);
  const first =
    (await savedOrder([store, ...reuse], seed)) ?? order.map(({ id }) => id).filter((id) => takenBefore?.has(id));
  const { accepted, tried, ...others } = await select(limit === undefined ? order : ledBy(order, first), {
    limit: limit ?? Number.POSITIVE_INFINITY,
    concurrency: itemsInHand({
      batch: options.batch ?? false,
      concurrency: Math.min(options.concurrency, MOST_IN_HAND),
    }),
    signal: options.signal,
    onProgress: options.onProgress ?? (() => {}),
  });
  if (limit !== undefined && isFinal) await saveOrder(store, seed, [...first, ...tried]);

  const valid = groupBy(accepted, ({ from }) => groupOf.get(from));
  const sizeOf = (group: PlacedGroup): number => valid.get(group)?.length ?? 0;
  const isComplete = isFinal && others.errored.length + others.unfinished === 0;
  for (const placement of placements) {
    const ofOtherKind = placements.flatMap((other) => (other === placement ? [] : other.groups));
    if (isComplete) placement.fillEmptySplits(sizeOf, ofOtherKind);
    // Until every input has an outcome no group is held to its split, so a resumed run ends as an unbroken one does.
    if (isFinal) await placement.save(isComplete ? sizeOf : () => 0);
  }

  const byId = new Map(accepted.map((input) => [input.id, input]));
  const addresses = new Map(inputs.candidates.map(({ id, address }) => [id, address]));
  const fromOf = (id: string): Candidate => (byId.get(id) as AcceptedInput).from;
  // A file has the field in every row, or in none.
  const labelled = new Set(accepted.filter(({ from }) => from.metadata).map(({ from }) => isProblem(from)));
  const entries = fairOrder(
    accepted.map(({ id, from }) => entryOf(id, from)),
    seed,
  );
  const { rows, students, stillNaming, removed } = inputs.privacy;
  if (stillNaming.size > 0) log.warn({}, stillNamingWarning(stillNaming.size));
  return {
    ...others,
    privateRows: rows,
    privacy: {
      student_programs: accepted.filter(({ id }) => students.has(id)).length,
      still_naming: stillNaming.size,
      removed,
    },
    cases: entries.filter(({ id }) => !isProblem(fromOf(id))),
    problems: entries.filter(({ id }) => isProblem(fromOf(id))),
    rejected: [...inputs.rejected, ...others.rejected].sort((a, b) => compareText(a.id, b.id)),
    notes: [
      ...inputs.notes,
      ...notes,
      ...placements.flatMap((placement) => placement.notes),
      ...abridged([...admitter.testsLeftOut].sort(compareText), "tests were left out"),
      ...setAsideNotes(accepted),
    ],
    async loadCase(id) {
      return { ...(await acceptedOutcome(store, admitTask, id)).value, group: entryOf(id, fromOf(id)).group };
    },
    async loadProblem(id) {
      const { problem } = await loadFound<FoundProblem>(store, fromOf(id));
      return { ...problem, id, group: entryOf(id, fromOf(id)).group };
    },
    metadataOf: (id) => (labelled.has(isProblem(fromOf(id))) ? { metadata: fromOf(id).metadata ?? [] } : {}),
    addressOf: (id) => addresses.get(id) ?? "",
    traceOf(id) {
      const { from, isInjected } = byId.get(id) as AcceptedInput;
      return { place: from.place, isInjected, reasons: (groupOf.get(from) as PlacedGroup).reasons };
    },
  };
}
