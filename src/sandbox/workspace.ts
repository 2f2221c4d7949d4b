import { z } from "zod";

const isInside = (path: string): boolean =>
  !/[\\:\p{Cc}]/u.test(path) && path.split("/").every((part) => !["", ".", ".."].includes(part));

const RelativePath = z.string().refine(isInside, 'a relative path with "/" between folders, such as "data/marks.csv"');

/** A helper module or a data file, as text. */
export const WorkspaceFile = z.strictObject({ name: RelativePath, content: z.string() });
export type WorkspaceFile = z.infer<typeof WorkspaceFile>;

/** What a program runs among. All but `setup` are left out where they aren't needed. */
export const Workspace = z.strictObject({
  /** Code that runs before the program. */
  setup: z.string(),
  /** The other files in the working folder, which each test gets afresh. */
  files: z.array(WorkspaceFile).optional(),
  /** The program's own file, such as "stats.py", by which tests and other modules import it. */
  filename: RelativePath.optional(),
  /** The one of `files` that a `stdio` test runs, where the program is a module that it imports. */
  main: RelativePath.optional(),
  /** Allows frames and, in Docker, `ctypes`, which some packages need. The sandbox's walls are the same. */
  relaxed_guards: z.boolean().optional(),
});
export type Workspace = z.infer<typeof Workspace>;

/** Half of the scratch folder, so that a program has room to write. */
const MOST_MB = 8;

/** Why the files can't be laid out, if they can't. */
export function workspaceFault({ files = [], filename = "solution.py", main }: Workspace): string | undefined {
  const names = [filename, ...files.map(({ name }) => name)];
  const folder = names.find((name) => names.some((other) => other.startsWith(`${name}/`)));
  if (folder) return `${folder} is both a file and a folder`;
  if (!filename.endsWith(".py")) return `"filename" is ${filename}, which doesn't end in .py`;
  if (main && !(main.endsWith(".py") && names.includes(main))) return `"main" is ${main}, which is no module of them`;
  const bytes = files.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
  return bytes > MOST_MB * 2 ** 20 ? `they hold over ${MOST_MB} MB` : undefined;
}
