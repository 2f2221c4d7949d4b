import { pick, type RandomKey, shuffled } from "../../core/random.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";

/** One mistake at one place in a correct program. Offsets count code points. */
export interface Mutation {
  kind: string;
  start: number;
  end: number;
  text: string;
  first_line: number;
  last_line: number;
  /** What is wrong, and the misconception behind it. */
  description: string;
}

export const nameOf = ({ kind, start, text }: Mutation): string => `${kind} ${start} ${text}`;

/** Every mistake that fits the program, in a seeded order in which each kind has a turn before any has another. */
export async function mutationsOf(code: string, key: RandomKey, sandbox: Sandbox): Promise<Mutation[]> {
  const all = await sandbox.analyze<Mutation[]>("mistakes", { code });
  const kinds = shuffled([...new Set(all.map(({ kind }) => kind))], key, String);
  const queues = kinds.map((kind) => shuffled(ofKind(all, kind), key, nameOf));
  const turns = Math.max(0, ...queues.map(({ length }) => length));
  return Array.from({ length: turns }, (_, turn) => queues.flatMap((queue) => queue[turn] ?? [])).flat();
}

function ofKind(mutations: readonly Mutation[], kind: string): Mutation[] {
  return mutations.filter((mutation) => mutation.kind === kind);
}

export function mutate(code: string, mutations: readonly Mutation[]): string {
  const characters = [...`${code}\n`];
  for (const { start, end, text } of mutations.toSorted((a, b) => b.start - a.start)) {
    characters.splice(start, end - start, text);
  }
  return characters.join("").replace(/\n$/, "");
}

/** Two mistakes on one line would read as one, and two of a kind teach one lesson. */
function goTogether(a: Mutation, b: Mutation): boolean {
  return a.kind !== b.kind && (a.last_line < b.first_line || b.last_line < a.first_line);
}

/** Distinct sets of `size` mistakes, from up to `draws` draws. Each mistake leads in turn, and kinds have equal odds. */
export function* combinations(
  mutations: readonly Mutation[],
  size: number,
  draws: number,
  key: RandomKey,
): Generator<Mutation[]> {
  const seen = new Set<string>();
  const leaders = shuffled(mutations, [...key, size], nameOf);
  for (let draw = 0; draw < draws && leaders.length > 0; draw++) {
    const chosen = [leaders[draw % leaders.length] as Mutation];
    while (chosen.length < size) {
      const open = mutations.filter((mutation) => chosen.every((other) => goTogether(mutation, other)));
      if (open.length === 0) break;
      const here = [...key, size, draw, chosen.length];
      const kind = pick([...new Set(open.map((mutation) => mutation.kind))], [...here, "kind"]);
      chosen.push(pick(ofKind(open, kind), here));
    }
    const name = chosen.map(nameOf).sort().join("\n");
    if (chosen.length < size || seen.has(name)) continue;
    seen.add(name);
    yield chosen.sort((a, b) => a.start - b.start);
  }
}
