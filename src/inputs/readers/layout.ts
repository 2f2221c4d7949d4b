import type { Field } from "../settings.ts";
import type { Cells } from "./cells.ts";

/** Beside the fields that users can map: the source's own name for the task, and what only some files hold. */
export type Column = Field | "task" | "origins" | "evidence" | "questions" | "answers" | "idx";
export type Columns = Partial<Record<Column, unknown>>;

export type Credit = {
  source: string;
  license: string;
};

/** How a source's rows become ours. Only the columns named here are read, so personal ones are never carried. */
export interface Layout {
  kind: "case" | "problem";
  /** A row is in this layout when it has all of these columns. */
  signature: string[];
  /** Other names for our columns, in order of preference. */
  columns: Partial<Record<Column, string[]>>;
  /** Fields that are put together from several of the source's columns. */
  derive?(cells: Cells): Columns;
  /** The public set that the row is from. Anyone may use a set's layout, so this asks for more than the signature. */
  credit?(cells: Cells): Credit | false;
  /** For a record that holds several items. */
  expand?(cells: Cells): Cells[];
}
