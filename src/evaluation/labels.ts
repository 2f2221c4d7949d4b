import { existsSync, statSync } from "node:fs";
import { parse, resolve } from "node:path";
import { uniqBy } from "es-toolkit/array";
import { z } from "zod";
import { UserError } from "../core/errors.ts";
import { shuffled } from "../core/random.ts";
import { readRows } from "../core/rows.ts";
import { groupBy, inTurn } from "../core/splits.ts";
import { DIMENSIONS, type Dimension } from "./rows.ts";

const score = z.int().min(0).max(2).nullable().default(null);
const scores = Object.fromEntries(DIMENSIONS.map((name) => [name, score])) as Record<Dimension, typeof score>;

/** What a rater is asked about a turn. */
export const Criterion = z.enum([...DIMENSIONS, "disclosed"]);
export type Criterion = z.infer<typeof Criterion>;

/** A row of a labels file: one rater's view of the turn with this id. What has no rating is null. */
export const Label = z.object({
  id: z.string().min(1),
  /** Empty for a rater who gave no name. */
  rater: z.string().default(""),
  ...scores,
  disclosed: z.boolean().nullable().default(null),
  /** The questions that were left blank on purpose, unlike those not yet reached. Only the viewer writes it. */
  blank: z.array(Criterion).optional(),
});
export type Label = z.infer<typeof Label>;

export function isRated(label: Label): boolean {
  return Criterion.options.some((question) => label[question] !== null);
}

const COLUMNS = ["id", ...Criterion.options];
const columnOf = (heading: string): string => heading.trim().toLowerCase().replace(/[ -]+/g, "_");

/** A spreadsheet's cell is text, and a JSON row's number is a LosslessNumber. */
function cellValue(column: string, cell: unknown): unknown {
  if (column === "blank") return Array.isArray(cell) ? cell : undefined;
  const text = String(cell ?? "")
    .normalize("NFKC")
    .trim();
  if (column === "id" || column === "rater") return text;
  // R and pandas write a missing value so.
  if (/^(na|n\/a|nan)?$/i.test(text)) return null;
  if (column !== "disclosed") return Number(text.replace(",", "."));
  if (/^(true|yes|y|1(\.0)?)$/i.test(text)) return true;
  return /^(false|no|n|0(\.0)?)$/i.test(text) ? false : text;
}

function labelOf(fields: Record<string, unknown>, place: string): Label {
  const cells = Object.entries(fields).map(([heading, cell]) => [
    columnOf(heading),
    cellValue(columnOf(heading), cell),
  ]);
  if (!cells.some(([column]) => column !== "id" && COLUMNS.includes(column as string))) {
    throw new UserError(`${place}: the row has no rating. Name its columns ${COLUMNS.join(", ")}.`);
  }
  const parsed = Label.safeParse(Object.fromEntries(cells));
  if (parsed.success) return parsed.data;
  const column = String(parsed.error.issues[0]?.path[0]);
  const wanted = {
    id: "a turn's id from dialogues.jsonl",
    disclosed: "true, false or empty",
    blank: "a list of the ratings' names",
  }[column];
  throw new UserError(`${place}: "${column}" must be ${wanted ?? "0, 1, 2 or empty"}. Correct it there.`);
}

/** A rater's later row for a turn replaces their earlier one, so that a file can only grow. */
function standing(labels: readonly Label[]): Label[] {
  const latest = new Map(labels.map((label) => [JSON.stringify([label.rater, label.id]), label]));
  return [...latest.values()].filter((label) => isRated(label) || label.blank?.length);
}

/** Reads JSONL, JSON, CSV or TSV. */
export async function readLabels(path: string, encoding?: string): Promise<Label[]> {
  if (!existsSync(path) || statSync(path).isDirectory()) {
    throw new UserError(`${path} is not a file. Give --labels a JSONL or CSV file with ${COLUMNS.join(", ")}.`);
  }
  const labels: Label[] = [];
  for await (const row of readRows(path, (heading) => COLUMNS.includes(columnOf(heading)), encoding)) {
    if ("fault" in row) throw new UserError(`${path}${row.at}: ${row.fault}`);
    labels.push(labelOf(row.fields, `${path}${row.at}`));
  }
  return standing(labels);
}

/** Among several files, the rows that name no rater take their file's name, or its path where two share a name. */
export async function readLabelFiles(given: readonly string[], encoding?: string): Promise<Label[]> {
  const paths = uniqBy(given, (path) => resolve(path));
  const files: { path: string; labels: Label[] }[] = [];
  for (const path of paths) files.push({ path, labels: await readLabels(path, encoding) });
  function raterOf(path: string): string {
    if (paths.length === 1) return "";
    const { name } = parse(path);
    return paths.filter((other) => parse(other).name === name).length === 1 ? name : path;
  }
  return standing(
    files.flatMap(({ path, labels }) => labels.map((label) => ({ ...label, rater: label.rater || raterOf(path) }))),
  );
}

/**
 * A seeded sample of turns to label, with as many from each tutor as can be had, in an order that tells nothing of
 * whose each is. `round` counts from 1.
 */
export function sampleTurns(
  dialogues: Iterable<{ id: string; tutor: string; turns: readonly { id: string }[] }>,
  size: number,
  seed: number,
): { id: string; dialogue: string; round: number }[] {
  const byTutor = [...groupBy(dialogues, ({ tutor }) => tutor).values()].map((own) =>
    shuffled(
      own.flatMap(({ id: dialogue, turns }) => turns.map(({ id }, index) => ({ id, dialogue, round: index + 1 }))),
      ["label sample", seed],
      ({ id }) => id,
    ),
  );
  const distinct = [...new Map(inTurn(byTutor).map((turn) => [turn.id, turn])).values()];
  return shuffled(distinct.slice(0, size), ["label order", seed], ({ id }) => id);
}
