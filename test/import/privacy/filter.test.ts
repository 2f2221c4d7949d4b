import { expect, onTestFinished, test } from "vitest";
import { loadPool } from "../../../src/inputs/draft.ts";
import { loadFound, readInputs } from "../../../src/inputs/inputs.ts";
import type { FoundCase } from "../../../src/inputs/readers/found.ts";
import { findSources } from "../../../src/inputs/readers/sources.ts";
import { ImportSettings } from "../../../src/inputs/settings.ts";
import { openStore } from "../../../src/store/sqlite.ts";
import { csv, fileOf, folderOf } from "../rig.ts";

const BUGGY = "def double(x):\n    return x + 2\n";
const TASK = { "hw/solution.py": "def double(x):\n    return x * 2\n", "hw/tests.txt": "assert double(3) == 6\n" };

async function reader(path: string) {
  const store = await openStore(":memory:");
  onTestFinished(() => store.close());
  async function read(upgrade = false) {
    const inputs = await readInputs(await findSources([path]), store, { settings: ImportSettings.parse({}), upgrade });
    const found = await Promise.all(inputs.candidates.map((candidate) => loadFound<FoundCase>(store, candidate)));
    return { ...inputs, drafts: found.map(({ draft }) => draft) };
  }
  return { store, read };
}

test("a list with no headings is a roster, and classmates' programs lose their names too", async () => {
  const course = folderOf({
    ...TASK,
    "docs/class list.txt": "Ximena Arriaga\nTomasz Wrobel\n",
    "hw/submissions/1.py": `# like ximena\n${BUGGY}`,
    "hw/submissions/2.py": "def double(x):\n    return x + x  # wrobel\n",
  });
  const { store, read } = await reader(course);
  const { drafts, notes } = await read();
  expect(drafts[0]?.buggy_code).toBe(`# like [name]\n${BUGGY}`);
  expect((await loadPool(store, drafts[0]?.pool as string)).join()).not.toMatch(/ximena|wrobel/);
  expect(notes[0]).toContain("Removed 2 names from 2 cases");
});

test("a program that needs a person's name is left out, without its file's name", async () => {
  const named = {
    "hw/submissions/arriaga_ximena.py": `${BUGGY}n = len("Ximena Arriaga")\n`,
    "hw/submissions/2.py": BUGGY,
  };
  const { rejected, privacy } = await (await reader(folderOf({ ...TASK, ...named }))).read();
  expect(rejected).toMatchObject([{ check: "names-nobody", reason: expect.stringContaining("line 3") }]);
  expect(JSON.stringify(rejected)).not.toMatch(/arriaga/i);
  expect(privacy.rows.find(({ id }) => id === rejected[0]?.id)?.place).toContain("arriaga_ximena.py");
});

const MARKS = csv([
  ["id", "student", "buggy_code"],
  ["hw1-arriaga", "Ximena Arriaga", `# ximena\n${BUGGY}`],
]);

test("a dropped column gives names, and an id that holds one gives way", async () => {
  const { candidates, drafts } = await (await reader(fileOf("marks.csv", MARKS))).read();
  expect(candidates[0]?.id).toMatch(/^marks-[\da-f]{8}$/);
  expect(drafts[0]?.buggy_code).toBe(`# [name]\n${BUGGY}`);
  expect(drafts[0]?.origins).toContainEqual({ name: "buggy_code.author", value: "student" });
});

test("an earlier run's case stays as it is until an upgrade, and its id for good", async () => {
  const { store, read } = await reader(fileOf("marks.csv", MARKS));
  await store.putOutcome({ kind: "evidence", id: "hw1-arriaga", fingerprint: {}, outcome: { status: "accepted" } });
  const seen = [];
  for (const upgrade of [false, false, true, false]) {
    const { candidates, drafts, privacy } = await read(upgrade);
    seen.push([candidates[0]?.id, drafts[0]?.buggy_code.split("\n")[0], privacy.stillNaming.size]);
  }
  const [before, after] = [
    ["hw1-arriaga", "# ximena", 1],
    ["hw1-arriaga", "# [name]", 0],
  ];
  expect(seen).toEqual([before, before, after, after]);
});
