import type { WorkspaceFile } from "../../../sandbox/workspace.ts";
import type { DraftCase } from "../../draft.ts";
import type { FoundCase } from "../found.ts";
import type { Materials } from "./materials.ts";
import { definitionsIn, importedBy, type ProgramFile, sharedDefinitions } from "./programs.ts";
import type { HandedIn } from "./submissions.ts";

const asFile = ({ path, code }: Pick<ProgramFile, "path" | "code">): WorkspaceFile => ({ name: path, content: code });

type Layout = Pick<DraftCase, "files" | "filename"> & Pick<FoundCase, "project">;

/** The teacher's file that does the same job as a student's: by its name, or else by what it defines. */
function counterpartOf(file: ProgramFile, teachers: readonly ProgramFile[]): ProgramFile | undefined {
  const defined = definitionsIn(file.code);
  return (
    teachers.find(({ path }) => path === file.path) ?? teachers.find(({ code }) => sharedDefinitions(code, defined) > 0)
  );
}

/**
 * The files around a submission's main one: its own, the teacher's where it has none, and the data. With no
 * submission, those around the solution.
 */
export function layoutOf(materials: Materials, data: readonly WorkspaceFile[], submission?: HandedIn): Layout {
  const { solution, starters, modules } = materials;
  const [main = starters[0], ...parts] = solution;
  const programs = [...solution, ...starters, ...(submission ? [submission.main, ...submission.modules] : [])];
  const teachers = [...parts, ...importedBy(programs.map(({ code }) => code).join("\n"), modules)];
  const own = submission?.modules ?? [];
  const around = [...own, ...teachers.filter(({ path }) => !own.some((file) => file.path === path))];
  const files = [...around.map(asFile), ...data];
  const name = main?.path ?? "main.py";
  const isImportedByName =
    name.includes("/") ||
    (main !== undefined && importedBy(around.map(({ code }) => code).join("\n"), [main]).length > 0);
  const corrections = own.flatMap((file) => {
    const code = counterpartOf(file, [...teachers, ...solution])?.code ?? file.code;
    return code === file.code ? [] : [asFile({ path: file.path, code })];
  });
  return {
    ...(files.length > 0 && { files }),
    ...(isImportedByName && { filename: name }),
    ...(around.length > 0 && { project: { main: name, corrections } }),
  };
}
