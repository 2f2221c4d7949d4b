import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";
import { expect, test } from "vitest";
import { pagesWithDiagrams } from "../scripts/diagrams.ts";
import { packagePath } from "../src/core/package.ts";
import { groupBy } from "../src/core/splits.ts";
import { BINDINGS, PROMPTS, TASKS } from "../src/registry.ts";

const textOf = (...path) => readFileSync(packagePath(...path), "utf8");
const filesIn = (folder, ending) =>
  readdirSync(packagePath(folder), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(ending))
    .map((file) => file.replaceAll("\\", "/"));
const sources = filesIn("src", ".ts").map((file) => ({ file, text: textOf("src", file) }));
const importsOf = (text) => [...text.matchAll(/(?:from |import\()"([^"]+)"/g)].map(([, specifier]) => specifier);

/** The rows of the table under "Layers", top first. */
const layers = [
  ...textOf("docs", "architecture.md")
    .split("## Layers")[1]
    .split("\n## ")[0]
    .matchAll(/^\| (`.*?) \|/gm),
].map(([, cell]) => cell.replaceAll("`", "").split(", "));

function placeOf(file) {
  const [top, next] = file.split("/");
  const listed = top === "commands" ? "commands/*/" : next ? `${top}/` : top;
  return { folder: top === "commands" ? `${top}/${next}` : top, rank: layers.findIndex((row) => row.includes(listed)) };
}

test("every import points down the table of layers", () => {
  expect(sources.filter(({ file }) => placeOf(file).rank < 0).map(({ file }) => file)).toEqual([]);
  const upward = sources.flatMap(({ file, text }) =>
    importsOf(text)
      .filter((specifier) => specifier.startsWith("."))
      .map((specifier) => posix.join(posix.dirname(file), specifier))
      .filter((target) => !target.startsWith("../agents/"))
      .filter((target) => placeOf(target).folder !== placeOf(file).folder && placeOf(target).rank <= placeOf(file).rank)
      .map((target) => `${file} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

test("only models/ imports a provider's SDK", () => {
  const importers = sources.filter(({ text }) =>
    importsOf(text).some((name) => /^(openai|@anthropic-ai)\b/.test(name)),
  );
  expect(new Set(importers.map(({ file }) => placeOf(file).folder))).toEqual(new Set(["models"]));
});

test("no name is exported by two files", () => {
  const exported = sources.flatMap(({ file, text }) => {
    const names = text.matchAll(/^export (?:async )?(?:function\*?|const|class|interface|type) (\w+)/gm);
    return [...new Set([...names].map(([, name]) => name))].map((name) => ({ name, file }));
  });
  expect([...groupBy(exported, ({ name }) => name).values()].filter((same) => same.length > 1)).toEqual([]);
});

test("the registry has every task, every prompt and every writer's verifier", () => {
  const kinds = sources.flatMap(({ text }) =>
    [...text.matchAll(/kind: "([\w-]+)",\s+version:/g)].map(([, kind]) => kind),
  );
  expect(new Set(TASKS.map(({ kind }) => kind))).toEqual(new Set(kinds));
  expect(PROMPTS.map(({ name }) => `${name}.md`).sort()).toEqual(filesIn("prompts", ".md").sort());
  for (const { bindings } of TASKS) {
    for (const { verifier } of bindings) if (verifier) expect(bindings).toContain(verifier);
  }
  expect(BINDINGS.filter(({ agent, isVerifier }) => agent.name.endsWith("_verifier") !== Boolean(isVerifier))).toEqual(
    [],
  );
});

test("the docs' diagrams are those of the compiled graphs (npm run generated redraws them)", async () => {
  for (const [page, text] of Object.entries(await pagesWithDiagrams())) expect(textOf("docs", page)).toBe(text);
});

test("every link in the docs leads to a file, and to a heading where it names one", () => {
  const anchorsOf = (page) =>
    [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = ["README.md", ...filesIn("docs", ".md").map((file) => `docs/${file}`)].flatMap((page) =>
    [
      ...textOf(page)
        .replace(/```[\s\S]*?```|`[^`\n]*`/g, "")
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
    ]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(packagePath(target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});
