import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { generate, verify } from "../../../src/index.ts";
import { answer } from "../../stand-in/answers.ts";
import { startStandIn } from "../../stand-in/server.ts";
import { folderOf, rowsOf } from "../rig.ts";

const total = (step: string, note = "") =>
  `def total(xs):\n    t = 0\n    for x in xs:${note}\n        ${step}\n    return t\n`;

// Everyone here is made up.
const COURSE = {
  "admin/enrolled.csv": "Last Name,First Name,Email\nQuispe,Nayra,nq@uni.example\nŞahin,Emrullah,es@uni.example\n",
  "sums/README.md": "Write `total(xs)`, which adds up a list.\n\nInstructor: Wanjiru Kamau\n",
  "sums/solution.py": `__author__ = "Wanjiru Kamau"\n${total("t += x")}`,
  "sums/tests.txt": "assert total([1, 2]) == 3\nassert total([4]) == 4\n",
  "sums/submissions/thorsby_odalys.py": `# Partner: Ravindra Pillai\n${total("t = x", "  # like nayra and SAHIN, says Odalys")}`,
  "sums/submissions/fenwick_isaura.py": total("t += x", "  # Isaura's loop"),
  "sums/submissions/brannigan_teo.py": "",
  // A statement and submissions, and nothing else.
  "twice/README.md": "Write `twice(n)`.\n\n`twice(1) -> 2`\n\n`twice(2) -> 4`\n\n`twice(5) -> 10`\n",
  "twice/submissions/1.py": "def twice(n):\n    return n + 2  # ask Quispe\n",
  "twice/submissions/2.py": "def twice(n):\n    return n * 2\n",
};
const PLANTED = /quispe|nayra|ahin|emrullah|wanjiru|kamau|thorsby|odalys|ravindra|pillai|fenwick|isaura|brannigan/i;

test("no planted name reaches a request, the store or a file, and the private file maps the cases back", async () => {
  const course = folderOf(COURSE);
  const out = join(dirname(course), "run");
  const server = await startStandIn({ answer, record: true });
  onTestFinished(() => server.close());
  const config = { model: { name: "small", base_url: server.url }, sandbox: { backend: "embedded" } } as const;
  const report = await generate({ inputs: [course], out, config });

  expect(report.dialogues.accepted).toBeGreaterThan(0);
  expect(report.privacy).toMatchObject({ student_programs: 2, still_naming: 0 });
  expect(JSON.stringify(server.requests)).not.toMatch(PLANTED);
  const files = readdirSync(out, { recursive: true, encoding: "utf8" }).filter((name) =>
    statSync(join(out, name)).isFile(),
  );
  expect(files.filter((name) => PLANTED.test(readFileSync(join(out, name), "utf8")))).toEqual([".private.jsonl"]);
  const [{ id }] = rowsOf(join(out, "cases.jsonl"));
  expect(rowsOf(join(out, ".private.jsonl")).find((row) => row.id === id).place).toMatch(/thorsby_odalys\.py$/);
  expect(server.requests.filter(({ agent }) => agent === "solution_writer")).toHaveLength(3);
  expect(rowsOf(join(out, "cases.jsonl"))[1].origins).toContainEqual({ name: "reference", value: "generated" });
  expect(readFileSync(join(out, "README.md"), "utf8")).toContain("real students' work");
  expect(await verify({ dir: out, sandbox: "embedded" })).toMatchObject({
    checked: { cases: 2 },
    disagreements: [],
    notes: [],
  });
});
