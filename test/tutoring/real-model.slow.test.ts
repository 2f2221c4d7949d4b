import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packagePath } from "../../src/core/package.ts";
import { generate } from "../../src/index.ts";
import { PAPER_VARIANTS } from "../../src/tutoring/settings.ts";

const { TUTORFORGE_TEST_BASE_URL: baseUrl, TUTORFORGE_TEST_MODEL: name } = process.env;

test("a real model's drafts are accepted or rejected with reasons, never errored, and are not asked twice", async ({
  skip,
}) => {
  skip(!baseUrl, "No model server: start one with .ci/llama.sh.");
  const options = {
    inputs: [packagePath("datasets", "starter", "cases.jsonl")],
    out: mkdtempSync(join(tmpdir(), "real-model-")),
    limit: 1,
    concurrency: 1,
    config: {
      // Each call takes a CPU half a minute, so these bound their number.
      model: { name, base_url: baseUrl, max_tokens: 200 },
      tutoring: { variants: { receptive: PAPER_VARIANTS.receptive }, regenerations: 0, max_rounds: 3 },
      checks: { student_verifier: "off", tutor_verifier: "off", dialogue_verifier: "off" },
    },
  };
  const report = await generate(options);
  expect(report).toMatchObject({ complete: true, errored: 0 });
  expect(report.accepted + report.rejected).toBe(1);
  expect(report.spend.map(({ agent }) => agent)).toEqual(expect.arrayContaining(["planner", "profiler"]));
  for (const line of readFileSync(join(options.out, "rejected.jsonl"), "utf8").split("\n").filter(Boolean)) {
    expect(JSON.parse(line)).toMatchObject({ reason: expect.stringMatching(/\w/), drafts: { length: 1 } });
  }
  expect((await generate(options)).calls).toEqual({ made: 0, reused: report.calls.made });
});
