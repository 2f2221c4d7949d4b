import { compareText } from "../../core/hash.ts";
import { groupBy } from "../../core/splits.ts";
import { shorten } from "../../core/text.ts";
import type { Models } from "../../models/models.ts";
import type { Store } from "../../store/store.ts";
import { type Candidate, type Inputs, loadFound } from "../inputs.ts";
import type { FoundCase } from "../readers/found.ts";
import { linksByMeaning } from "./embeddings.ts";
import type { Features } from "./features.ts";
import { createPartition, type Partition } from "./partition.ts";
import { linksAmong, type SimilarPair, withoutBoilerplate } from "./similarity.ts";

export interface Cluster {
  members: Candidate[];
  /** What its members were found to share, beyond what their files declare. */
  reasons: string[];
}

export interface Clustering {
  clusters: Cluster[];
  notes: string[];
  /** False if the embeddings weren't had, so that the clusters may yet change. */
  isFinal: boolean;
}

/** What a candidate is joined by. One that is declared to be in a group goes wherever that group goes. */
const labelOf = ({ id, declared }: Candidate): string => (declared === "" ? `id ${id}` : `group ${declared}`);
const byId = (candidates: readonly Candidate[]): Candidate[] => candidates.toSorted((a, b) => compareText(a.id, b.id));

function clustersOf(candidates: Candidate[], partition: Partition, joins: [string, string][]): Cluster[] {
  const reasons = groupBy(joins, ([label]) => partition.find(label));
  return [...groupBy(candidates, (candidate) => partition.find(labelOf(candidate)))].map(([root, members]) => ({
    members,
    reasons: [...new Set(reasons.get(root)?.map(([, why]) => why))],
  }));
}

type Join = (a: Candidate, b: Candidate, why: string) => void;

function joinByTies(candidates: readonly Candidate[], join: Join): void {
  const holders = new Map<string, Candidate>();
  for (const candidate of candidates) {
    for (const tie of candidate.ties) {
      // A tie is "what is shared: its hash".
      join(holders.get(tie) ?? candidate, candidate, tie.slice(0, tie.indexOf(":")));
      holders.set(tie, candidate);
    }
  }
}

/** Problems that share a premise or a question stay together, whatever their files declare. */
export function clusterProblems(problems: readonly Candidate[]): Cluster[] {
  const [sorted, partition] = [byId(problems), createPartition()];
  const joins: [string, string][] = [];
  joinByTies(sorted, (a, b, why) => {
    if (partition.join(labelOf(a), labelOf(b)) === "joined") joins.push([labelOf(a), why]);
  });
  return clustersOf(sorted, partition, joins);
}

export interface Embedding {
  models: Models;
  similarity: number;
  store: Store;
}

/** How a report's note begins. `verify` goes by it, so it stays as it is. */
const DECLARED_APART = "Some cases look alike, but are declared to be in different groups";

const EMBEDDED_LENGTH = 2000;
const LOOKALIKES_SHOWN = 3;

async function embeddingLinks(
  tasks: Features[],
  holders: Candidate[],
  embedding: Embedding,
): Promise<SimilarPair[] | null> {
  const firsts = [...groupBy(tasks.keys(), (index) => tasks[index]?.statement)]
    .filter(([statement]) => statement !== "")
    .map(([, [first]]) => first as number);
  const statementOf = async (task: number): Promise<string> =>
    shorten((await loadFound<FoundCase>(embedding.store, holders[task] as Candidate)).draft.problem, EMBEDDED_LENGTH);
  return linksByMeaning(firsts, statementOf, embedding.models, embedding.similarity);
}

/** Cases of one task go together, unless one file has declared them to be in different groups. */
export async function clusterCases(
  cases: readonly Candidate[],
  features: Inputs["features"],
  embedding: Embedding | null,
): Promise<Clustering> {
  const [sorted, partition] = [byId(cases), createPartition()];
  const joins: [string, string][] = [];
  const apart = new Map<string, string>();
  const join: Join = (a, b, why) => {
    const result = partition.join(labelOf(a), labelOf(b));
    if (result === "joined") joins.push([labelOf(a), why]);
    const pair = [a, b].map((candidate) => partition.find(labelOf(candidate))).sort();
    if (result === "apart" && apart.size < LOOKALIKES_SHOWN && !apart.has(pair.join()))
      apart.set(pair.join(), `"${a.id}" and "${b.id}" (${why})`);
  };
  for (const candidate of sorted) {
    if (candidate.declared !== "") partition.declare(labelOf(candidate), candidate.file, candidate.declared);
  }
  joinByTies(sorted, join);

  const alike = [...groupBy(sorted, ({ task }) => task).values()];
  for (const [first, ...others] of alike) for (const other of others) join(first as Candidate, other, "the same task");
  const holders = alike.map(([first]) => first as Candidate);
  const tasks = withoutBoilerplate(holders.map(({ task }) => features.get(task) as Features));
  const byMeaning = embedding ? await embeddingLinks(tasks, holders, embedding) : [];
  for (const links of [linksAmong(tasks), byMeaning ?? []]) {
    for (const { a, b, why } of links) join(holders[a] as Candidate, holders[b] as Candidate, why);
  }

  const examples = [...apart.values()].join(", ");
  const notes = apart.size === 0 ? [] : [`${DECLARED_APART}: ${examples}.`];
  return { clusters: clustersOf(sorted, partition, joins), notes, isFinal: byMeaning !== null };
}

/** The cases that a report's notes name as kept apart by their user's groups, or "many" if they are only examples. */
export function declaredApartIn(notes: readonly string[]): string[] | "many" {
  const pairs = [...(notes.find((note) => note.startsWith(DECLARED_APART)) ?? "").matchAll(/"(.*?)" and "(.*?)" \(/g)];
  return pairs.length >= LOOKALIKES_SHOWN ? "many" : pairs.flatMap(([, ...ids]) => ids);
}
