import { stringify } from "yaml";
import { contentHash } from "../core/hash.ts";
import { groupBy } from "../core/splits.ts";
import { plural, shorten } from "../core/text.ts";
import { LEVEL_MEANINGS, type Level } from "../reasoning/answer-row.ts";
import { columnTypesOf, type Feature } from "./features.ts";
import { DATA_FILES, DATA_KINDS, type DataKind, filesOf } from "./files.ts";
import { hubLicense, isNonCommercial, isUnknownLicense, type SourceCount } from "./licenses.ts";
import type { Manifest } from "./manifest.ts";
import { decisionsText, faultRateText, type ReviewSummary } from "./reviews/summary.ts";

/** The parts of a run's report that its card states. None is a time or a cost, so equal data gets an equal card. */
export interface CardFacts {
  complete: boolean;
  files: Record<string, number>;
  sources: SourceCount[];
  models: { agent: string; model: string }[];
  judges: string[];
  review?: ReviewSummary;
  privacy?: { student_programs: number; still_naming: number };
  dialogues: { accepted: number; rejected: number; turns: number };
  answers: { accepted: number; rejected: number; by_level: Record<Level, number> };
}

export interface PublishedFile {
  kind: DataKind;
  split: string;
  path: string;
  rows: number;
  columns: Feature[];
  /** A hash of its rows. */
  digest: string;
}

/** File to a hash of its content. */
type Digests = Readonly<Record<string, string>>;

const OFFLINE = "offline";
/** The split of a file that holds rows of every split. To call it "train" would invite training on the test rows. */
export const UNSPLIT = "full";
/** Columns that no row of the first release has. */
const LATER_COLUMNS = ["rules", "draws", "files", "filename", "main", "relaxed_guards"];
const SOURCES_SHOWN = 50;
const NAME_LENGTH = 120;

const CONTENTS: Record<DataKind, string> = {
  sft: "Prompts and completions, with a loss weight for each field",
  calibration: "The answers' records again, weighted towards the answer",
  preference: "An accepted completion, and a draft that was rejected for its content",
  rlvr: "Prompts, and what a verifiable reward needs",
  dialogues: "Whole dialogues, with each program's test results",
  answers: "Logic and physics answers, with how far each was verified",
  cases: "The buggy programs, with the evidence of their bugs",
  problems: "The logic and physics problems",
  rejected: "What was left out, and why",
};

const count = (value: number): string => value.toLocaleString("en-US");

/** A user's text, such that Markdown, HTML and a table all leave it as text. */
function literal(text: string): string {
  return shorten(text.replace(/[\s\p{Cc}]+/gu, " ").trim(), NAME_LENGTH)
    .replace(/[<>&]/g, (sign) => `&#${sign.charCodeAt(0)};`)
    .replace(/[\\`*_[\]|~$!@]|:(?=\/)/g, "\\$&");
}

function table(heads: string[], rows: string[][]): string {
  return [heads, heads.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

interface Config {
  kind: DataKind;
  files: { split: string; path: string; rows: number }[];
  columns: Feature[];
}

/** `datasets` fails on an empty file, so none is listed. */
function configsOf({ files }: CardFacts, namesRules: boolean): Config[] {
  const order = Object.keys(CONTENTS);
  return DATA_KINDS.toSorted((a, b) => order.indexOf(a) - order.indexOf(b))
    .map((kind) => ({
      kind,
      files: filesOf(kind)
        .map(({ file, split }) => ({ split: split ?? UNSPLIT, path: file, rows: files[file] ?? 0 }))
        .filter(({ rows }) => rows > 0),
      columns: columnTypesOf(DATA_FILES[kind].row).filter(({ name }) => namesRules || !LATER_COLUMNS.includes(name)),
    }))
    .filter((config) => config.files.length > 0);
}

function frontMatter(configs: Config[], { sources }: CardFacts, digests: Digests): string {
  const licenses = [...new Set(sources.map(({ license }) => hubLicense(license)))].sort();
  const metadata = {
    license: licenses.length > 0 ? licenses : ["unknown"],
    task_categories: ["text-generation"],
    tags: ["synthetic", "tutorforge"],
    configs: configs.map(({ kind, files }, index) => ({
      config_name: kind,
      ...(index === 0 && { default: true }),
      // `datasets` caches a folder by this metadata alone, and would serve the old rows after a regeneration.
      description: `Content ${contentHash(files.map(({ path }) => digests[path]))}`,
      data_files: files.map(({ split, path }) => ({ split, path })),
    })),
    dataset_info: configs.map(({ kind, columns }) => ({ config_name: kind, features: columns })),
  };
  return `---\n${stringify(metadata, { version: "1.1" })}---`;
}

function people({ privacy }: CardFacts): string[] {
  const { student_programs = 0, still_naming = 0 } = privacy ?? {};
  const made = "the dialogues, plans and explanations are model-written or derived by a program from the sources";
  const named = `**Names, emails or ids remain in ${plural(still_naming, "case")}.** Run again with \`--upgrade\` before you share it.`;
  const removed = "The names, emails, ids and phone numbers that were found have been removed, but some can be missed.";
  if (student_programs === 0) {
    return [
      `It is synthetic: ${made}. No real student or teacher took part in them.`,
      ...(still_naming > 0 ? [named] : []),
    ];
  }
  return [
    `**It holds real students' work:** the buggy program of ${plural(student_programs, "case")} is a student's own submission. The rest is synthetic: ${made}, and the student who speaks in a dialogue is simulated.`,
    `${still_naming > 0 ? named : removed} Make sure that you may share the students' programs.`,
  ];
}

function summary(facts: CardFacts, manifest: Manifest): string[] {
  const { dialogues, answers, complete } = facts;
  const held = [
    ...(dialogues.accepted > 0
      ? [`${plural(dialogues.accepted, "Socratic debugging dialogue")} with ${plural(dialogues.turns, "tutor turn")}`]
      : []),
    ...(answers.accepted > 0 ? [plural(answers.accepted, "logic or physics answer")] : []),
  ];
  return [
    "# A Tutorforge corpus",
    `It holds ${held.join(", and ") || "no accepted dialogue or answer"}. Tutorforge ${manifest.tutorforge_version} made it, with seed ${manifest.settings.seed}.`,
    ...people(facts),
    ...(complete ? [] : ["**The run was not finished.** These are the items that were done when it stopped."]),
  ];
}

function contents(configs: Config[]): string[] {
  if (configs.length === 0) return [];
  const rows = configs.map(({ kind, files }) => [
    `\`${kind}\``,
    CONTENTS[kind],
    files.map(({ split, rows }) => `${split} ${count(rows)}`).join(", "),
  ]);
  const hasUnsplit = configs.some(({ files }) => files.some(({ split }) => split === UNSPLIT));
  const unsplit = ` \`${UNSPLIT}\` holds the rows of every split, so filter it on \`split\` before training on it.`;
  return [
    "## Contents",
    table(["Config", "Holds", "Rows"], rows),
    `\`\`\`python\nfrom datasets import load_dataset\n\ndata = load_dataset("path/to/this/folder", "${configs[0]?.kind}")\n\`\`\``,
    `Inputs of one task share a \`group\`, and a group is in one split only.${hasUnsplit ? unsplit : ""}`,
  ];
}

function method({ dialogues, answers }: CardFacts, { checks, runtime }: Manifest, isRun = true): string[] {
  const share = ({ accepted, rejected }: CardFacts["answers" | "dialogues"]): string =>
    isRun ? ` Accepted: ${count(accepted)} of ${count(accepted + rejected)}.` : "";
  const inMode = (mode: string, lead: string): string[] => {
    const names = Object.keys(checks).filter((name) => checks[name] === mode);
    return names.length === 0 ? [] : [`**${lead}:** ${names.map((name) => `\`${name}\``).join(", ")}.`];
  };
  const levels = Object.entries(answers.by_level).flatMap(([level, rows]) =>
    rows > 0 ? [[`\`${level}\``, LEVEL_MEANINGS[level as Level], count(rows)]] : [],
  );
  const ran = runtime ? ` Code ran on Python ${literal(runtime.python)}, in the ${runtime.backend} sandbox.` : "";
  return [
    "## Method",
    ...(dialogues.accepted + dialogues.rejected > 0
      ? [
          `A case is admitted when its correct program passes its tests and its buggy one fails. A simulated student, whose state is drawn at each turn, then works through a plan with a tutor. Every program that the student writes is run, every draft is checked, and one that fails is written again.${ran}${share(dialogues)}`,
        ]
      : []),
    ...(answers.accepted + answers.rejected > 0
      ? [
          `A problem's gold answer is set against a solver, and its working is checked step by step. Its level says what confirms it.${share(answers)}`,
        ]
      : []),
    ...(levels.length > 0 ? [table(["Level", "Means", "Answers"], levels)] : []),
    ...inMode("off", "These checks were off"),
    ...inMode("record", "These checks rejected nothing, and only recorded their findings"),
    !isRun
      ? "This is an export, and may hold only part of its run. `tutorforge verify` re-checks the run's own folder. Any count of students' programs above is the whole run's."
      : "`tutorforge verify path/to/this/folder` repeats every execution and deterministic check from these files, with no model. `manifest.json` has the settings and prompts.",
  ];
}

function authors({ models, judges }: CardFacts): string[] {
  if (models.length === 0) return [];
  const offline = models.filter(({ model }) => model === OFFLINE).length;
  const agents =
    "the offline cast, which fills templates from test results, diffs and solver output. Its prose is formulaic: it suits trying a pipeline, not training a model for students.";
  const writers =
    offline === models.length
      ? [`**No language model wrote this corpus.** It was written by ${agents}`]
      : [
          table(
            ["Agent", "Model"],
            models.map(({ agent, model }) => [`\`${agent}\``, literal(model)]),
          ),
          ...(offline > 0 ? [`The agents marked ${OFFLINE} were played by ${agents}`] : []),
          "A model's own terms may limit the use of what it wrote.",
        ];
  const judged =
    judges.length > 0
      ? `After the deterministic checks, these model verifiers judged it: ${judges.map((name) => `\`${name}\``).join(", ")}. A row's \`provenance.judges\` names those that it passed.`
      : "**No model judged it.** It passed the deterministic checks only.";
  return ["## Models", ...writers, judged];
}

function reviews({ review }: CardFacts, isRun = true): string[] {
  if (!review) return [];
  return [
    "## Review",
    `${decisionsText(review)} ${faultRateText(review)}`,
    !isRun
      ? "Those figures are the whole run's. An item that is dropped, or waits for its redo, is not in this export."
      : "An item that is dropped, or waits for its redo, has no training record. Its row stays in `dialogues` or `answers`, and `report.json` lists its id under `review`. `reviews.jsonl` has each decision, and who made it.",
  ];
}

function credits({ sources }: CardFacts): string[] {
  if (sources.length === 0) return [];
  const warning = (applies: (license: string) => boolean, text: (inputs: string) => string): string[] => {
    const inputs = sources.reduce((sum, row) => sum + (applies(row.license) ? row.cases + row.problems : 0), 0);
    return inputs > 0 ? [text(plural(inputs, "input"))] : [];
  };
  const terms = (license: string): string =>
    isUnknownLicense(license)
      ? "**unknown**"
      : `${literal(license)}${isNonCommercial(license) ? " (**non-commercial**)" : ""}`;
  const rows = sources
    .slice(0, SOURCES_SHOWN)
    .map((row) => [literal(row.source) || "not named", terms(row.license), count(row.cases), count(row.problems)]);
  return [
    "## Sources and licences",
    "Each record quotes its source's problem or code, so the source's licence applies to it. Licences are given as the inputs state them.",
    table(["Source", "Licence", "Cases", "Problems"], rows),
    ...(sources.length > rows.length
      ? [`The run's \`report.json\` lists ${plural(sources.length - rows.length, "more source")}.`]
      : []),
    ...warning(
      isNonCommercial,
      (inputs) =>
        `**Not for commercial use as it stands.** A non-commercial licence covers ${inputs}. \`tutorforge export --license\` takes only the licences that you name.`,
    ),
    ...warning(
      isUnknownLicense,
      (inputs) =>
        `**The licence of ${inputs} is unknown.** Find it out before you share or sell what follows from them.`,
    ),
  ];
}

/** README.md of a run: a Hugging Face dataset card, through which `datasets` loads the folder. */
export function datasetCard(facts: CardFacts, manifest: Manifest, digests: Digests, namesRules = false): string {
  const configs = configsOf(facts, namesRules);
  const blocks = [
    frontMatter(configs, facts, digests),
    ...summary(facts, manifest),
    ...contents(configs),
    ...method(facts, manifest),
    ...authors(facts),
    ...reviews(facts),
    ...credits(facts),
  ];
  return `${blocks.join("\n\n")}\n`;
}

/** README.md of an export that is published apart from its run. The first file's kind is the default config. */
export function exportCard(files: readonly PublishedFile[], facts: CardFacts, manifest: Manifest): string {
  const configs = [...groupBy(files, ({ kind }) => kind)].map(([kind, own]) => ({
    kind,
    files: own,
    columns: own[0]?.columns ?? [],
  }));
  const blocks = [
    frontMatter(configs, facts, Object.fromEntries(files.map(({ path, digest }) => [path, digest]))),
    ...summary(facts, manifest),
    ...contents(configs),
    ...method(facts, manifest, false),
    ...authors(facts),
    ...reviews(facts, false),
    ...credits(facts),
  ];
  return `${blocks.join("\n\n")}\n`;
}
