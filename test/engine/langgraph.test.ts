import { once } from "node:events";
import { createServer } from "node:http";
import { awaitAllCallbacks } from "@langchain/core/callbacks/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { profileTask } from "../../src/tutoring/tasks.ts";
import { averageCase, taskContextOf } from "../tutoring/rig.ts";

test("a host's tracing switches stay set, and a graph neither traces nor prints", async () => {
  const requests = [];
  const langSmith = createServer((request, response) => {
    requests.push(request.url);
    response.end("{}");
  });
  await once(langSmith.listen(0, "127.0.0.1"), "listening");
  const printed = vi.spyOn(console, "log");
  onTestFinished(() => {
    vi.unstubAllEnvs();
    printed.mockRestore();
    langSmith.close();
  });
  vi.stubEnv("LANGSMITH_ENDPOINT", `http://127.0.0.1:${langSmith.address().port}`);
  vi.stubEnv("LANGCHAIN_CALLBACKS_BACKGROUND", "false");
  for (const name of ["LANGSMITH_TRACING", "LANGCHAIN_VERBOSE"]) vi.stubEnv(name, "true");

  const input = { case: await averageCase(), settings: { range: { min: 1, max: 5 }, attempts: 1 } };
  expect((await profileTask.run("case", input, taskContextOf({}))).status).toBe("accepted");
  await awaitAllCallbacks();
  expect([requests, printed.mock.calls]).toEqual([[], []]);
  expect([process.env.LANGSMITH_TRACING, process.env.LANGCHAIN_VERBOSE]).toEqual(["true", "true"]);
});
