import { afterAll, beforeAll, describe } from "vitest";
import { silentLog } from "../../src/core/log.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import type { Sandbox } from "../../src/sandbox/sandbox.ts";
import { SandboxSettings } from "../../src/sandbox/settings.ts";
import { containmentConforms, limitsConform } from "./containment.ts";
import { NO_ENGINE } from "./engine.ts";
import { frameworksConform, pytestConforms } from "./frameworks.ts";
import { verdictsConform } from "./verdicts.ts";
import { containerWallsHold } from "./walls.ts";
import { workspacesConform } from "./workspaces.ts";

function opened(backend: "docker" | "embedded"): () => Sandbox {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await openSandbox(SandboxSettings.parse({ backend, clock_seconds: 1, memory_mb: 256 }), {
      log: silentLog,
    });
  });
  afterAll(() => sandbox.close());
  return () => sandbox;
}

describe("embedded", () => limitsConform(opened("embedded")));

describe.skipIf(NO_ENGINE)(`docker${NO_ENGINE}`, () => {
  const sandbox = opened("docker");
  verdictsConform(sandbox);
  frameworksConform(sandbox);
  pytestConforms(sandbox);
  workspacesConform(sandbox);
  containmentConforms(sandbox);
  containerWallsHold(sandbox);
  limitsConform(sandbox);
});
