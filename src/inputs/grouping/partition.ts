/** Labels that are joined into sets, and may be kept apart. */
export interface Partition {
  /** The label that stands for the whole set. */
  find(label: string): string;
  /** Joins two sets, unless one file has given them different names. */
  join(a: string, b: string): "joined" | "already" | "apart";
  /** Records that a file calls this label's set by a name. */
  declare(label: string, file: string, name: string): void;
}

export function createPartition(): Partition {
  const parents = new Map<string, string>();
  const declared = new Map<string, Map<string, string>>();

  function find(label: string): string {
    let root = label;
    while (parents.has(root)) root = parents.get(root) as string;
    for (let step = label; step !== root; ) {
      const next = parents.get(step) as string;
      parents.set(step, root);
      step = next;
    }
    return root;
  }

  return {
    find,
    declare(label, file, name) {
      const root = find(label);
      declared.set(root, (declared.get(root) ?? new Map()).set(file, name));
    },
    join(a, b) {
      const [kept, joined] = [find(a), find(b)];
      if (kept === joined) return "already";
      const [ours, theirs] = [declared.get(kept), [...(declared.get(joined) ?? [])]];
      if (theirs.some(([file, name]) => (ours?.get(file) ?? name) !== name)) return "apart";
      if (theirs.length > 0) declared.set(kept, new Map([...(ours ?? []), ...theirs]));
      parents.set(joined, kept);
      return "joined";
    },
  };
}
