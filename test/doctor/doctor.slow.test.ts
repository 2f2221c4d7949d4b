import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { doctor } from "../../src/index.ts";

test("without Docker or a model, doctor says how to get them, and that generate can run", async () => {
  vi.stubEnv("DOCKER_HOST", "unix:///nowhere/docker.sock");
  const { ready, checks } = await doctor();
  const byName = Object.fromEntries(checks.map((check) => [check.name, check]));
  expect(ready).toBe(true);
  expect(byName["embedded sandbox"].works).toBe(true);
  expect(byName["docker sandbox"]).toMatchObject({ works: false, detail: expect.stringContaining("Start Docker") });
  expect(byName.model.detail).toContain("--model");
  expect((await doctor({ sandbox: "docker" })).ready).toBe(false);
  vi.unstubAllEnvs();
});

test("doctor contacts no engine when the embedded sandbox is named, and never pulls an image", async () => {
  const requests = [];
  const engine = createServer((request, response) => {
    requests.push(request.url.split("?")[0]);
    response.statusCode = request.url.includes("/images/") ? 404 : 200;
    response.end(request.url.includes("/containers/json") ? "[]" : "{}");
  });
  await once(engine.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    engine.close();
    vi.unstubAllEnvs();
  });
  vi.stubEnv("DOCKER_HOST", `tcp://127.0.0.1:${engine.address().port}`);
  expect([(await doctor({ sandbox: "embedded" })).ready, requests]).toEqual([true, []]);

  const { ready, checks } = await doctor({ config: { sandbox: { backend: "docker", image: "absent:1" } } });
  expect([ready, checks[2].detail]).toEqual([false, expect.stringContaining("docker pull absent:1")]);
  expect(requests.filter((path) => path.includes("/images/"))).toEqual(["/images/absent:1/json"]);
});
