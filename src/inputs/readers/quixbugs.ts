import { parseExactly } from "../../core/json-rows.ts";
import { testFilesOf } from "../test-files.ts";
import { pythonLiteral } from "./cells.ts";
import { type FolderContents, inside, list, readText, trimCode } from "./files.ts";
import { draftOf, type Found, InputFault, orFault, type Place } from "./found.ts";

export function isQuixBugs({ folders }: FolderContents): boolean {
  return folders.includes("python_programs") && folders.includes("correct_python_programs");
}

/** Parts a file into its code and the strings that follow it, of which the first is given. */
function splitAtString(text: string): { code: string; string: string } {
  const opening = /^("""|''')/m.exec(text.slice(Math.max(0, text.search(/^(def|class) /m))));
  if (!opening) return { code: trimCode(text), string: "" };
  const start = text.length - opening.input.length + opening.index;
  return {
    code: trimCode(text.slice(0, start)),
    string:
      text
        .slice(start + 3)
        .split(opening[0])[0]
        ?.trim() ?? "",
  };
}

async function testData(file: Place): Promise<string> {
  const lines = (await readText(file)).split("\n").filter((line) => line.trim() !== "");
  try {
    return pythonLiteral(lines.map(parseExactly));
  } catch {
    throw new InputFault(`${file.name} has a line that is not JSON. Write each as [[arguments], expected].`);
  }
}

/** The pytest file says how results compare. What it would load or be told at run time is written into it. */
async function testCode(root: Place, name: string): Promise<string> {
  const data = await testData(inside(root, "json_testcases", `${name}.json`));
  const code =
    (await readText(inside(root, "python_testcases", `test_${name}.py`))) ||
    `@pytest.mark.parametrize("args,expected", ${data})\ndef test(args, expected):\n    assert ${name}(*args) == expected\n`;
  return code.replace(/load_json_testcases\(.*\)/, () => data).replaceAll("pytest.run_slow", "False");
}

async function readProgram(root: Place, name: string): Promise<Found[]> {
  const file = inside(root, "python_programs", `${name}.py`);
  const buggy = splitAtString(await readText(file));
  const correct = splitAtString(await readText(inside(root, "correct_python_programs", `${name}.py`)));
  const node = await readText(inside(root, "python_testcases", "node.py"));
  const draft = draftOf({
    id: name,
    place: file.name,
    problem: buggy.string,
    buggy_code: buggy.code,
    correct_code: correct.code,
    source: "QuixBugs",
    license: "MIT",
  });
  const files = [{ name: `test_${name}.py`, code: await testCode(root, name) }];
  return [{ kind: "case", draft, task: name, testFiles: testFilesOf(files, [{ name: "node", code: node }]) }];
}

export async function* readQuixBugs(root: Place): AsyncGenerator<Found> {
  for (const file of (await list(inside(root, "python_programs"))).files) {
    if (!file.endsWith(".py") || /^(node|__init__|.*_test)\.py$/.test(file)) continue;
    const name = file.slice(0, -3);
    yield* await orFault(inside(root, "python_programs", file).name, name, () => readProgram(root, name));
  }
}
