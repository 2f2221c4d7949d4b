import { type Connection, type Database, inTransaction, openDatabase, storeFailure } from "./database.ts";
import { ledgerOf } from "./ledger.ts";
import type { Store, StoredCall, StoredOutcome } from "./store.ts";

interface Table<Value> {
  get(...key: string[]): Value | null;
  /** Whether it was written. */
  put(value: Value, ...key: string[]): boolean;
}

/** Keys and values are kept as JSON, since the driver cuts text at a NUL and replaces a lone surrogate. */
function jsonTable<Value>(db: Database, name: string, columns: string[], conflict: "IGNORE" | "REPLACE"): Table<Value> {
  const select = db.prepare(`SELECT value FROM ${name} WHERE ${columns.map((key) => `${key} = ?`).join(" AND ")}`);
  const insert = db.prepare(`INSERT OR ${conflict} INTO ${name} VALUES (${"?, ".repeat(columns.length)}?)`);
  const escaped = (key: string[]): string[] => key.map((part) => JSON.stringify(part).slice(1, -1));
  return {
    get: (...key) => JSON.parse(select.get(...escaped(key))?.value ?? "null"),
    put: (value, ...key) => insert.run(...escaped(key), JSON.stringify(value ?? null)).changes > 0,
  };
}

function storeOn({ db, flush }: Connection, path: string, readonly: boolean): Omit<Store, "close"> {
  const calls = jsonTable<StoredCall>(db, "calls", ["key"], "IGNORE");
  const executions = jsonTable<unknown>(db, "executions", ["key"], "IGNORE");
  const outcomes = jsonTable<StoredOutcome>(db, "outcomes", ["kind", "id"], "REPLACE");
  const documents = jsonTable<unknown>(db, "documents", ["space", "id"], "REPLACE");
  const ledger = ledgerOf(db);
  if (!readonly) inTransaction(db, ledger.abandonReservations);

  async function guarded<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      throw storeFailure(path, error);
    }
  }
  const atomically = <Result>(work: () => Result): Promise<Result> => guarded(() => inTransaction(db, work));

  function putCall(call: StoredCall, reservation: string | null): StoredCall {
    const first = calls.put(call, call.key);
    if (reservation !== null) {
      // The slower of two workers paid too, though its answer is dropped.
      const settled = ledger.settle(reservation, call.cost_usd ?? 0);
      if (settled || first) ledger.addSpend(call);
    }
    return first ? call : (calls.get(call.key) as StoredCall);
  }

  return {
    getCall: (key) => guarded(() => calls.get(key)),
    async reserve(id, usd, budget) {
      const held = await atomically(() => ledger.reserve(id, usd, budget));
      if (held && budget !== null) await guarded(flush);
      return held;
    },
    release: (id, usd) => atomically(() => void ledger.settle(id, usd)),
    putCall: (call, reservation) => atomically(() => putCall(call, reservation)),
    ledger: () => guarded(ledger.totals),
    resetLedger: () => atomically(ledger.reset),
    spendByAgent: () => guarded(ledger.spendByAgent),
    getExecution: (key) => guarded(() => executions.get(key)),
    putExecution: (key, result) => guarded(() => (executions.put(result, key) ? result : executions.get(key))),
    getOutcome: (kind, id) => guarded(() => outcomes.get(kind, id)),
    putOutcome: (outcome) => guarded(() => void outcomes.put(outcome, outcome.kind, outcome.id)),
    get: (space, id) => guarded(() => documents.get(space, id)),
    put: (space, id, value) => guarded(() => void documents.put(value, space, id)),
    flush: () => guarded(flush),
  };
}

/**
 * A store in a SQLite file, in ":memory:", or with "" in a temporary file that vanishes with the process.
 * A file has one writer at a time, and any number of readers beside it.
 */
export async function openStore(path: string, { readonly = false }: { readonly?: boolean } = {}): Promise<Store> {
  const connection = await openDatabase(path, readonly);
  try {
    return { ...storeOn(connection, path, readonly), close: async () => connection.close() };
  } catch (error) {
    connection.close();
    throw storeFailure(path, error);
  }
}
