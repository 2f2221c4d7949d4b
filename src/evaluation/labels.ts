import { existsSync, statSync } from "node:fs";
import { z } from "zod";
import { UserError } from "../core/errors.ts";
import { shuffled } from "../core/random.ts";
import { readRows } from "../core/rows.ts";
import { groupBy, inTurn } from "../core/splits.ts";
import { mean } from "../core/summaries.ts";
import type { Agreement } from "./report.ts";
import { DIMENSIONS, type Dimension, type EvaluatedTurn } from "./rows.ts";
import { kappa } from "./statistics/kappa.ts";

const score = z.int().min(0).max(2).nullable().default(null);
const scores = Object.fromEntries(DIMENSIONS.map((name) => [name, score])) as Record<Dimension, typeof score>;

/** A row of a labels file: a person's view of the turn with this id. What they skipped is null. */
export const Label = z.object({ id: z.string().min(1), ...scores, disclosed: z.boolean().nullable().default(null) });
export type Label = z.infer<typeof Label>;

type RatedTurn = Pick<EvaluatedTurn, "id" | "leaks" | "judgement">;

const COLUMNS = Object.keys(Label.shape);
const columnOf = (heading: string): string => heading.trim().toLowerCase().replace(/[ -]+/g, "_");

/** A spreadsheet's cell is text, and a JSON row's number is a LosslessNumber. */
function cellValue(column: string, cell: unknown): unknown {
  const text = String(cell ?? "")
    .normalize("NFKC")
    .trim();
  if (column === "id") return text;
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
  const wanted = { id: "a turn's id from dialogues.jsonl", disclosed: "true, false or empty" }[column];
  throw new UserError(`${place}: "${column}" must be ${wanted ?? "0, 1, 2 or empty"}. Correct it there.`);
}

/** Reads JSONL, JSON, CSV or TSV. A later row for a turn replaces an earlier one, so that a file can only grow. */
export async function readLabels(path: string, encoding?: string): Promise<Label[]> {
  if (!existsSync(path) || statSync(path).isDirectory()) {
    throw new UserError(`${path} is not a file. Give --labels a JSONL or CSV file with ${COLUMNS.join(", ")}.`);
  }
  const labels = new Map<string, Label>();
  for await (const row of readRows(path, (heading) => COLUMNS.includes(columnOf(heading)), encoding)) {
    if ("fault" in row) throw new UserError(`${path}${row.at}: ${row.fault}`);
    const label = labelOf(row.fields, `${path}${row.at}`);
    labels.set(label.id, label);
  }
  return [...labels.values()].filter(({ id: _id, ...ratings }) => Object.values(ratings).some((one) => one !== null));
}

/** How far the judge, and execution, agree with a person. */
export function agreementOf(turns: Iterable<RatedTurn>, labels: readonly Label[]): Agreement {
  const byId = new Map([...turns].map((turn) => [turn.id, turn]));
  const latest = [...new Map(labels.map((label) => [label.id, label])).values()];
  const matched = latest.filter(({ id }) => byId.has(id));
  const over = (
    measure: string,
    field: Dimension | "disclosed",
    rate = (turn: RatedTurn): number | boolean | undefined => turn.judgement?.[field],
  ): Agreement["measures"][number] => {
    const ratings = matched.flatMap((label) => {
      const [theirs, ours] = [label[field], rate(byId.get(label.id) as RatedTurn)];
      return theirs === null || ours === undefined ? [] : [[Number(theirs), Number(ours)] as const];
    });
    return { measure, turns: ratings.length, agreement: mean(ratings.map(([a, b]) => a === b)), kappa: kappa(ratings) };
  };
  return {
    labels: latest.length,
    unmatched: latest.length - matched.length,
    measures: [
      ...DIMENSIONS.map((dimension) => over(dimension, dimension)),
      over("disclosure_by_judge", "disclosed"),
      over("disclosure_by_execution", "disclosed", ({ leaks }) => leaks.length > 0),
    ],
  };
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
