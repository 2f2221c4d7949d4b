import { groupBy } from "../../core/splits.ts";
import { cosine, type Features, overlap } from "./features.ts";

/** Two tasks, by their indexes, that seem to be one. */
export interface SimilarPair {
  a: number;
  b: number;
  why: string;
}

/** Below these, a high share of common features says little. */
const FEW_WORDS = 3;
const FEW_RUNS = 30;

/** Why two tasks seem to be one, or null. One strong sign is enough, and so are two weaker ones. */
export function resemblance(a: Features, b: Features): string | null {
  const sharedWords = overlap(a.words, b.words);
  const words = sharedWords < 2 ? 0 : cosine(a.words, b.words);
  const code = cosine(a.runs, b.runs);
  const examples = overlap(a.examples, b.examples);
  const sharesName = overlap(a.names, b.names) > 0;
  if (words >= 0.85 && sharedWords >= FEW_WORDS) return "nearly the same statement";
  if (code >= 0.9 && overlap(a.runs, b.runs) >= FEW_RUNS) return "nearly the same program";
  if (examples >= 2 && cosine(a.examples, b.examples) >= 0.5) return "the same tests";
  if (words >= 0.3 && code >= 0.5 && words + code >= 1.15) return "a similar statement and program";
  if (sharesName && (words >= 0.3 || code >= 0.6 || examples > 0)) return "the same function";
  return null;
}

/** A line such as "Find the bug." stands above programs that have nothing else in common. */
const TASKS_UNDER_BOILERPLATE = 4;

function isBoilerplate(tasks: readonly Features[]): boolean {
  const unrelated: Features[] = [];
  for (const task of tasks) {
    const isRelated = (other: Features): boolean =>
      task.names.length + task.examples.length === 0 ||
      task.shape === other.shape ||
      overlap(task.names, other.names) + overlap(task.examples, other.examples) > 0;
    if (!unrelated.some(isRelated) && unrelated.push(task) === TASKS_UNDER_BOILERPLATE) return true;
  }
  return false;
}

/** Takes out statements, and words, that are too widespread to tell tasks apart. */
export function withoutBoilerplate(tasks: readonly Features[]): Features[] {
  const statements = groupBy(tasks, ({ statement }) => statement);
  const boilerplate = new Set([...statements].filter(([, under]) => isBoilerplate(under)).map(([hash]) => hash));
  const uses = new Map<number, number>();
  for (const [first] of statements.values()) {
    for (const word of first?.words ?? []) uses.set(word, (uses.get(word) ?? 0) + 1);
  }
  const most = Math.max(20, statements.size / 3);
  return tasks.map((task) =>
    boilerplate.has(task.statement)
      ? { ...task, statement: "", words: new Uint32Array() }
      : { ...task, words: task.words.filter((word) => (uses.get(word) as number) <= most) },
  );
}

/** A feature remembers only so many of its tasks, which keeps the work linear in their number. */
const TASKS_PER_FEATURE = 40;
const COMPARED_PER_KIND = 8;
const KINDS = ["words", "runs", "names", "examples"] as const;

/** Returns a function that gives the earlier tasks which share most with a set, rare features counting more. */
function featureIndex(): (features: Uint32Array, task: number) => number[] {
  const holders = new Map<number, number[]>();
  return (features, task) => {
    const scores = new Map<number, number>();
    for (const feature of features) {
      const others = holders.get(feature) ?? [];
      for (const other of others) scores.set(other, (scores.get(other) ?? 0) + 1 / Math.sqrt(others.length));
      if (others.length < TASKS_PER_FEATURE) holders.set(feature, [...others, task]);
    }
    return [...scores]
      .sort(([, a], [, b]) => b - a)
      .slice(0, COMPARED_PER_KIND)
      .map(([other]) => other);
  };
}

function* exactLinks(tasks: readonly Features[], kind: "statement" | "shape", why: string): Generator<SimilarPair> {
  const last = new Map<string, number>();
  for (const [b, task] of tasks.entries()) {
    const a = last.get(task[kind]);
    if (a !== undefined && task[kind] !== "") yield { a, b, why };
    last.set(task[kind], b);
  }
}

/** Links between tasks that seem to be one, the surest first. */
export function* linksAmong(tasks: readonly Features[]): Generator<SimilarPair> {
  yield* exactLinks(tasks, "statement", "the same statement");
  yield* exactLinks(tasks, "shape", "the same program");
  const indexes = KINDS.map((kind) => ({ kind, nearest: featureIndex() }));
  for (const [b, task] of tasks.entries()) {
    for (const a of new Set(indexes.flatMap(({ kind, nearest }) => nearest(task[kind], b)))) {
      const why = resemblance(tasks[a] as Features, task);
      if (why) yield { a, b, why };
    }
  }
}
