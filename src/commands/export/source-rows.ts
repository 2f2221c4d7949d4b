import type { Provenance, Split } from "../../core/records.ts";
import type { CardFacts } from "../../corpus/card.ts";
import { readRecords } from "../../corpus/reader.ts";
import { createCredits } from "../../corpus/report/credits.ts";
import { readReport } from "../../corpus/report/file.ts";
import { Level } from "../../reasoning/answer-row.ts";

export const SOURCE_KINDS = ["dialogues", "answers", "cases", "problems"] as const;

/** The `source_id`s of the exported records: dialogues, cases and problems. */
export type SourceIds = Record<"tutoring" | "planning" | "reasoning", Set<string>>;

/**
 * Visits the rows that the exported records follow from, and no others, so that every filter holds for them too. Gives
 * what a card says of them.
 */
export async function visitSources(
  dir: string,
  ids: SourceIds,
  visit: (kind: (typeof SOURCE_KINDS)[number], row: { split: Split }) => unknown,
): Promise<CardFacts> {
  const credits = createCredits();
  const judges = new Set<string>();
  const dialogues = { accepted: 0, rejected: 0, turns: 0 };
  const by_level = Object.fromEntries(Level.options.map((level) => [level, 0])) as Record<Level, number>;
  const answers = { accepted: 0, rejected: 0, by_level };
  const caseIds = new Set(ids.planning);
  function credit(provenance: Provenance): void {
    credits.written(provenance);
    for (const judge of provenance.judges) judges.add(judge);
  }
  for await (const { row } of readRecords(dir, "dialogues")) {
    const isTaken = ids.tutoring.has(row.id);
    // A plan's authors are named in its case's dialogues.
    if (isTaken || ids.planning.has(row.case_id)) credit(row.provenance);
    if (!isTaken) continue;
    caseIds.add(row.case_id);
    dialogues.accepted++;
    dialogues.turns += row.turns.length;
    await visit("dialogues", row);
  }
  for await (const { row } of readRecords(dir, "answers")) {
    if (!ids.reasoning.has(row.id)) continue;
    credit(row.provenance);
    answers.accepted++;
    by_level[row.verification.level]++;
    await visit("answers", row);
  }
  for (const kind of ["cases", "problems"] as const) {
    for await (const { row } of readRecords(dir, kind)) {
      if (!(kind === "cases" ? caseIds : ids.reasoning).has(row.id)) continue;
      credits.input(kind, row);
      await visit(kind, row);
    }
  }
  const { complete = true, privacy, review }: Partial<CardFacts> = readReport(dir) ?? {};
  return {
    ...credits.totals(),
    ...(caseIds.size > 0 && { privacy }),
    complete,
    review,
    files: {},
    judges: [...judges].sort(),
    dialogues,
    answers,
  };
}
