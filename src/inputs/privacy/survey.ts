import { basename } from "node:path";
import { countBy } from "es-toolkit/array";
import type { FoundCase } from "../readers/found.ts";
import { readSource, type Source } from "../readers/sources.ts";
import type { ImportSettings } from "../settings.ts";
import { createPeople } from "./people.ts";
import { EXAMPLE, type Surroundings, signersOf, wordsInCode } from "./redact.ts";
import { dataFilesOf } from "./removal.ts";
import { findRosters, type Roster } from "./roster.ts";
import { EMAIL, foldedWords, isCapitalized } from "./words.ts";

/** What all the sources together know. One student's comment may name another, whose file comes later. */
export interface Survey extends Omit<Surroundings, "exercise"> {
  /** The files that are lists of people, and hold no case. */
  rosters: Set<string>;
  /** The sources that hold students' work, each with the places of its submissions' files. */
  withStudents: Map<string, string[]>;
}

/** A file with this many rows and no student in them is a public set, and isn't read twice. */
const ROWS_WITHOUT_STUDENTS = 200;

export const isSubmission = ({ draft, isPoolUnsorted }: FoundCase): boolean =>
  draft.buggy_code !== "" && (draft.people !== undefined || isPoolUnsorted === true);

/** The folders and the file below a source. A row's place has none. */
export function namesBelow(source: Source, place: string): string[] {
  const isFile = place.startsWith(`${source.name}/`) && !/(:|, item )\d+$/.test(place);
  return isFile ? place.slice(source.name.length + 1).split("/") : [];
}

/** A file that several students' folders hold under one name is called after the task. */
function ownNames(paths: readonly string[][]): string[] {
  const counts = countBy(paths, (path) => path.at(-1) as string);
  return paths.flatMap((path) => ((counts[path.at(-1) as string] as number) > 2 ? path.slice(0, -1) : path));
}

/** A word with a capital may be a person's name, unless it is in a title. */
function taskWordsOf({ draft: { problem, reference }, testFiles }: FoundCase): string[] {
  const programs = [reference, ...(testFiles?.files ?? []).map(({ code }) => code)];
  const modules = foldedWords(problem.match(/\w+(?=\.py\b)/g)?.join(" ") ?? "").filter((word) => !isCapitalized(word));
  const prose = problem.replace(EXAMPLE, " ").replace(EMAIL, " ");
  const title = /^#+ .*/.exec(prose)?.[0] ?? "";
  const words = [...foldedWords(prose).filter((word) => !isCapitalized(word)), ...foldedWords(title), ...modules];
  return [...words.map(({ key }) => key), ...programs.flatMap((code) => [...wordsInCode(code)])];
}

export async function surveyOf(sources: readonly Source[], settings: ImportSettings): Promise<Survey> {
  const taskWords = new Set<string>();
  const isTaskWord = (key: string): boolean => taskWords.has(key);
  const [entries, fileNames] = [new Set<string>(), new Set<string>()];
  const withStudents: Survey["withStudents"] = new Map();
  const dataFiles = new Set<string>();
  const withInputs = new Set<string>();
  for (const source of sources) {
    let [others, statement] = [0, ""];
    const places: string[] = [];
    for await (const found of readSource(source, { settings, savePool: async () => "" })) {
      if (found.kind === "note") continue;
      if (found.kind === "fault") places.push(found.place);
      else withInputs.add(source.path);
      if (found.kind === "case") for (const { name } of dataFilesOf(found)) dataFiles.add(basename(name));
      if (found.kind === "case" && isSubmission(found)) {
        const { draft } = found;
        if (draft.problem + draft.reference !== statement) for (const key of taskWordsOf(found)) taskWords.add(key);
        statement = draft.problem + draft.reference;
        places.push(draft.place);
        for (const entry of draft.people ?? []) (/_|\.(py|ipynb)$/i.test(entry) ? fileNames : entries).add(entry);
        for (const name of signersOf(draft.buggy_code, isTaskWord)) entries.add(name);
        others = Number.NEGATIVE_INFINITY;
      } else if (found.kind !== "fault" && ++others === ROWS_WITHOUT_STUDENTS) break;
    }
    const files = places.filter((place) => namesBelow(source, place).length > 0);
    if (others > 0 || (others === 0 && files.length === 0)) continue;
    withStudents.set(source.path, files);
    for (const name of ownNames(files.map((place) => namesBelow(source, place)))) fileNames.add(name);
  }
  // An exercise about a file of students has made-up ones.
  const isExercises = ({ path }: Roster): boolean => dataFiles.has(basename(path)) && !/roster/i.test(basename(path));
  const rosters = (await findRosters(sources, settings.encoding)).filter((roster) => !isExercises(roster));
  const people = createPeople(isTaskWord);
  for (const entry of rosters.flatMap((roster) => roster.entries)) people.add(entry);
  for (const entry of entries) (fileNames.has(entry) ? people.addFileName : people.add)(entry);
  for (const name of fileNames) people.addFileName(name);
  return {
    people,
    isTaskWord,
    withStudents,
    rosters: new Set(rosters.map(({ path }) => path).filter((path) => !withInputs.has(path))),
  };
}
