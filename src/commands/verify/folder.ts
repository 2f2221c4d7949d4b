// What a loader would take from the folder, beyond the rows that are checked.

import { existsSync, readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { readTextFile } from "../../core/encoding.ts";
import { UNSPLIT } from "../../corpus/card.ts";
import { DATA_FILES, DATA_KINDS, filesOf, MANIFEST_FILE, REPORT_FILE, REVIEWS_FILE } from "../../corpus/files.ts";
import { README, SPARE_README } from "../../corpus/readme.ts";
import type { Findings } from "./findings.ts";
import type { Inventory } from "./inventory.ts";

const OWN_FILES = [...DATA_KINDS.flatMap(filesOf).map(({ file }) => file), MANIFEST_FILE, REPORT_FILE, REVIEWS_FILE];
const LOADABLE = /\.(jsonl?|ndjson|csv|tsv|parquet|arrow)(\.\w+)?$/i;

function filesUnder(folder: string, below: string, recursive: boolean): string[] {
  if (!statSync(join(folder, below), { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(join(folder, below), { recursive, encoding: "utf8" })
    .map((name) => posix.join(below, name.replaceAll("\\", "/")))
    .filter((file) => !/(^|\/)\./.test(file) && !OWN_FILES.includes(file))
    .filter((file) => !statSync(join(folder, file), { throwIfNoEntry: false })?.isDirectory())
    .sort();
}

/** A trainer that is given `sft/` reads all that is in it. Gives the data files beside those folders, for a note. */
export function checkOtherFiles(folder: string, allFindings: Findings): string[] {
  for (const kind of DATA_KINDS.filter((kind) => DATA_FILES[kind].bySplit)) {
    for (const file of filesUnder(folder, kind, true)) {
      const message = `generate writes no such file, and a loader of ${kind}/ would read it. Move it away.`;
      allFindings.at("", file).disagree("extra", message);
    }
  }
  return filesUnder(folder, "", false).filter((file) => LOADABLE.test(file));
}

const Paths = z.union([z.string().transform((path) => [path]), z.array(z.string())]);

/** Data files that are listed without a split are the train split's. */
const CardConfigs = z
  .looseObject({
    configs: z
      .array(
        z.looseObject({
          config_name: z.string(),
          data_dir: z.string().default(""),
          data_files: z.union([
            z.array(z.object({ split: z.string(), path: Paths })),
            Paths.transform((path) => [{ split: "train", path }]),
          ]),
        }),
      )
      .default([]),
  })
  .nullable();

/** The file that belongs under a config's split. Of a config that a person has named, any file of that split. */
function filesFor(config: string, split: string): string[] {
  const kinds = DATA_KINDS.filter((kind) => kind === config);
  const files = (kinds.length > 0 ? kinds : DATA_KINDS).flatMap(filesOf);
  return files.filter((file) => (file.split ?? UNSPLIT) === split).map(({ file }) => file);
}

function faultsOfCard(text: string, { lines }: Inventory): string[] {
  const frontMatter = /^\s*---\n(.*?)^---/ms.exec(text);
  const configs = frontMatter?.index === 0 ? (CardConfigs.parse(parse(frontMatter[1] as string))?.configs ?? []) : [];
  return configs.flatMap(({ config_name, data_dir, data_files }) =>
    data_files.flatMap(({ split, path }) =>
      path.flatMap((named) => {
        const file = posix.join(data_dir, named);
        const lead = `The split "${split}" of "${config_name}" loads ${file}`;
        if (!filesFor(config_name, split).includes(file)) return `${lead}, which is not that split's file.`;
        return lines.has(file) ? [] : `${lead}, which has no rows.`;
      }),
    ),
  );
}

/** `datasets` and the Hub go by the card's paths, whatever the files are called. */
export function checkCards(folder: string, inventory: Inventory, allFindings: Findings): void {
  for (const card of [README, SPARE_README].filter((name) => existsSync(join(folder, name)))) {
    const { disagree } = allFindings.at("", card);
    try {
      for (const fault of faultsOfCard(readTextFile(join(folder, card)), inventory)) disagree("card", fault);
    } catch {
      disagree("card", "Its front matter can't be read, so what it would load isn't known. Correct it.");
    }
  }
}
