import { join } from "node:path";
import { expect, test } from "vitest";
import { exportRecords, generate, importInputs, verify } from "../../src/index.ts";
import { csv, fileOf, folderOf, rowsOf } from "./rig.ts";

const sandbox = process.env.TUTORFORGE_IMAGE ? "docker" : "embedded";
const TAX = "def taxed(price):\n    return price + price // 5\n";
const CART = "from tax import taxed\ndef bill(prices):\n    return sum(taxed(p) for p in prices)\n";
const [BAD_TAX, BAD_CART] = [TAX.replace("+", "-"), CART.replace("sum", "max")];

test("a submission of several files is about its faulty one, and its student's next is the fix", async () => {
  const handIn = (name: string, cart: string, tax: string) => ({
    [`submissions/${name}/cart.py`]: cart,
    [`submissions/${name}/tax.py`]: tax,
  });
  const ownFix = TAX.replace("price + price // 5", "price * 6 // 5");
  const folder = folderOf({
    "README.md": "Add up a bill, with a fifth more for tax.",
    ...{ "solution/cart.py": CART, "solution/tax.py": TAX },
    "test_cart.py": "from cart import bill\ndef test_bill():\n    assert bill([10, 20]) == 36\n",
    ...handIn("ann/attempt1", CART, BAD_TAX),
    ...handIn("ann/attempt2", CART, ownFix),
    ...handIn("bob", BAD_CART, ownFix),
    ...handIn("cyd", CART.replace("sum", "min"), BAD_TAX),
  });
  const { files } = await importInputs({ inputs: [folder], out: join(folder, "..", "o.jsonl"), sandbox });
  const rows = rowsOf(files.out).map((row) => [
    row.buggy_code,
    row.correct_code,
    row.files.map(({ content }) => content),
  ]);
  expect(rows.sort()).toEqual([
    [BAD_TAX, ownFix, [CART]],
    [BAD_CART, CART, [ownFix]],
    [CART.replace("sum", "min"), CART, [TAX]],
  ]);
  const run = join(folder, "..", "run");
  await generate({ inputs: [files.out], out: run, sandbox, offline: true, limit: 1 });
  expect(rowsOf(join(run, "cases.jsonl"))).toMatchObject([{ files: [{}] }]);
  expect(await verify({ dir: run, sandbox })).toMatchObject({ agrees: true });
});

test("an export filters by the inputs' extra columns", async () => {
  const row = (name: string, code: string, level: string) => [
    ...[name, `Write ${name}, which adds a fifth to a price.`, code, TAX, "assert taxed(10) == 12", level],
  ];
  const input = fileOf(
    "a.csv",
    csv([
      ["id", "problem", "buggy_code", "correct_code", "tests", "Difficulty"],
      row("one", BAD_TAX, "easy"),
      row("two", TAX.replace("5", "4 + 1"), "hard"),
    ]),
  );
  const [dir, out] = [join(input, "..", "..", "run"), join(input, "..", "..", "export")];
  await generate({ inputs: [input], out: dir, sandbox, offline: true });
  const exported = (...metadata: string[]) => exportRecords({ dir, out, format: "trl", metadata });
  const [all, easy] = [await exported(), await exported("difficulty=Easy")];
  expect(easy.rows).toBeGreaterThan(0);
  expect(easy.left_out.metadata).toBe(all.rows - easy.rows);
  expect((await exported("difficulty=easy,hard")).rows).toBe(all.rows);
  await expect(exported("course=CS1")).rejects.toThrow("This corpus has: difficulty");
  expect(await verify({ dir, sandbox })).toMatchObject({ agrees: true });
});
