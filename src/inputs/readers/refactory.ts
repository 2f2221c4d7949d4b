import { basename } from "node:path";
import type { Test } from "../../sandbox/sandbox.ts";
import { type FolderContents, inside, list, pythonFiles, readText, trimCode } from "./files.ts";
import { draftOf, type Found, InputFault, orFault, type Place, type ReadOptions } from "./found.ts";

export function isRefactoryQuestion({ folders }: FolderContents): boolean {
  return folders.includes("ans") && folders.includes("code");
}

async function readTests(folder: Place): Promise<Test[]> {
  const tests: Test[] = [];
  for (const file of (await list(folder)).files.filter((name) => name.startsWith("input_"))) {
    const output = inside(folder, file.replace("input_", "output_"));
    const [input, expected] = [(await readText(inside(folder, file))).trim(), (await readText(output)).trim()];
    if (expected === "") throw new InputFault(`${output.name} is missing or empty. Put the expected value in it.`);
    tests.push({ kind: "call", input, expected });
  }
  return tests;
}

export async function* readRefactoryQuestion(folder: Place, { savePool }: ReadOptions): AsyncGenerator<Found> {
  const code = async (...parts: string[]): Promise<string> =>
    trimCode(await readText(inside(folder, "code", ...parts)));
  const pool = new Set<string>();
  for (const file of await pythonFiles(inside(folder, "code", "correct"))) {
    // These only lend their lines to repairs, so one that can't be read is no loss.
    pool.add(trimCode(await readText(file).catch(() => "")));
  }
  const shared = {
    problem: (await readText(inside(folder, "description.txt"))).trim(),
    setup: await code("global.py"),
    tests: await readTests(inside(folder, "ans")),
    reference: await code("reference", "reference.py"),
    pool: await savePool([...pool].filter((program) => program !== "")),
    source: "Refactory",
    license: "LGPL-3.0",
  };
  for (const file of await pythonFiles(inside(folder, "code", "wrong"))) {
    const id = basename(file.name, ".py");
    yield* await orFault(file.name, id, async () => {
      const buggy_code = trimCode(await readText(file));
      if (buggy_code === "") throw new InputFault("the file is empty, so there is nothing to debug.");
      const draft = draftOf({ ...shared, id, place: file.name, buggy_code });
      return [{ kind: "case", draft, task: basename(folder.name) }];
    });
  }
}
