import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, onTestFinished, test } from "vitest";
import { generate } from "../../src/index.ts";
import { imageOf } from "../../src/sandbox/docker.ts";
import { casesFile, freshPath, rowsIn, serve, smallCase, TUTORING, useScratch } from "../generate/rig.ts";
import { NO_ENGINE } from "../sandbox/engine.ts";

useScratch();

const IMAGE = imageOf({});
const needing = (code) => ({ ...smallCase(2), setup: code });

test("a case that was rejected at a memory limit is admitted at a higher one, and the others cost no call", async () => {
  const { config, server } = await serve();
  const inputs = [casesFile([smallCase(1), needing("room = bytearray(200_000_000)")])];
  const out = freshPath();
  const run = (memory_mb) =>
    generate({ inputs, out, config: { ...config, sandbox: { backend: "embedded", memory_mb } } });
  expect(await run(128)).toMatchObject({ accepted: 1, inputs: { rejected: 1 } });

  // As the first release stored it, with no word of the sandbox.
  const db = new DatabaseSync(join(out, "run.db"));
  db.exec("UPDATE outcomes SET value = json_remove(value, '$.fingerprint.sandbox') WHERE id = 'add-2'");
  db.close();

  const asked = server.requests.length;
  const raised = await run(768);
  expect(raised).toMatchObject({ accepted: 2, inputs: { rejected: 0 } });
  expect(raised.changes.find(({ kind }) => kind === "dialogue").reasons).toEqual([
    { reason: "sandbox changed", count: 1 },
  ]);
  expect(server.requests.slice(asked).filter(({ messages }) => messages.at(-1).content.includes("plus 1."))).toEqual(
    [],
  );
  expect((await run(128)).inputs.rejected).toBe(1);
});

test.skipIf(NO_ENGINE)(`a case that lacked a module is admitted once the image is rebuilt${NO_ENGINE}`, async () => {
  const image = `tutorforge-test:${process.pid}`;
  const docker = (...args) => execFileSync("docker", args, { encoding: "utf8" }).trim();
  docker("tag", IMAGE, image);
  onTestFinished(() => void docker("rmi", image));
  const [inputs, out] = [[casesFile([smallCase(1), needing("import coursekit")])], freshPath()];
  const run = () => generate({ inputs, out, config: { tutoring: TUTORING, sandbox: { backend: "docker", image } } });
  await run();
  expect(rowsIn(out, "rejected.jsonl")[0].reason).toContain("No module named 'coursekit'");

  const install = "import os; open(os.path.dirname(os.__file__) + '/coursekit.py', 'w').close()";
  const container = docker("create", "--network", "none", IMAGE, "python3", "-c", install);
  docker("start", "--attach", container);
  docker("commit", container, image);
  docker("rm", container);
  expect(await run()).toMatchObject({ accepted: 2, inputs: { rejected: 0 } });
});
