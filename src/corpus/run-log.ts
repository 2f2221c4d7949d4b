import { messageOf } from "../core/errors.ts";
import type { Rejection, Split } from "../core/records.ts";
import type { TaskStatus } from "../engine/task.ts";
import type { Store } from "../store/store.ts";

/**
 * What the latest run has done so far, for a reader beside it or after it. The stored outcomes can't tell, since those
 * of earlier settings stay until they are replaced.
 */
export interface RunLog {
  /** Tells its items from those of earlier runs. */
  number: number;
  /** The dialogues and answers that it set out to make. Null while it checks its inputs. */
  total: number | null;
  /** Null while it goes on, and after a kill. */
  end: { isExported: boolean; stopped: string | null } | null;
}

/** The inputs that the latest run took, or left out. */
export interface LoggedInputs {
  cases: { id: string; split: Split }[];
  problems: { id: string; split: Split }[];
  rejected: Rejection[];
  errored: { id: string; reason: string }[];
  unfinished: number;
  /** Where the store has each problem, and each rejected input, as it was read. */
  addresses: [id: string, address: string][];
}

/** A dialogue or an answer, by the task that has the last word on it. */
export interface LoggedItem {
  task: { kind: string; id: string };
  status: TaskStatus<unknown>["status"];
  /** Why it errored. */
  reason: string;
}

export interface RunLogger {
  begin(inputs: LoggedInputs, total: number): void;
  item(id: string, item: LoggedItem): void;
  /** Counts one more item to make, in the place of a rejected one. */
  addItem(): void;
  end(end: NonNullable<RunLog["end"]>): void;
}

export const readRunLog = (store: Store): Promise<RunLog | null> => store.get("run", "log") as Promise<RunLog | null>;

export const loggedInputs = (store: Store): Promise<LoggedInputs | null> =>
  store.get("run", "inputs") as Promise<LoggedInputs | null>;

export async function loggedItem(store: Store, { number }: RunLog, id: string): Promise<LoggedItem | null> {
  const item = (await store.get("item", id)) as (LoggedItem & { run: number }) | null;
  return item?.run === number ? item : null;
}

/** Does a run's work, and logs how it ended. */
export async function withRunLog<Result>(store: Store, work: (logger: RunLogger) => Promise<Result>): Promise<Result> {
  const log: RunLog = { number: ((await readRunLog(store))?.number ?? 0) + 1, total: null, end: null };
  // No work depends on the log, and the run hears of a failing store from the writes that matter.
  const put = (space: string, id: string, value: unknown): void => void store.put(space, id, value).catch(() => {});
  const update = (change: Partial<RunLog>): void => put("run", "log", Object.assign(log, change));
  update({});
  try {
    return await work({
      begin(inputs, total) {
        put("run", "inputs", inputs);
        update({ total });
      },
      item: (id, item) => put("item", id, { ...item, run: log.number }),
      addItem: () => update({ total: (log.total ?? 0) + 1 }),
      end: (end) => update({ end }),
    });
  } catch (error) {
    update({ end: { isExported: false, stopped: messageOf(error) } });
    throw error;
  }
}
