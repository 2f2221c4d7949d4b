import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { loadConfig } from "../../src/config/load.ts";
import { silentLog } from "../../src/core/log.ts";
import { withRunsPackages } from "../../src/corpus/packages.ts";
import { imageWith } from "../../src/sandbox/install.ts";
import { openSandbox } from "../../src/sandbox/open.ts";
import { readPackages } from "../../src/sandbox/packages.ts";
import { SandboxSettings } from "../../src/sandbox/settings.ts";

const folder = mkdtempSync(join(tmpdir(), "tutorforge-"));
afterAll(() => rmSync(folder, { recursive: true }));

function file(name: string, text: string): string {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

test("a requirements file is read from beside the config that names it", async () => {
  file(
    "requirements.txt",
    "# Week 3\r\nnumpy>=1.26, <3  # arrays\r\n\r\npandas[excel]==2.2.3 \\\n  --hash=sha256:ab\n",
  );
  const { config } = await loadConfig({ config: file("c.yaml", "sandbox: {packages: [requirements.txt, sympy]}") });
  expect(config.sandbox.packages).toEqual(["numpy>=1.26, <3", "pandas[excel]==2.2.3", "sympy"]);
});

test.each(["--index-url http://localhost/x", "-r more.txt", "a @ http://localhost/a.zip", "./src", "a.whl"])(
  "the line %j is refused with its place",
  (line) => {
    expect(() => readPackages([file("odd.txt", `numpy\n${line}`)])).toThrow(/odd\.txt:2: .* is not a package/);
  },
);

test("an image's name depends on its base and packages, and not on their order or folder", () => {
  const name = imageWith("python", ["a", "/here/b-1-py3-none-any.whl"]);
  expect(imageWith("python", ["b-1-py3-none-any.whl", "a"])).toBe(name);
  expect([imageWith("python", ["a"]), imageWith("pypy", ["a", "b-1-py3-none-any.whl"])]).not.toContain(name);
});

test("the embedded sandbox refuses packages, and verify installs none on a corpus's word", async () => {
  const settings = SandboxSettings.parse({ backend: "embedded" });
  const packages = ["pandas"];
  await expect(openSandbox({ ...settings, packages }, { log: silentLog })).rejects.toThrow("--sandbox docker");
  await expect(withRunsPackages(settings, { packages } as never)).rejects.toThrow(/"pandas".*--packages/);
});
