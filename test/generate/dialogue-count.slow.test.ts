import { expect, test } from "vitest";
import { diff, generate, verify } from "../../src/index.ts";
import { answer } from "../stand-in/answers.ts";
import { casesFile, copyOf, dataFiles, freshPath, rowsIn, serve, smallCases, useScratch } from "./rig.ts";

useScratch();

test("--dialogues replaces what is rejected, repeats itself, grows, and passes verify", async () => {
  let doomed = "";
  // The first case that is planned never gets a plan.
  function unplanned(request) {
    const problem = request.agent === "planner" && /number plus \d/.exec(JSON.stringify(request.messages))?.[0];
    doomed ||= problem;
    return problem && problem === doomed ? { summary: "", steps: [] } : answer(request);
  }
  const { config } = await serve({ answer: unplanned });
  const tutoring = { variants: { sure: { correct: 1 }, quick: { correct: 0.8, question: 0.2 } } };
  const [inputs, out] = [[casesFile(smallCases(4))], freshPath()];
  const run = (dialogues: number) => generate({ inputs, out, dialogues, config: { ...config, tutoring } });

  const first = await run(3);
  expect(first).toMatchObject({ complete: true, accepted: 3, dialogues: { rejected: 1 } });
  expect(new Set(rowsIn(out, "dialogues.jsonl").map(({ case_id }) => case_id)).size).toBe(3);
  expect((await verify({ dir: out })).agrees).toBe(true);

  const before = copyOf(out);
  expect((await run(3)).calls.made).toBe(0);
  expect(dataFiles(out)).toEqual(dataFiles(before));

  expect((await run(9)).notes).toContainEqual(expect.stringContaining("only 6 of the 9 dialogues"));
  const { added, reasons, ...rest } = await diff({ before, after: out });
  expect(rest).toMatchObject({ removed: [], changed: [], moved: [], unchanged: 3 });
  expect(reasons.map(({ why }) => why)).toEqual(added.map(() => ["it was not among those that --dialogues 3 took"]));
});
