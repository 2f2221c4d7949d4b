import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import * as library from "../../src/index.ts";
import { copyOf, frozen, jsonOf, ROOT, rowsOf } from "./rig.ts";

const surface = jsonOf(frozen("surface.json"));

const node = (script, ...args) => spawnSync(process.execPath, [join(ROOT, script), ...args], { encoding: "utf8" });
const tutorforge = (...args) => node("dist/src/cli/main.js", ...args);

/** Each flag's entry in a help text, on one line. */
function flagsIn(help) {
  const entries = help.split(/^ {2}(?=-)/m).slice(1);
  return Object.fromEntries(entries.map((entry) => [/--[\w-]+/.exec(entry)?.[0], entry.replace(/\s+/g, " ")]));
}

test("the program keeps its own flags", () => {
  expect(Object.keys(flagsIn(tutorforge("--help").stdout))).toEqual(expect.arrayContaining(surface.program_flags));
});

test.each(Object.entries(surface.commands))("%s keeps its arguments, flags and choices", (command, released) => {
  const { stdout } = tutorforge(command, "--help");
  const [usage] = stdout.split("\n");
  expect(usage).toContain(`tutorforge ${command} `);

  const args = usage.replace("[options]", "").match(/[<[]\S+/g) ?? [];
  expect(args.length).toBeGreaterThanOrEqual(released.arguments.length);
  for (const [index, arg] of args.entries()) {
    const { required = false, variadic = false } = released.arguments[index] ?? {};
    if (!required) expect(arg).toMatch(/^\[/);
    if (variadic) expect(arg).toContain("...");
  }

  const flags = flagsIn(stdout);
  for (const { name, takes_value, choices } of released.flags) {
    expect(Object.keys(flags)).toContain(name);
    expect(flags[name].includes(`${name} <`), `whether ${name} needs a value`).toBe(takes_value);
    for (const choice of choices) expect(flags[name]).toContain(choice);
  }
});

const configSchema = jsonOf(join(ROOT, "schemas", "config.schema.json"));

function branchesOf(schema) {
  if (schema.$ref) {
    const [, ...path] = schema.$ref.split("/");
    return branchesOf(path.reduce((within, key) => within[key], configSchema));
  }
  return (schema.anyOf ?? schema.oneOf)?.flatMap(branchesOf) ?? [schema];
}

function childrenOf({ properties, propertyNames, additionalProperties }, name) {
  const isEntry = additionalProperties && (propertyNames?.enum?.includes(name) ?? true);
  const child = properties?.[name] ?? (isEntry && additionalProperties);
  return child ? branchesOf(child) : [];
}

/** The schemas that a dotted key's value may fit. `*` stands for a name of the user's. */
const schemasOf = (key) =>
  key.split(".").reduce((schemas, name) => schemas.flatMap((schema) => childrenOf(schema, name)), [configSchema]);

test("the config keeps every key", () => {
  expect(surface.config_keys.filter((key) => schemasOf(key).length === 0)).toEqual([]);
});

test("a config key with a fixed set of values keeps them all", () => {
  const takes = (schema, value) =>
    schema.enum?.includes(value) ?? (schema.type === "string" && (schema.const ?? value) === value);
  const lost = Object.entries(surface.config_choices).flatMap(([key, values]) =>
    values.filter((value) => !schemasOf(key).some((schema) => takes(schema, value))).map((value) => `${key}: ${value}`),
  );
  expect(lost).toEqual([]);
});

function dryRun(at, options) {
  const inputs = [at("inputs", "offline", "problems.jsonl")];
  return library.generate({ inputs, out: at("out"), sandbox: "embedded", dryRun: true, ...options });
}

test("the config takes the name of every check, though not just any name", async () => {
  const at = copyOf("inputs");
  const naming = (names) => ({ config: { checks: Object.fromEntries(names.map((name) => [name, "record"])) } });
  await expect(dryRun(at, naming(surface.checks))).resolves.toHaveProperty("forecast");
  await expect(dryRun(at, naming(["never_released"]))).rejects.toThrow(/never_released/);
});

test("a user's templates may use every placeholder of every prompt, though not just any placeholder", async () => {
  const at = copyOf("inputs");
  const prompts = at("prompts");
  const write = (name, placeholders) =>
    writeFileSync(
      join(prompts, `${name}.md`),
      `Answer in JSON.\n<!-- user -->\n${placeholders.map((placeholder) => `{{${placeholder}}}\n`).join("")}`,
    );
  mkdirSync(prompts);
  for (const [name, placeholders] of Object.entries(surface.prompts)) write(name, placeholders);
  await expect(dryRun(at, { prompts })).resolves.toHaveProperty("forecast");
  write("tutor", ["never_released"]);
  await expect(dryRun(at, { prompts })).rejects.toThrow(/never_released/);
});

test("every prompt and schema is still shipped", () => {
  const prompts = Object.keys(surface.prompts).map((name) => join("prompts", `${name}.md`));
  const schemas = surface.schemas.map((name) => join("schemas", name));
  expect([...prompts, ...schemas].filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test("the package keeps its command and entry points", () => {
  expect(jsonOf(join(ROOT, "package.json"))).toMatchObject(surface.package);
});

test("the library keeps every function and error", () => {
  const functions = surface.exports.values.map((name) => [name, expect.any(Function)]);
  expect({ ...library }).toMatchObject(Object.fromEntries(functions));
});

test("a TypeScript project can import every name, types included", () => {
  const at = copyOf();
  const { values, types } = surface.exports;
  mkdirSync(at("node_modules"));
  symlinkSync(ROOT, at("node_modules", "tutorforge"), "junction");
  writeFileSync(at("main.mts"), `export type { ${[...values, ...types].join(", ")} } from "tutorforge";\n`);
  const compilerOptions = { module: "NodeNext", noEmit: true, skipLibCheck: true, types: [] };
  writeFileSync(at("tsconfig.json"), JSON.stringify({ compilerOptions, files: ["main.mts"] }));
  const { status, stdout } = node("node_modules/typescript/bin/tsc", "--project", at("tsconfig.json"));
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});

test("the viewer answers on every route", async () => {
  const at = copyOf("run", "evaluation");
  const { url, close } = await library.view({ dir: at("run"), evaluation: at("evaluation"), port: 0 });
  onTestFinished(close);
  const get = async (path) => (await fetch(new URL(path, url))).json();
  const label = rowsOf(frozen("evaluation", "labels.jsonl")).at(-1);
  const bodies = {
    "/api/labels": label,
    "/api/mix": { variants: { quick: { correct: 1 } }, max_rounds: 14, regenerations: 3, steps: 3, calibrate: false },
  };
  async function queryFor(path) {
    if (path === "/api/labels/turn") return `?id=${label.id}`;
    if (!path.endsWith("/row")) return "";
    const list = `${path.slice(0, -"/row".length)}?limit=1`;
    await expect.poll(() => get(list)).toMatchObject({ isWhole: true });
    return `?id=${encodeURIComponent((await get(list)).rows[0].id)}`;
  }
  for (const route of surface.routes) {
    const [method, path] = route.split(" ");
    const sent = method === "POST" && {
      headers: { "content-type": "application/json" },
      body: JSON.stringify(bodies[path]),
    };
    const response = await fetch(new URL(path + (await queryFor(path)), url), { method, ...sent });
    expect(response.status, `${route}: ${await response.text()}`).toBe(200);
  }
});
