import { existsSync } from "node:fs";
import { join } from "node:path";
import { readTextFile } from "../../core/encoding.ts";
import { messageOf, UserError } from "../../core/errors.ts";
import { REPORT_FILE } from "../files.ts";

/** A run's or an evaluation's report, unchecked. Null when there is none. */
export function readReport(dir: string): Record<string, unknown> | null {
  const path = join(dir, REPORT_FILE);
  if (!existsSync(path)) return null;
  try {
    return JSON.parse(readTextFile(path));
  } catch (error) {
    throw new UserError(`${path} can't be read: ${messageOf(error)}. Run the command that wrote it again.`);
  }
}
