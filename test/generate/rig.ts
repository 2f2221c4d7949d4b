import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "@photostructure/sqlite";
import { afterAll } from "vitest";
import { contentHash } from "../../src/core/hash.ts";
import { packagePath } from "../../src/core/package.ts";
import { answer } from "../stand-in/answers.ts";
import { type StandInOptions, startStandIn } from "../stand-in/server.ts";

let root = "";
let made = 0;
const servers = [];

/** Each test file calls this first: it gets a folder of its own, and what it starts ends with it. */
export function useScratch() {
  const own = mkdtempSync(join(tmpdir(), "tutorforge-generate-"));
  root = own;
  afterAll(async () => {
    await Promise.all(servers.splice(0).map((server) => server.close()));
    rmSync(own, { recursive: true, force: true });
  });
}

export const freshPath = (name = "run") => join(root, `${++made}-${name}`);

export function fileOf(name: string, text: string) {
  const path = freshPath(name);
  writeFileSync(path, text);
  return path;
}

export function copyOf(folder: string, part = "") {
  const path = freshPath();
  cpSync(join(folder, part), join(path, part), { recursive: true });
  return path;
}

/** A folder with another's executions and nothing else, so that no sandbox has to start in it. */
export function seededFrom(folder: string) {
  const out = copyOf(folder, "run.db");
  const db = new DatabaseSync(join(out, "run.db"));
  db.exec(`DELETE FROM calls; DELETE FROM spend; DELETE FROM outcomes; UPDATE ledger SET spent = 0;
           DELETE FROM documents WHERE id != 'runtime'`);
  db.close();
  return out;
}

export const smallCase = (number: number) => ({
  id: `add-${number}`,
  group: `add-${number}`,
  problem: `Return the number plus ${number}.`,
  buggy_code: `def add(x):\n    return x - ${number}\n`,
  correct_code: `def add(x):\n    return x + ${number}\n`,
  tests: [{ call: "add(100)", expected: String(100 + number) }],
});

export const smallCases = (count: number) => Array.from({ length: count }, (_, index) => smallCase(index + 1));
export const casesFile = (cases: object[]) =>
  fileOf("cases.jsonl", cases.map((kase) => JSON.stringify(kase)).join("\n"));

/** A folder of templates in which this agent's has one more sentence. */
export function editedPrompt(agent: string) {
  const folder = freshPath("prompts");
  mkdirSync(folder);
  const shipped = readFileSync(packagePath("prompts", `${agent}.md`), "utf8");
  writeFileSync(join(folder, `${agent}.md`), shipped.replace(/\.\s/, ". Take care over every word. "));
  return folder;
}

/** Dialogues of about five rounds. */
export const TUTORING = { variants: { quick: { correct: 0.7, question: 0.3 } } };
export const PRICE = { input: 1, output: 4 };
export const billOf = ({ stats }) => (stats.prompt_tokens * PRICE.input + stats.completion_tokens * PRICE.output) / 1e6;

/** A stand-in, and the config that reaches it. */
export async function serve(options: Partial<StandInOptions> = {}) {
  const server = await startStandIn({ answer, record: true, ...options });
  servers.push(server);
  const model = { name: "first", base_url: server.url, price: PRICE };
  return { server, model, config: { model, tutoring: TUTORING, sandbox: { backend: "embedded" as const } } };
}

function hashes(folder: string, isWanted: (file: string) => boolean) {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter(
    (file) => isWanted(file) && statSync(join(folder, file)).isFile(),
  );
  return Object.fromEntries(files.map((file) => [file, contentHash(readFileSync(join(folder, file), "base64"))]));
}

export const allFiles = (folder: string) => hashes(folder, () => true);
export const dataFiles = (folder: string) =>
  hashes(folder, (file) => file.endsWith(".jsonl") && !/^(partial|previous|\.)/.test(file));

export function rowsIn(folder: string, file: string) {
  if (!existsSync(join(folder, file))) return [];
  const lines = readFileSync(join(folder, file), "utf8").split("\n").filter(Boolean);
  return lines.map((line) => JSON.parse(line));
}
