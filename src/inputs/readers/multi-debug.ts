import { inside, list, readText, trimCode } from "./files.ts";
import { draftOf, type Found, InputFault, orFault, type Place } from "./found.ts";

const FOLDER = /(?:^|\/)(\d)bug-MULTI[-_]BUG$/i;

export function isMultiDebug({ name }: Place): boolean {
  return FOLDER.test(name);
}

function tagged(text: string, tag: string): string {
  return new RegExp(`<${tag}>([^]*?)</${tag}>`).exec(text)?.[1]?.trim() ?? "";
}

/** The program that follows a file's triple-quoted header. The header's own text may hold triple quotes. */
function afterHeader(text: string): string {
  const lastTag = Math.max(...["problem", "bug_fixes", "bug_desc"].map((tag) => text.indexOf(`</${tag}>`)));
  const closing = /"""|'''/.exec(text.slice(lastTag));
  if (lastTag < 0 || !closing)
    throw new InputFault("the file has no header. Start it with a string that holds <problem>.");
  return trimCode(text.slice(lastTag + closing.index + 3));
}

/** A block of a data_txts file, without the numbers of its lines. */
function codeBlock(text: string, field: string): string {
  const body = new RegExp(`^${field}: *---\\n(?:${field}: *\\n)?([^]*?)^--- *$`, "m").exec(text)?.[1] ?? "";
  return trimCode(body.replace(/^\d+\. ?/gm, ""));
}

/** One-bug files have no correct program of their own: it is the same as in the folders beside theirs. */
async function correctCode(folder: Place, file: string): Promise<string> {
  const parent = inside(folder, "..");
  const others = (await list(parent)).folders.filter((name) => FOLDER.test(name)).map((name) => inside(parent, name));
  for (const place of [folder, ...others]) {
    const code = codeBlock(await readText(inside(place, "data_txts", `${file}.txt`)), "correct_code");
    if (code !== "") return code;
  }
  return "";
}

async function readProgram(folder: Place, file: string, id: string): Promise<Found[]> {
  const place = inside(folder, file);
  const text = await readText(place);
  const draft = draftOf({
    id,
    place: place.name,
    problem: tagged(text, "problem"),
    buggy_code: afterHeader(text),
    correct_code: await correctCode(folder, file),
    bugs: tagged(text, "bug_desc")
      .split("\n")
      .map((line) => line.trim())
      .filter((line) => line !== ""),
    source: "MULTI_DEBUG",
    license: "unknown",
  });
  return [{ kind: "case", draft, task: file.slice(0, -3) }];
}

export async function* readMultiDebug(folder: Place): AsyncGenerator<Found> {
  for (const file of (await list(folder)).files.filter((name) => name.endsWith(".py"))) {
    const id = `${file.slice(0, -3)}-${FOLDER.exec(folder.name)?.[1]}bug`;
    yield* await orFault(inside(folder, file).name, id, () => readProgram(folder, file, id));
  }
}
