import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UserError } from "../../core/errors.ts";
import { decodeText } from "../../core/text.ts";
import { REPORT_FILE } from "../files.ts";

/** A run's or an evaluation's report, unchecked. Null when there is none. */
export function readReport(dir: string): Record<string, unknown> | null {
  const path = join(dir, REPORT_FILE);
  if (!existsSync(path)) return null;
  try {
    return JSON.parse(decodeText(readFileSync(path)));
  } catch (error) {
    throw new UserError(`${path} can't be read: ${messageOf(error)}. Run the command that wrote it again.`);
  }
}
