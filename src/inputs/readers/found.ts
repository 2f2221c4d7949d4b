import type { Named, Split } from "../../core/records.ts";
import type { Problem } from "../../reasoning/problem.ts";
import type { WorkspaceFile } from "../../sandbox/workspace.ts";
import type { DraftCase } from "../draft.ts";
import type { ImportSettings } from "../settings.ts";
import type { TestFiles } from "../test-files.ts";

/** What is known of a program of several files. Its draft holds the main file as the program. */
export interface Project {
  /** The main file's name. */
  main: string;
  /** The teacher's version of each other file that the student wrote. */
  corrections: WorkspaceFile[];
}

export interface FoundCase {
  kind: "case";
  /** Its `group` is one that the user declared, or empty. */
  draft: DraftCase;
  /** The task that the source's layout puts it in: a folder, an assignment's id. Empty if the layout doesn't say. */
  task: string;
  /** Python files that hold more of its tests. Reading them takes the sandbox, so it waits until they are needed. */
  testFiles?: TestFiles;
  /** True when the pool is everyone's submissions, right or wrong. */
  isPoolUnsorted?: boolean;
  /** For a program of several files. Which of them holds the fault is found by running it. */
  project?: Project;
  /** The ids of the same student's later submissions, in order. */
  laterAttempts?: string[];
  metadata?: Named[];
  split?: Split | undefined;
}

export interface FoundProblem {
  kind: "problem";
  /** Its `group` is one that the user declared, or empty. */
  problem: Problem;
  place: string;
  metadata?: Named[];
  split?: Split | undefined;
}

/** What a reader yields. An id that the source doesn't give is empty. */
export type Found =
  | FoundCase
  | FoundProblem
  | { kind: "fault"; id: string; place: string; check: string; reason: string }
  | { kind: "note"; note: string };

/** A file or folder: where it is, and its name in messages, which starts at the path that the user gave. */
export interface Place {
  path: string;
  name: string;
  /** Of the files in it that are not UTF-8. */
  encoding?: string | undefined;
}

export interface ReadOptions {
  settings: ImportSettings;
  savePool(programs: readonly string[]): Promise<string>;
}

/** Something wrong with one row or file. The message follows its place, and gives the remedy. */
export class InputFault extends Error {}

/** Runs one row's or file's reader, so that its fault costs nothing else. */
export async function orFault(place: string, id: string, read: () => Found[] | Promise<Found[]>): Promise<Found[]> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof InputFault)) throw error;
    return [{ kind: "fault", id, place, check: "readable", reason: error.message }];
  }
}

const ORIGINATED = ["problem", "buggy_code", "correct_code", "setup", "tests", "bugs"] as const;

/** Fills in what a reader left out. A field is "copied" unless `origins` says otherwise. */
export function draftOf(fields: Partial<DraftCase> & Pick<DraftCase, "place">): DraftCase {
  const draft: DraftCase = {
    ...{ id: "", problem: "", buggy_code: "", correct_code: "", setup: "", tests: [], bugs: [] },
    ...{ source: "", license: "", group: "", origins: [], reference: "", pool: "" },
    ...fields,
  };
  const copied = ORIGINATED.filter((name) => draft[name].length > 0)
    .filter((name) => !draft.origins.some((origin) => origin.name === name))
    .map((name): Named => ({ name, value: "copied" }));
  return { ...draft, origins: [...draft.origins, ...copied] };
}
