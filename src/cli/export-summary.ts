import type { ExportReport } from "../commands/export/export.ts";
import { plural } from "../core/text.ts";
import { section, table } from "./layout.ts";

const linesOf = (text: string): string[] => text.trimEnd().split("\n");

function openingLines({ rows, records, format, files, left_out }: ExportReport): string[] {
  const noun = files.some((file) => file.records !== records) ? "training record" : `${records} record`;
  const filters = Object.entries(left_out).map(
    ([name, count]) => `${count.toLocaleString("en-US")} by --${name.replace("_", "-")}`,
  );
  const why = filters.length > 0 ? `No ${records} record passes the filters` : `The run has no ${records} records`;
  return [
    rows > 0 ? `Wrote ${plural(rows, noun)} in the ${format} format.` : `${why}, so nothing was written.`,
    ...(filters.length > 0 ? [`Left out: ${filters.join(", ")}.`] : []),
  ];
}

function fileLines({ files }: ExportReport): string[] {
  const rows = files.map(({ path, rows, tokens }) => [
    path,
    ...[rows, tokens.median, tokens.p95, tokens.max].map((value) => value.toLocaleString("en-US")),
  ]);
  return rows.length === 0 ? [] : table([["", "rows", "median", "95%", "longest"], ...rows]);
}

function trainerLines({ rows, records, max_length, trl, llama_factory, axolotl }: ExportReport): string[] {
  if (rows === 0 || records === "rlvr") return [];
  const entries = Object.entries(llama_factory?.dataset_info ?? {}).map(
    ([name, entry]) => `"${name}": ${JSON.stringify(entry)},`,
  );
  const unserved = [
    ...(trl ? [] : [`For TRL, use --format trl, and set max_length=${max_length}.`]),
    ...(llama_factory ? [] : ["For LLaMA-Factory, use --format sharegpt."]),
    ...(axolotl ? [] : [`For Axolotl, use --format ${records === "preference" ? "trl" : "sharegpt"}.`]),
  ];
  return [
    ...section("TRL: in the trainer's config, since its default length cuts or drops long records", trl ? [trl] : []),
    ...section("LLaMA-Factory: at the top of data/dataset_info.json", entries),
    ...section("LLaMA-Factory: in the training config", llama_factory ? linesOf(llama_factory.config) : []),
    ...section("Axolotl: in the config", axolotl ? linesOf(axolotl) : []),
    ...section("Trainers that need another layout, whose export prints the lines to add", unserved),
  ];
}

export function describeExport(report: ExportReport): string {
  return [
    ...openingLines(report),
    ...section("Files, and their records' lengths in estimated tokens", fileLines(report)),
    ...section("Beside them", report.other_files),
    ...trainerLines(report),
    ...section("Warnings", report.warnings),
  ].join("\n");
}
