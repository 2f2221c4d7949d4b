import { plural, shorten } from "../core/text.ts";
import type { Workspace, WorkspaceFile } from "../sandbox/workspace.ts";

/** A module has to be read to be used. Of data, a few lines show the form. */
const SHOWN = { code: { lines: 80, length: 2400 }, data: { lines: 10, length: 600 } };
const FILES_SHOWN = 6;

/** The start of a file, as prompts and the viewer show it. */
export function shortFile({ name, content }: WorkspaceFile): WorkspaceFile {
  const most = name.endsWith(".py") ? SHOWN.code : SHOWN.data;
  const lines = content.trimEnd().split("\n");
  const start = shorten(lines.slice(0, most.lines).join("\n"), most.length);
  const more = lines.length - start.split("\n").length;
  return { name, content: more > 0 ? `${start}\n… ${plural(more, "more line")}` : start };
}

/** The setup, and then the other files as comments, for a prompt that shows what a program runs among as code. */
export function setupText({ setup, files = [] }: Workspace): string {
  const commented = ({ name, content }: WorkspaceFile): string => `The file ${name}:\n${content}`.replace(/^/gm, "# ");
  return [setup, ...files.slice(0, FILES_SHOWN).map(shortFile).map(commented)].filter(Boolean).join("\n\n");
}
