import { existsSync } from "node:fs";
import { basename, join, parse } from "node:path";
import { z } from "zod";
import { type PythonFile, testFilesOf } from "../test-files.ts";
import { type FolderContents, inside, list, readText, trimCode } from "./files.ts";
import { draftOf, type Found, InputFault, type Place, type ReadOptions } from "./found.ts";
import type { Credit } from "./layout.ts";

const SOLUTIONS = [".meta/example.py", ".meta/exemplar.py"];
const Paths = z.array(z.string().refine((path) => !path.split(/[\\/]/).includes(".."))).optional();
const Config = z.object({ files: z.object({ solution: Paths, example: Paths, exemplar: Paths }) });

export function isExercise({ path }: Place): boolean {
  return [".meta/config.json", ...SOLUTIONS].some((file) => existsSync(join(path, file)));
}

/** A whole track's checkout, of which only the exercises are inputs. */
export function isTrack({ path }: Place, { files }: FolderContents): boolean {
  return files.includes("config.json") && existsSync(join(path, "exercises", "practice"));
}

async function listedFiles(folder: Place): Promise<z.infer<typeof Config>["files"]> {
  const file = inside(folder, ".meta/config.json");
  const text = await readText(file);
  try {
    return text === "" ? {} : Config.parse(JSON.parse(text)).files;
  } catch {
    throw new InputFault(`${file.name} doesn't list the exercise's own "files" as JSON. Mend or remove it.`);
  }
}

/** A concept exercise's introduction is a lesson on the language, and a practice exercise's is part of its task. */
async function statementOf(folder: Place, isConcept: boolean): Promise<string> {
  const names = [...(isConcept ? [] : ["introduction"]), "instructions", "instructions.append"];
  const parts = await Promise.all(names.map((name) => readText(inside(folder, ".docs", `${name}.md`))));
  return parts
    .map((part) => part.replace(/^# Instructions append\n/i, "").trim())
    .filter(Boolean)
    .join("\n\n");
}

/** Anyone may use the layout, so only the track's own licence file credits Exercism. */
async function creditOf(folder: Place, { settings }: ReadOptions): Promise<Credit> {
  const license = await readText(inside(folder, "../../../LICENSE")).catch(() => "");
  return /^MIT License\s+Copyright.*Exercism/.test(license)
    ? { source: "Exercism", license: "MIT" }
    : { source: settings.source ?? basename(folder.name), license: settings.license ?? "" };
}

/** An exercise has a correct program and no student's, so it gives cases only by injection. */
export async function* readExercise(folder: Place, reading: ReadOptions): AsyncGenerator<Found> {
  const task = basename(folder.name);
  const listed = await listedFiles(folder);
  const candidates = listed.example ?? listed.exemplar ?? SOLUTIONS;
  const solution = candidates.find((file) => existsSync(join(folder.path, file)));
  if (!solution) throw new InputFault(`it has no ${candidates[0] ?? SOLUTIONS[0]}. Put the solution there.`);
  if (!solution.endsWith(".py")) throw new InputFault(`its solution is ${solution}, and only Python is supported.`);

  const python = (await list(folder)).files.filter((file) => file.endsWith(".py"));
  const isTest = (file: string): boolean => file.endsWith("_test.py");
  const stubs = listed.solution ?? python.filter((file) => python.includes(file.replace(/\.py$/, "_test.py")));
  const [files, modules] = [[] as PythonFile[], [] as PythonFile[]];
  for (const file of python.filter((name) => !stubs.includes(name))) {
    const code = await readText(inside(folder, file));
    if (isTest(file) || (!python.some(isTest) && file.startsWith("test"))) files.push({ name: file, code });
    else modules.push({ name: parse(file).name, code });
  }
  const reference = trimCode(await readText(inside(folder, solution)));
  const draft = draftOf({
    id: task,
    place: folder.name,
    problem: await statementOf(folder, solution.includes("exemplar")),
    reference,
    correct_code: reference,
    ...(await creditOf(folder, reading)),
  });
  yield { kind: "case", draft, task, ...(files.length > 0 && { testFiles: testFilesOf(files, modules) }) };
}
