import type { Disagreement, VerifyReport } from "../commands/verify/report.ts";
import { groupBy } from "../core/splits.ts";
import { plural } from "../core/text.ts";
import { section } from "./layout.ts";

const ROWS_SHOWN = 200;
const REMARKS_SHOWN = 5;

function byRow(found: Disagreement[]): [string, Disagreement[]][] {
  return [...groupBy(found, ({ id, place }) => (id === "" ? place : `${place} ${JSON.stringify(id)}`))];
}

function rowLines(found: Disagreement[], most: number): string[] {
  const rows = byRow(found);
  return [
    ...rows
      .slice(0, most)
      .flatMap(([row, all]) => [
        row,
        ...all.map(({ check, message }) => `  [${check}] ${message.replace(/\s*\n\s*/g, " ")}`),
      ]),
    ...(rows.length > most ? [`And ${plural(rows.length - most, "more row")}. --json lists them all.`] : []),
  ];
}

function checkedLines({ checked, runtime }: VerifyReport): string[] {
  const { cases, dialogues, turns, programs, answers, records, groups } = checked;
  const on = runtime.used ? `, on Python ${runtime.used.python} (${runtime.used.backend})` : "";
  return [
    ...(cases > 0
      ? [
          `Ran ${plural(cases, "case")} and ${plural(programs, "student program")} again${on}.`,
          `Replayed ${plural(dialogues, "dialogue")}, with ${plural(turns, "turn")}.`,
        ]
      : []),
    ...(answers > 0 ? [`Checked ${plural(answers, "answer")} again.`] : []),
    `Rebuilt ${plural(records, "training record")}, and checked the splits of ${plural(groups, "group")}.`,
  ];
}

export function describeVerification(report: VerifyReport): string {
  const { agrees, folder, disagreements, remarks, not_repeated, notes } = report;
  const { off, verifiers, plugins } = not_repeated;
  return [
    ...checkedLines(report),
    ...section("Disagreements", rowLines(disagreements, ROWS_SHOWN)),
    ...section("Differences that don't count", rowLines(remarks, REMARKS_SHOWN)),
    ...section("Notes", [
      ...notes,
      ...(off.length > 0 ? [`Skipped, since the run had them off: ${off.join(", ")}.`] : []),
      ...(plugins.length > 0
        ? [
            `Left out the plug-in checks ${plugins.join(", ")}. To repeat them, give --config a file that names the run's plug-ins, in the same versions.`,
          ]
        : []),
      ...(verifiers.length > 0 ? [`A model's opinion can't be repeated: ${verifiers.join(", ")}.`] : []),
    ]),
    ...section("What verify can't check", agrees ? report.cannot_check : []),
    "",
    agrees
      ? `Everything in ${folder} agrees, as far as it can be checked.`
      : `${folder} does not verify: ${plural(disagreements.length, "disagreement")} in ${plural(byRow(disagreements).length, "row")}.`,
  ].join("\n");
}
