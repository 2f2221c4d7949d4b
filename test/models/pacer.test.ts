import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { createPacer } from "../../src/models/pacer.ts";

test("a crowd goes on a few at each turn of the event loop, in its order, and so does the next", async () => {
  const pace = createPacer(2);
  for (const _crowd of [1, 2]) {
    const passed: number[] = [];
    for (const caller of [1, 2, 3, 4, 5]) void pace().then(() => passed.push(caller));
    const seen = [];
    for (const _turn of [1, 2, 3]) seen.push(await nextTurn().then(() => passed.join("")));
    expect(seen).toEqual(["12", "1234", "12345"]);
  }
});
