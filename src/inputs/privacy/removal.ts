import { posix } from "node:path";
import { escapeRegExp } from "es-toolkit/string";
import type { WorkspaceFile } from "../../sandbox/workspace.ts";
import type { DraftCase } from "../draft.ts";
import type { FoundCase } from "../readers/found.ts";
import {
  EXAMPLE,
  lineStillNaming,
  type Redacted,
  redactData,
  redactNotes,
  redactProgram,
  redactStatement,
  redactText,
  type Surroundings,
} from "./redact.ts";
import { isCalledRoster } from "./roster.ts";
import { type Detail, fold } from "./words.ts";

export interface Removal {
  found: FoundCase;
  removed: Detail[];
  /** Why the case can't be used, if a person is named where the program needs it. Otherwise empty. */
  obstacle: string;
}

const PROSE = /#[^\n]*|"""[\s\S]*?"""|'''[\s\S]*?'''/g;
const isPython = ({ name }: WorkspaceFile): boolean => name.endsWith(".py");

export function surroundingsOf({ draft, testFiles }: FoundCase, survey: Omit<Surroundings, "exercise">): Surroundings {
  const programs = [
    ...[draft.setup, draft.reference, ...(testFiles?.files ?? []).map(({ code }) => code)],
    ...draft.tests.flatMap(({ kind, input }) => (kind === "statements" ? input : [])),
  ];
  const exercise = [
    ...(draft.problem.match(EXAMPLE) ?? []),
    ...draft.tests.flatMap(({ kind, input, expected }) => (kind === "statements" ? [] : [input, expected])),
    ...programs.map((code) => code.replace(PROSE, "").replace(/^__\w+__ *=.*/gm, "")),
  ];
  const around = { ...survey, exercise: fold(exercise.join("\n")) };
  return { ...around, statement: fold(redactStatement(draft.problem, around).text) };
}

/** The files that the statement, the tests or a program speak of. */
export function dataFilesOf({ draft, testFiles }: FoundCase): WorkspaceFile[] {
  const { files = [], problem, reference, buggy_code, setup, tests } = draft;
  if (files.length === 0) return [];
  const texts = [
    ...[problem, reference, buggy_code, setup, ...tests.map(({ input }) => input)],
    ...[...(testFiles?.files ?? []).map(({ code }) => code), ...files.filter(isPython).map(({ content }) => content)],
  ];
  return files.filter((file) => !isPython(file) && texts.some((text) => text.includes(posix.basename(file.name))));
}

/** A file that is named after a person gets another name, in the code that imports or opens it too. */
function withFilesRenamed(draft: DraftCase, around: Surroundings): { draft: DraftCase; removed: Detail[] } {
  const paths = [...(draft.files ?? []).map(({ name }) => name), draft.filename ?? "", draft.main ?? ""];
  const stems = [...new Set(paths.flatMap((path) => path.replace(/\.\w+$/, "").split("/")))].filter(
    (stem) => !around.exercise.includes(fold(stem)) && redactText(stem, around).removed.length > 0,
  );
  if (stems.length === 0) return { draft, removed: [] };
  const named = new RegExp(`(?<![\\p{L}\\d_])(${stems.map(escapeRegExp).join("|")})(?![\\p{L}\\d_])`, "gu");
  const renamed = (text: string): string => text.replace(named, (stem) => `file_${stems.indexOf(stem) + 1}`);
  const inFile = (file: WorkspaceFile): WorkspaceFile => ({
    name: renamed(file.name),
    content: isPython(file) ? renamed(file.content) : file.content,
  });
  return {
    draft: {
      ...draft,
      buggy_code: renamed(draft.buggy_code),
      correct_code: renamed(draft.correct_code),
      ...(draft.files && { files: draft.files.map(inFile) }),
      ...(draft.filename && { filename: renamed(draft.filename) }),
      ...(draft.main && { main: renamed(draft.main) }),
    },
    removed: stems.map(() => "name"),
  };
}

function obstacleIn({ buggy_code, correct_code, files = [] }: DraftCase, around: Surroundings): string {
  const programs = [
    ["", buggy_code],
    [" of its fix", correct_code],
    ...files.filter(isPython).map(({ name, content }) => [` of ${name}`, content]),
  ];
  for (const [where, code = ""] of programs) {
    const line = lineStillNaming(code, around);
    const remedy = "Take the name out, and run the same command.";
    if (line > 0) return `line ${line}${where} names a person in code, which can't be changed safely. ${remedy}`;
  }
  return "";
}

/** A case without the people in any of its texts. Its pool is left to the caller, since a whole task shares it. */
export function withoutPeople(found: FoundCase, around: Surroundings, isStudents: boolean): Removal {
  const removed: Detail[] = [];
  const noted = (redacted: Redacted): string => {
    removed.push(...redacted.removed);
    return redacted.text;
  };
  const teachers = (code: string): string => noted(redactProgram(code, around, false));
  const students = (code: string): string => noted(redactProgram(code, around, isStudents));
  const data = dataFilesOf(found);
  function inWorkspace(file: WorkspaceFile): WorkspaceFile[] {
    if (isPython(file)) return [{ ...file, content: students(file.content) }];
    const isData = data.includes(file) || !/(^[^.]+|\.(md|txt|rst))$/i.test(file.name) || !isStudents;
    if (isStudents && !data.includes(file) && isCalledRoster(file.name)) return [];
    return [{ ...file, content: noted((isData ? redactData : redactNotes)(file.content, around)) }];
  }

  const { draft: given, testFiles } = found;
  const redacted: DraftCase = {
    ...given,
    problem: isStudents ? noted(redactStatement(given.problem, around)) : given.problem,
    buggy_code: students(given.buggy_code),
    correct_code: students(given.correct_code),
    reference: teachers(given.reference),
    setup: teachers(given.setup),
    tests: given.tests.map((test) => (test.kind === "statements" ? { ...test, input: teachers(test.input) } : test)),
    bugs: isStudents ? given.bugs.map((bug) => noted(redactText(bug, around))) : given.bugs,
    ...(given.files && { files: given.files.flatMap(inWorkspace) }),
  };
  const inFile = <File extends { code: string }>(file: File): File => ({ ...file, code: teachers(file.code) });
  const tests = testFiles && {
    ...testFiles,
    files: testFiles.files.map(inFile),
    modules: testFiles.modules.map(inFile),
  };
  const { draft, removed: renamed } = isStudents
    ? withFilesRenamed(redacted, around)
    : { draft: redacted, removed: [] };
  // Renaming keeps the files' order, and leaves out none that is Python.
  const names = [given, draft].map(({ files = [] }) => files.filter(isPython).map(({ name }) => name));
  const project = found.project && {
    ...found.project,
    corrections: found.project.corrections.map(({ name, content }) => ({
      name: names[1]?.[names[0]?.indexOf(name) ?? -1] ?? name,
      content: teachers(content),
    })),
  };
  const metadata = found.metadata?.filter(({ value }) => redactText(value, around).removed.length === 0);
  return {
    found: {
      ...found,
      draft,
      ...(tests && { testFiles: tests }),
      ...(project && { project }),
      ...(metadata && { metadata }),
    },
    removed: [...removed, ...renamed],
    obstacle: obstacleIn(draft, around),
  };
}
