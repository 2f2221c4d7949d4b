import { createHash } from "node:crypto";
import { createReadStream, renameSync, writeFileSync } from "node:fs";
import type { z } from "zod";
import { readTextFile } from "../core/encoding.ts";
import { messageOf, UserError } from "../core/errors.ts";
import { linesOf } from "../core/json-rows.ts";

export function parseJson<T>(text: string, schema: z.ZodType<T>, place: string, remedy: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new UserError(`${place}: this is not JSON (${messageOf(error)}). ${remedy}`);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.slice(0, 3).map(({ path, message }) => [path.join("."), message]);
  throw new UserError(`${place}: ${faults.map((fault) => fault.filter(Boolean).join(": ")).join("; ")}. ${remedy}`);
}

export function readJson<T>(path: string, schema: z.ZodType<T>, remedy: string): T {
  return parseJson(readTextFile(path), schema, path, remedy);
}

/** A reader sees the old file or the new one, never half of it. */
export function writeJson(path: string, value: unknown): void {
  writeFileSync(`${path}.partial`, `${JSON.stringify(value, null, 2)}\n`);
  renameSync(`${path}.partial`, path);
}

/** A file's bytes. JSON comes as UTF-8 with Unix line ends and no blank lines, however it was saved or carried. */
export async function* contentOf(path: string): AsyncGenerator<string | Buffer> {
  if (!/\.jsonl?$/.test(path)) return yield* createReadStream(path);
  for await (const line of linesOf(path)) if (line.trim() !== "") yield `${line}\n`;
}

export async function sha256Of(content: AsyncIterable<string | Buffer>): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of content) hash.update(chunk);
  return hash.digest("hex");
}
