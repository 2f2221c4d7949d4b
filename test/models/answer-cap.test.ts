import { expect, test } from "vitest";
import { raisedCap, roomShownBy } from "../../src/models/answer-cap.ts";

const cut = (text, completion_tokens) => ({
  text,
  finish: "length",
  usage: { completion_tokens },
  max_tokens: completion_tokens,
});

test.each([
  ["digits", cut(`{"value": ${"9".repeat(395)}`, 400)],
  ["blank lines", cut(`{"value": ${"\n".repeat(995)}`, 1000)],
])("an answer that is cut off in a run of %s shows no thinking", (_what, call) => {
  expect(roomShownBy(call)).toBe(0);
  expect(raisedCap([call], call.max_tokens) ?? 0).toBeLessThanOrEqual(2 * call.max_tokens);
});

test("tokens that such an answer can't account for are still thinking", () => {
  expect(roomShownBy(cut(`{"value": ${"9".repeat(700)}`, 3000))).toBe(8000);
});
