import { afterAll, beforeAll, expect, test } from "vitest";
import { silentLog } from "../../src/core/log.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import type { Sandbox } from "../../src/sandbox/sandbox.ts";
import { SandboxSettings } from "../../src/sandbox/settings.ts";
import { containmentConforms } from "./containment.ts";
import { frameworksConform } from "./frameworks.ts";
import { verdictsConform } from "./verdicts.ts";
import { workspacesConform } from "./workspaces.ts";

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await openSandbox(SandboxSettings.parse({ backend: "embedded" }), { log: silentLog });
});
afterAll(() => sandbox.close());

test("the runtime is named", () => {
  expect(sandbox.runtime).toEqual({ backend: "embedded", python: expect.stringMatching(/^3\.14\.\d+$/) });
});

verdictsConform(() => sandbox);

frameworksConform(() => sandbox);
workspacesConform(() => sandbox);
containmentConforms(() => sandbox);
