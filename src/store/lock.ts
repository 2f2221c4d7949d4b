import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, UserError } from "../core/errors.ts";
import { type Database, tryLock } from "./database.ts";

const RETRY_MS = 25;

/** Does `work` while no other caller, in any process, holds the lock at `path`. A holder that is killed frees it. */
export async function withLock<Result>(path: string, work: () => Result | Promise<Result>): Promise<Result> {
  const sqlite = await import("@photostructure/sqlite");
  let lock: Database | null;
  try {
    for (lock = tryLock(sqlite, path); lock === null; lock = tryLock(sqlite, path)) await sleep(RETRY_MS);
  } catch (error) {
    throw new UserError(`${path} can't be opened (${messageOf(error)}). Check the folder and its permissions.`);
  }
  try {
    return await work();
  } finally {
    lock.close();
  }
}
