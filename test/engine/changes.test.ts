import { expect, test } from "vitest";
import { createChangeLog } from "../../src/engine/changes.ts";
import { redoId } from "../../src/engine/redo.ts";

const stored = { was: "reused", changed: [], outcome: { status: "accepted" }, calls: { tutor: 3 } };
const unmade = { was: "new", changed: [], outcome: null, calls: {} };

function changesAfter(lookups) {
  const log = createChangeLog();
  for (const [id, cached] of lookups) log.note("dialogue", id, cached);
  return log.changes()[0];
}

test("a redo that has yet to be made makes its dialogue stale, once", () => {
  const changes = changesAfter([
    ["a", stored],
    ["b", stored],
    [redoId("b", 1), unmade],
    [redoId("b", 2), unmade],
  ]);
  expect(changes).toMatchObject({ reused: 1, stale: 1, new: 0 });
  expect(changes.reasons).toEqual([{ reason: "sent back by a reviewer", count: 1 }]);
});

test("a stored redo, or that of a new dialogue, is not counted as a further dialogue", () => {
  const changes = changesAfter([
    ["a", stored],
    [redoId("a", 1), stored],
    ["b", unmade],
    [redoId("b", 1), unmade],
  ]);
  expect(changes).toMatchObject({ reused: 1, stale: 0, new: 1, reasons: [] });
});
