import { compareText } from "../core/hash.ts";
import type { Split } from "../core/records.ts";
import { SPLITS } from "../core/split-names.ts";
import { assignSplits, type Group, groupBy, type Ratios } from "../core/splits.ts";
import type { Store } from "../store/store.ts";
import type { Cluster } from "./grouping/groups.ts";
import { abridged } from "./identities.ts";
import type { Candidate } from "./inputs.ts";

export interface CatalogEntry {
  id: string;
  group: string;
  split: Split;
}

export interface PlacedGroup extends Cluster {
  name: string;
  split: Split;
  /** The split that the inputs and the seed alone give it, whatever earlier runs have saved. */
  drawn: Split;
}

interface Saved extends CatalogEntry {
  /** Whether the group has ever been in the output. Until then nothing is lost by moving it. */
  isUsed: boolean;
}

/** The groups of the cases, or of the problems, with their names and splits. */
export interface Placement {
  groups: PlacedGroup[];
  notes: string[];
  /**
   * Moves groups that were never in the output, if a split would otherwise have no valid input. It may add a note.
   * A group that is also among `others` stays, since its other half wouldn't follow.
   */
  fillEmptySplits(sizeOf: (group: PlacedGroup) => number, others: readonly PlacedGroup[]): void;
  /** Keeps the assignment for later runs. */
  save(sizeOf: (group: PlacedGroup) => number): Promise<void>;
}

const SAVED = "splits";
const IDS_SHOWN = 5;

/** The user's own name, else the one that the group had, else its task's, else its first id. */
function namesOf(clusters: readonly Cluster[], saved: ReadonlyMap<string, Saved>): string[] {
  const declared = clusters.map(
    ({ members }) =>
      members
        .map(({ declared }) => declared)
        .filter(Boolean)
        .sort(compareText)[0],
  );
  const taken = new Set(clusters.flatMap(({ members }) => members.map(({ declared }) => declared)));
  return clusters.map(({ members }, index) => {
    if (declared[index]) return declared[index];
    const wishes = [...members.map(({ id }) => saved.get(id)?.group ?? ""), ...members.map(({ label }) => label)];
    let name = wishes.find((wish) => wish !== "" && !taken.has(wish)) ?? (members[0] as Candidate).id;
    while (taken.has(name)) name += "+";
    taken.add(name);
    return name;
  });
}

/** The split that most members already have. A tie goes to train, since a model may have seen those cases. */
function commonest(splits: readonly (Split | undefined)[]): Split | undefined {
  const count = (split: Split): number => splits.filter((other) => other === split).length;
  return SPLITS.filter((split) => count(split) > 0).sort((a, b) => count(b) - count(a))[0];
}

export interface PlacementOptions {
  store: Store;
  /** Other runs, whose splits are carried over. */
  reuse: readonly Store[];
  ratios: Ratios;
  seed: number;
  /** Groups of the other kind. One that is declared for both cases and problems has one split. */
  others?: readonly PlacedGroup[];
}

/** Names the members that were in the output, or came, with another split than their group's. */
function moveNotes({ name, members, split }: PlacedGroup, saved: ReadonlyMap<string, Saved>): string[] {
  const moved = members.filter((member) => {
    const record = saved.get(member.id);
    return (member.split ?? (record?.isUsed ? record.split : split)) !== split;
  });
  if (moved.length === 0) return [];
  const ids = moved.slice(0, IDS_SHOWN).map(({ id }) => `"${id}"`);
  const more = moved.length > ids.length ? ` and ${moved.length - ids.length} more` : "";
  return [`The group "${name}" joins inputs from different splits, so ${ids.join(", ")}${more} moved to ${split}.`];
}

/** For each input, the first store's record under which it was in an output, or else the first of any. */
async function savedIn(stores: readonly Store[], kind: string): Promise<Map<string, Saved>> {
  const saved = new Map<string, Saved>();
  for (const store of stores) {
    for (const record of ((await store.get(SAVED, kind)) as Saved[] | null) ?? []) {
      const known = saved.get(record.id);
      if (!known || (record.isUsed && !known.isUsed)) saved.set(record.id, record);
    }
  }
  return saved;
}

export async function placeGroups(
  kind: "cases" | "problems",
  clusters: readonly Cluster[],
  { store, reuse, ratios, seed, others = [] }: PlacementOptions,
): Promise<Placement> {
  const saved = await savedIn([store, ...reuse], kind);
  const savedGroups = groupBy(saved.values(), ({ group }) => group);
  const elsewhere = new Map(others.map((group) => [group.name, group]));
  const named = namesOf(clusters, saved).map((name, index) => ({ ...(clusters[index] as Cluster), name }));

  function groupOf({ name, members }: Cluster & { name: string }, counts: (record: Saved) => boolean): Group {
    const splitOf = (record: Saved | undefined): Split | undefined =>
      record && counts(record) ? record.split : undefined;
    const splits = members.map(({ id, split }) => split ?? splitOf(saved.get(id)));
    const draw = kind === "problems" ? (members.map(({ task }) => task).sort(compareText)[0] as string) : name;
    const size = new Set(members.map(({ key }) => key)).size;
    const split = elsewhere.get(name)?.split ?? commonest(splits) ?? savedGroups.get(name)?.find(counts)?.split;
    return { name, size, draw, split };
  }

  const isUsed = (record: Saved): boolean => record.isUsed;
  const wished = named.map((group) => {
    const firm = groupOf(group, isUsed);
    return firm.split ? firm : groupOf(group, () => true);
  });
  const splits = assignSplits(wished, ratios, seed);
  const unsaved = named.map((group) => {
    const own = groupOf(group, () => false);
    return { ...own, split: elsewhere.get(group.name)?.drawn ?? own.split };
  });
  const drawn = assignSplits(unsaved, ratios, seed);
  const groups = named.map((group) => ({
    ...group,
    split: splits.get(group.name) as Split,
    drawn: drawn.get(group.name) as Split,
  }));
  const moves = groups.flatMap((group) => moveNotes(group, saved));
  const notes = abridged(moves, "groups were joined across splits");
  const wanted = SPLITS.filter((split) => ratios[split] > 0);

  return {
    groups,
    notes,
    fillEmptySplits(sizeOf, ofOtherKind) {
      const present = groups.filter((group) => sizeOf(group) > 0);
      const filled = new Set(present.map(({ split }) => split));
      if (filled.size >= Math.min(present.length, wanted.length) && (filled.has("train") || ratios.train === 0)) return;
      const shared = new Set(ofOtherKind.map(({ name }) => name));
      const again = present.map((group) => ({
        ...groupOf(group, isUsed),
        ...(shared.has(group.name) && { split: group.split }),
        size: sizeOf(group),
      }));
      const better = assignSplits(again, ratios, seed);
      for (const group of present) group.split = better.get(group.name) as Split;
      const empty = wanted.filter((split) => !present.some((group) => group.split === split));
      if (present.length < wanted.length || empty.length === 0) return;
      notes.push(`No ${kind} are in ${empty.join(" or ")}, since the groups keep the splits that they already had.`);
    },
    async save(sizeOf) {
      const next = new Map(saved);
      for (const group of groups) {
        const { name, members, split } = group;
        const wasUsed = members.some(({ id }) => saved.get(id)?.isUsed);
        for (const { id } of members) next.set(id, { id, group: name, split, isUsed: wasUsed || sizeOf(group) > 0 });
      }
      await store.put(SAVED, kind, [...next.values()]);
    },
  };
}
