import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Docker from "dockerode";
import { expect, onTestFinished, test } from "vitest";
import { silentLog } from "../../src/core/log.ts";
import { withRunsPackages } from "../../src/corpus/packages.ts";
import { imageOf, localImageId } from "../../src/sandbox/docker.ts";
import { engineAddress } from "../../src/sandbox/engine-address.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import { packageNames } from "../../src/sandbox/packages.ts";
import { SandboxSettings } from "../../src/sandbox/settings.ts";
import { NO_ENGINE } from "./engine.ts";
import { call, submission } from "./programs.ts";

const python = (code: string, ...args: string[]): string =>
  spawnSync("python3", ["-c", code, ...args], { encoding: "utf8" }).stdout?.trim() ?? "";

const PIP = python(`import ensurepip, glob
print(*[*glob.glob(ensurepip.__path__[0] + '/_bundled/pip-*'), *glob.glob('/usr/share/python-wheels/pip-*')][:1])`);
const LACKING = NO_ENGINE || (PIP ? "" : " (skipped: no wheel of pip is at hand)");

const WRITE_WHEEL = `import sys, zipfile
with zipfile.ZipFile(sys.argv[1], 'w') as wheel:
    wheel.writestr('marks.py', 'PASS = 40')
    wheel.writestr('marks-1.dist-info/METADATA', 'Metadata-Version: 2.1\\nName: marks\\nVersion: 1\\n')
    wheel.writestr('marks-1.dist-info/WHEEL', 'Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n')
    wheel.writestr('marks-1.dist-info/RECORD', '')`;

test.skipIf(LACKING)(`a wheel is installed once, and verify then finds its image${LACKING}`, async () => {
  const folder = mkdtempSync(join(tmpdir(), "tutorforge-"));
  const wheel = join(folder, "marks-1-py3-none-any.whl");
  python(WRITE_WHEEL, wheel);
  const plain = SandboxSettings.parse({ backend: "docker" });
  const settings = { ...plain, packages: [wheel, PIP] };
  const manifest = { packages: packageNames(settings.packages) } as never;
  await expect(withRunsPackages(plain, manifest)).rejects.toThrow("Nothing is installed unasked");

  onTestFinished(() => new Docker(engineAddress()).getImage(imageOf(settings)).remove({ force: true }));
  await (await openSandbox(settings, { log: silentLog })).close();
  // A second build would fail without it.
  rmSync(folder, { recursive: true });
  const sandbox = await openSandbox(settings, { log: silentLog });
  const results = await sandbox.run(submission("import marks", [call("marks.PASS", "40")])).finally(sandbox.close);
  expect(results).toMatchObject([{ verdict: "pass" }]);
  expect((await withRunsPackages(plain, manifest)).image).toBe(await localImageId(imageOf(settings)));
});
