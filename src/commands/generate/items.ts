import type { TaskStatus } from "../../engine/task.ts";

/** A dialogue or an answer, by the task that has the last word on it. Its content stays in the store until export. */
export interface Item {
  task: { kind: string; id: string };
  status: TaskStatus<unknown>["status"];
  /** Why it errored. */
  reason: string;
}

/** By the id of the dialogue or the answer. */
export type Items = Map<string, Item>;

export function itemOf(result: TaskStatus<unknown>, { kind }: { kind: string }, id: string): Item {
  return { task: { kind, id }, status: result.status, reason: result.status === "errored" ? result.reason : "" };
}
