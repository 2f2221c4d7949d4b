import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import type { DatabaseSyncInstance } from "@photostructure/sqlite";
import { messageOf, StoreError, UserError } from "../core/errors.ts";

export type Database = DatabaseSyncInstance;
type Sqlite = typeof import("@photostructure/sqlite");

/** "TFRG" in the file's header tells our databases from others. */
const APPLICATION_ID = 0x54465247;
const FORMAT_VERSION = 1;
const BUSY_TIMEOUT_MS = 5000;
/** Outlasts the instant for which `hasWriter` holds the lock. */
const LOCK_TIMEOUT_MS = 250;
const CODES = { busy: 5, readonly: 8, io: 10, corrupt: 11, full: 13, cannotOpen: 14, notADatabase: 26 };

// Money is in whole billionths of a dollar, so that sums don't drift.
const TABLES = `
  CREATE TABLE calls (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE executions (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE outcomes (kind TEXT, id TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, id));
  CREATE TABLE documents (space TEXT, id TEXT, value TEXT NOT NULL, PRIMARY KEY (space, id));
  CREATE TABLE reservations (id TEXT PRIMARY KEY, nanos REAL NOT NULL, abandoned INTEGER NOT NULL) WITHOUT ROWID;
  CREATE TABLE ledger (spent REAL NOT NULL, reserved REAL NOT NULL);
  INSERT INTO ledger VALUES (0, 0);
  CREATE TABLE spend (
    agent TEXT, model TEXT, calls INTEGER, prompt_tokens INTEGER, cached_tokens INTEGER, completion_tokens INTEGER,
    nanos REAL, PRIMARY KEY (agent, model)
  ) WITHOUT ROWID;
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};`;

function codeOf(error: unknown): number {
  return ((error as { errcode?: number }).errcode ?? 0) & 0xff;
}

export function isDamage(error: unknown): boolean {
  return codeOf(error) === CODES.corrupt || codeOf(error) === CODES.notADatabase;
}

/** No item can go on without the store, so each of its failures is fatal. */
export function storeFailure(path: string, error: unknown): StoreError {
  const code = codeOf(error);
  let remedy = "What was stored before is safe.";
  if (code === CODES.full || code === CODES.io || (error as { code?: string }).code === "ENOSPC") {
    remedy = "The disk is full or failing. Free some space and run the same command: what was stored is safe.";
  } else if (isDamage(error)) {
    remedy = "The file is damaged. Restore a copy, or move it away to start again.";
  }
  return new StoreError(`${path}: ${messageOf(error)}. ${remedy}`, { fatal: true, cause: error });
}

function openingFailure(path: string, error: unknown): Error {
  if (error instanceof UserError) return error;
  if (isDamage(error)) {
    const remedy = "Restore a copy, or move it away to start again.";
    return new UserError(`${path} is damaged, or is not a database. ${remedy}`, { cause: error });
  }
  const failure = storeFailure(path, error);
  const { code } = error as { code?: string };
  if (code === "ENOSPC" || [CODES.full, CODES.io, CODES.busy].includes(codeOf(error))) return failure;
  return new UserError(`${path} can't be opened (${messageOf(error)}). Check the folder and its permissions.`);
}

export function inTransaction<Result>(db: Database, work: () => Result): Result {
  db.exec("BEGIN IMMEDIATE");
  try {
    const result = work();
    db.exec("COMMIT");
    return result;
  } catch (error) {
    // A full disk rolls back by itself.
    if (db.isTransaction) db.exec("ROLLBACK");
    throw error;
  }
}

const lockPath = (path: string): string => `${existsSync(path) ? realpathSync(path) : path}-lock`;

/** An open transaction on an empty file: the system frees it however the process ends. Null if it is held. */
export function tryLock({ DatabaseSync }: Sqlite, path: string, timeout = 0): Database | null {
  const lock = new DatabaseSync(path, { timeout });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return lock;
  } catch (error) {
    lock.close();
    if (codeOf(error) !== CODES.busy) throw error;
    return null;
  }
}

function lockForWriting(sqlite: Sqlite, path: string): Database {
  mkdirSync(dirname(path), { recursive: true });
  const lock = tryLock(sqlite, lockPath(path), LOCK_TIMEOUT_MS);
  if (lock) return lock;
  throw new UserError(`${path} is in use by another process. Wait for it to end, or give another folder.`);
}

/** Whether a process has the file open for writing. One that was killed hasn't, whatever it left behind. */
export async function hasWriter(path: string): Promise<boolean> {
  if (!existsSync(path) || !existsSync(`${realpathSync(path)}-wal`) || !existsSync(lockPath(path))) return false;
  const { DatabaseSync } = await import("@photostructure/sqlite");
  let lock: Database | undefined;
  try {
    lock = new DatabaseSync(lockPath(path), { timeout: 0 });
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
    return false;
  } catch (error) {
    return codeOf(error) === CODES.busy;
  } finally {
    lock?.close();
  }
}

/** Whether the file has our tables already. Throws when it belongs to something else. */
function hasTables(db: Database, path: string): boolean {
  const { id, version, tables } = db
    .prepare(`SELECT application_id AS id, user_version AS version, (SELECT count(*) FROM sqlite_schema) AS tables
              FROM pragma_application_id, pragma_user_version`)
    .get();
  if (id === 0 && tables === 0) return false;
  if (id !== APPLICATION_ID) throw new UserError(`${path} is another program's database. Give another folder.`);
  if (version > FORMAT_VERSION) {
    throw new UserError(`${path} has format ${version}, and this Tutorforge reads ${FORMAT_VERSION}. Upgrade it.`);
  }
  return true;
}

/** A finished run is one plain file, which can be copied, and read without making others beside it. */
function leaveWal(db: Database): void {
  try {
    db.exec("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE); PRAGMA journal_mode = DELETE");
  } catch {
    // A reader is attached or the disk is full. The log stays, and is as good.
  }
}

/** Waits until all that is committed is on the disk. SQLite would block on each commit; here callers share a sync. */
function logFlusher(path: string): () => Promise<void> {
  const log = `${realpathSync(path)}-wal`;
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<void> | null = null;
  return () => {
    next ??= running.then(async () => {
      next = null;
      const file = await open(log, "r+");
      await file.datasync().finally(() => file.close());
    });
    // Its own callers hear of a failure, and the next ones try again.
    running = next.catch(() => {});
    return next;
  };
}

export interface Connection {
  db: Database;
  /** A commit outlives the process at once, and a power cut after this. */
  flush(): Promise<void>;
  close(): void;
}

/** Opens, checks and if need be creates the file. ":memory:" and "" (a temporary file) are private to the caller. */
export async function openDatabase(path: string, readonly: boolean): Promise<Connection> {
  const sqlite = await import("@photostructure/sqlite");
  const shared = path !== ":memory:" && path !== "";
  if (shared && readonly && !existsSync(path)) throw new UserError(`${path} doesn't exist. Give the folder of a run.`);
  let lock: Database | undefined;
  let opened: Database | undefined;
  try {
    if (shared && !readonly) lock = lockForWriting(sqlite, path);
    opened = new sqlite.DatabaseSync(path, { readOnly: shared && readonly, timeout: BUSY_TIMEOUT_MS });
    const ready = hasTables(opened, path);
    if (!ready && shared && readonly) {
      // A run that was killed before its first write has stored nothing.
      opened.close();
      opened = new sqlite.DatabaseSync(":memory:");
    }
    const db = opened;
    if (lock) db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 16777216");
    if (!ready) inTransaction(db, () => db.exec(TABLES));
    if (readonly) db.exec("PRAGMA query_only = ON");
    return {
      db,
      flush: lock ? logFlusher(path) : async () => {},
      close() {
        if (!db.isOpen) return;
        if (lock) leaveWal(db);
        db.close();
        lock?.close();
      },
    };
  } catch (error) {
    if (opened?.isOpen) opened.close();
    lock?.close();
    throw openingFailure(path, error);
  }
}
