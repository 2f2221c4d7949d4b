import { equivalent, type Kind, type Solution } from "./solution.ts";

/** A response, with what the expert's audit found in it. */
export interface VoteCandidate {
  solution: Solution;
  soundSteps: number;
  faults: number;
}

/** How well formed and well argued a response is, whatever its answer. */
function structure({ solution, soundSteps, faults }: VoteCandidate): number {
  return soundSteps - faults + Number(solution.explanation.trim() !== "");
}

function best<Item>(items: readonly Item[], score: (item: Item) => number): Item[] {
  const top = Math.max(...items.map(score));
  return items.filter((item) => score(item) === top);
}

/** Equivalence has a tolerance, so each response is compared with a cluster's first and no chain can drift. */
function clustersOf(candidates: readonly VoteCandidate[], kind: Kind): VoteCandidate[][] {
  const clusters: VoteCandidate[][] = [];
  for (const candidate of candidates) {
    const home = clusters.find(([first]) => first && equivalent(first.solution, candidate.solution, kind));
    if (home) home.push(candidate);
    else clusters.push([candidate]);
  }
  return clusters;
}

/**
 * The largest cluster wins. A tie goes to the greedy response's cluster, then to the best structure, then to the
 * earliest. The first response is the greedy one, and null stands for one that gave no answer.
 */
export function vote(
  responses: readonly (VoteCandidate | null)[],
  kind: Kind,
): { winner: VoteCandidate; votes: number } | null {
  const [greedy] = responses;
  const largest = best(
    clustersOf(
      responses.filter((response) => response !== null),
      kind,
    ),
    (cluster) => cluster.length,
  );
  const cluster =
    largest.find(([first]) => first === greedy) ?? best(largest, (members) => Math.max(...members.map(structure)))[0];
  return cluster ? { winner: best(cluster, structure)[0] as VoteCandidate, votes: cluster.length } : null;
}
