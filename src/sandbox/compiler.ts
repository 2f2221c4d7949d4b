import type { Data } from "./compare.ts";
import type { Pool } from "./pool.ts";

export interface SourceUnit {
  kind: "setup" | "statements" | "call" | "file" | "literal" | "tool";
  text: string;
}

export interface Compiled {
  error?: string;
  /** Marshalled bytecode, in hex. */
  code?: string;
  /** The attributes that the code assigns, which a program is then not blamed for. */
  names?: string[];
  /** For a test file, what the assertion on each line is about. */
  subjects?: unknown;
  /** A literal's data, and its repr. */
  value?: Data;
  shown?: string;
}

/** Compiles each distinct piece once. The result lives here, since nothing outlives a job in the sandbox. */
export type Compiler = (pieces: readonly SourceUnit[]) => Promise<Compiled[]>;

const CACHED_CHARACTERS = 16_000_000;
const COMPILE_SECONDS = 20;

/** The top-level modules that Python source seems to import. A wrong guess costs only time. */
export function importsOf(source: string): string[] {
  const statements = source.matchAll(/\bfrom[ \t]+(\w+)[\w.]*[ \t]+import\b|\bimport[ \t]+([\w., \t]+)/g);
  return [...statements].flatMap(
    ([, from, list]) => from ?? list?.split(",").map((name) => name.match(/\w+/)?.[0] ?? "") ?? [],
  );
}

export function createCompiler(pool: Pool): Compiler {
  const cache = new Map<string, Promise<Compiled>>();
  let size = 0;

  async function compileAll(pieces: SourceUnit[]): Promise<Compiled[]> {
    const compiled: Compiled[] = [];
    while (compiled.length < pieces.length) {
      const rest = pieces.slice(compiled.length);
      const { events } = await pool.perform({ job: "compile", pieces: rest, modules: [], seconds: COMPILE_SECONDS });
      compiled.push(
        ...(events.length > 0 ? (events as Compiled[]) : [{ error: "it is too large or too deeply nested" }]),
      );
    }
    return compiled;
  }

  return (pieces) => {
    if (size > CACHED_CHARACTERS) {
      cache.clear();
      size = 0;
    }
    const keyOf = (piece: SourceUnit): string => `${piece.kind} ${piece.text}`;
    const missing = new Map(pieces.filter((piece) => !cache.has(keyOf(piece))).map((piece) => [keyOf(piece), piece]));
    const batch = compileAll([...missing.values()]);
    for (const [index, key] of [...missing.keys()].entries()) {
      const compiled = batch.then((all) => all[index] as Compiled);
      compiled.catch(() => cache.delete(key));
      cache.set(key, compiled);
      size += 8 * key.length + 500;
    }
    return Promise.all(pieces.map((piece) => cache.get(keyOf(piece)) as Promise<Compiled>));
  };
}
