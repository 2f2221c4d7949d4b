import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { jsonSchemas } from "../../src/config/json-schemas.ts";
import { loadConfig } from "../../src/config/load.ts";
import { packagePath } from "../../src/core/package.ts";

function file(text: string) {
  const path = join(mkdtempSync(join(tmpdir(), "config-")), "run.yaml");
  writeFileSync(path, text);
  return path;
}

test("flags override the config, and leave the rest of it", async () => {
  const config = file(
    "\uFEFFseed: 3\r\nmodel: {name: a, temperature: 0.5}\r\nsandbox: {memory_mb: 256}\r\nprompts: mine\r\n",
  );
  expect((await loadConfig({ config, model: "b", sandbox: "embedded" })).config).toMatchObject({
    seed: 3,
    model: { name: "b", temperature: 0.5 },
    sandbox: { backend: "embedded", memory_mb: 256 },
    prompts: join(config, "..", "mine"),
  });
});

test("an empty config gives the defaults", async () => {
  expect(await loadConfig({ config: file("# nothing yet\n") })).toEqual(await loadConfig({}));
});

test.each([
  ["seed: 1\ntutoring:\n  max_round: 3\n", /run\.yaml:3: "tutoring\.max_round" is not a setting/],
  ["model:\n  name: a\n  temprature: 1\n", /run\.yaml:3: "model\.temprature" is not a setting/],
  ["concurrency: many\n", /run\.yaml:1: concurrency: .*number/],
  [
    "tutoring:\n  variants:\n    odd: {correct: 0.5}\n",
    /run\.yaml:3: tutoring\.variants\.odd: the shares must add up to 1/,
  ],
  ["tutoring:\n  variants:\n    odd: {question: 1}\n", /no dialogue can end/],
  ["checks:\n  no_leek: off\n", /run\.yaml:2: "no_leek" is not a check.*no_leak/],
  ["seed: 1\nseed: 2\n", /run\.yaml:2: .*unique/],
])("%j is refused with its line", async (text, message) => {
  await expect(loadConfig({ config: file(text) })).rejects.toThrow(message);
});

test("the published schemas are those of the code (npm run generated rewrites them)", () => {
  const published = readdirSync(packagePath("schemas")).map((name) => [
    name,
    readFileSync(packagePath("schemas", name), "utf8"),
  ]);
  expect(Object.fromEntries(published)).toEqual(jsonSchemas());
});

test("a variant's name that won't do is refused with the rule for names", async () => {
  const config = file("tutoring:\n  variants:\n    a/b: {correct: 1}\n");
  await expect(loadConfig({ config })).rejects.toThrow(/run\.yaml:3: .*letters, digits/);
});
