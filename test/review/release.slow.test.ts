import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { generate, review, verify } from "../../src/index.ts";
import { copyOf, dataIn, frozen, rowsOf } from "../release/rig.ts";

test("the first release's corpus can be reviewed, and its dialogue is redone from the opening", async () => {
  const at = copyOf("offline", "inputs");
  const dir = at("offline");
  const [{ id }, ...others] = rowsOf(at("offline", "dialogues.jsonl"));
  await review({ dir, drop: id });
  await review({ dir, keep: id });
  expect(dataIn(dir)).toMatchObject(dataIn(frozen("offline")));

  await review({ dir, redo: id, turn: 2, note: "Too blunt." });
  const files = readdirSync(at("inputs", "offline")).filter((file) => file.endsWith(".jsonl"));
  const inputs = files.sort().map((file) => at("inputs", "offline", file));
  await generate({ inputs, config: at("inputs", "offline", "config.yaml"), out: dir, sandbox: "embedded" });
  const [redone, ...rest] = rowsOf(at("offline", "dialogues.jsonl"));
  expect([redone.id, redone.draws[0].round, rest.length]).toEqual([id, 1, others.length]);
  expect(redone.rejected_dialogues.at(-1).findings).toEqual([{ check: "review", message: "Too blunt." }]);
  expect((await verify({ dir, sandbox: "embedded" })).disagreements).toEqual([]);
});
