import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { onTestFinished } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FIXTURES = fileURLToPath(new URL("fixtures/v1", import.meta.url));

/** A fixture's own path, for reading only. */
export const frozen = (...path) => join(FIXTURES, ...path);
export const textOf = (path) => readFileSync(path, "utf8");
export const jsonOf = (path) => JSON.parse(textOf(path));
export const rowsOf = (path) =>
  textOf(path)
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

const filesIn = (folder, ending) => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(ending));

/** The text of every .jsonl file in a folder, by its name. */
export const dataIn = (folder) =>
  Object.fromEntries(filesIn(folder, ".jsonl").map((name) => [name, textOf(join(folder, name))]));

/** Copies these fixtures for one test, with their databases unpacked. Returns what gives a path among the copies. */
export function copyOf(...names) {
  const folder = mkdtempSync(join(tmpdir(), "tutorforge-release-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const name of names) cpSync(frozen(name), join(folder, name), { recursive: true });
  for (const name of filesIn(folder, ".db.gz")) {
    const packed = join(folder, name);
    writeFileSync(packed.slice(0, -".gz".length), gunzipSync(readFileSync(packed)));
    rmSync(packed);
  }
  return (...path) => join(folder, ...path);
}

/** An endpoint for one test. It notes every request and answers 401, which stops a run at once. */
export async function refusingEndpoint() {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    response.writeHead(401, { "content-type": "application/json" });
    response.end(JSON.stringify({ error: { message: "What the release made must need no call." } }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { baseUrl: `http://127.0.0.1:${server.address().port}/v1`, requests };
}
