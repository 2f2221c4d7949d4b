import { posix } from "node:path";
import { groupBy } from "../../../core/splits.ts";
import { plural } from "../../../core/text.ts";
import { isArchive, roleOfFolders } from "./names.ts";

const NAMES_SHOWN = 12;

/** Files in folders are only counted, since they may be named after students. */
function listed(paths: readonly string[]): string {
  const folders = groupBy(paths, (path) => (path.includes("/") ? `${path.split("/")[0]}/` : path));
  const names = [...folders].map(([name, files]) => {
    if (!name.endsWith("/")) return name;
    const types = [...new Set(files.map((path) => posix.extname(path).toLowerCase()))].filter((type) =>
      /^\.\w{1,5}$/.test(type),
    );
    return `${plural(files.length, "file")} in ${name}${types.length > 0 ? ` (${types.join(", ")})` : ""}`;
  });
  const more = names.length - NAMES_SHOWN;
  return [...names.slice(0, NAMES_SHOWN), ...(more > 0 ? [`and ${more} more`] : [])].join(", ");
}

/** A note on the files that gave nothing, with the remedy for those that may have been meant to. */
export function passedOverNote(folder: string, paths: readonly string[]): string {
  const isDocument = (path: string): boolean =>
    /\.(pdf|docx?|odt)$/i.test(path) && roleOfFolders(path) !== "submissions";
  const requirements = paths.filter(
    (path) => /(^|\/)requirements[\w-]*\.txt$/i.test(path) && roleOfFolders(path) !== "submissions",
  );
  const others = paths.filter((path) => !requirements.includes(path));
  return [
    `${folder}:`,
    ...(others.length > 0 ? [`passed over ${listed(others)}.`] : []),
    ...requirements.map(
      (path) => `Packages are installed only if you ask, with --sandbox docker --packages ${folder}/${path}.`,
    ),
    ...(paths.some(isArchive) ? ["Unpack an archive to have it read."] : []),
    ...(paths.some(isDocument) ? ["To have a document read as a statement, save it as statement.md."] : []),
  ].join(" ");
}
