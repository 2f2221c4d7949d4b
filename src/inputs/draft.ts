import type { Case } from "../cases/case.ts";
import { contentHash } from "../core/hash.ts";
import type { Store } from "../store/store.ts";

/**
 * What a reader yields: a case whose fields may still be empty ("" or []). It is plain JSON, and code has "\n" line
 * ends. `correct_code` is this program's own fix. A draft with no `buggy_code` is a correct program, held in
 * `correct_code`, for bugs to be injected into. `origins` names the fields that are filled.
 */
export interface DraftCase extends Case {
  /** Where it was read, for messages: "cases.csv:14", "week1/submissions/17.py". Never an absolute path. */
  place: string;
  /** The task's reference solution, which may be nothing like this program. Empty if there is none. */
  reference: string;
  /** The address of the task's correct submissions, for `loadPool`. Empty if there are none. */
  pool: string;
  /**
   * What the source knows of the people behind it, an entry for each name, username, email or id: from a platform's
   * metadata, a row's personal columns, or a submission's file or folder name as it is ("lee_ann_4417.py"). A reader
   * gives it for every student's submission, even when it is empty. It is used to remove them, and is never stored.
   */
  people?: string[];
}

const POOLS = "pool";

/** Keeps programs that are said to be correct, once for all of a task's drafts. The address is their hash. */
export async function savePool(store: Store, programs: readonly string[]): Promise<string> {
  if (programs.length === 0) return "";
  const address = contentHash(programs);
  if ((await store.get(POOLS, address)) === null) await store.put(POOLS, address, programs);
  return address;
}

/** A task's correct submissions. The source calls them correct: nothing has run them yet. */
export async function loadPool(store: Store, address: string): Promise<string[]> {
  return address === "" ? [] : (((await store.get(POOLS, address)) as string[] | null) ?? []);
}
