import { isNode, LineCounter, parseDocument } from "yaml";
import type { z } from "zod";
import { EncodingError, readTextFile } from "./encoding.ts";
import { messageOf, UserError } from "./errors.ts";

type Path = readonly PropertyKey[];

export interface SettingsSource {
  values: unknown;
  /** Where a key is, for an error. */
  place(path: Path): string;
}

export function readYaml(file: string): SettingsSource {
  let text: string;
  try {
    text = readTextFile(file);
  } catch (error) {
    if (error instanceof EncodingError) throw error;
    throw new UserError(`Cannot read the config ${file}: ${messageOf(error)}. Check the path given to --config.`);
  }
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  const [error] = document.errors;
  if (error) throw new UserError(`${at(error.pos[0])}: ${error.message}. Correct the YAML there.`);
  const place = (path: Path): string => {
    const node = document.getIn(path, true);
    if (isNode(node) && node.range) return at(node.range[0]);
    return path.length > 0 ? place(path.slice(0, -1)) : file;
  };
  try {
    return { values: document.toJS() ?? {}, place };
  } catch (cause) {
    throw new UserError(`${file}: ${messageOf(cause)}. Correct the YAML.`);
  }
}

function describeIssue(issue: z.core.$ZodIssue, source: SettingsSource, page: string, above: Path = []): string[] {
  const path = [...above, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map(
      (key) =>
        `${source.place([...path, key])}: "${[...path, key].join(".")}" is not a setting. ` +
        `Correct or remove it; ${page} lists them all.`,
    );
  }
  if (issue.code === "invalid_key") return issue.issues.flatMap((inner) => describeIssue(inner, source, page, path));
  if (issue.code === "invalid_union") {
    // The branch of the value's own type says more than "Invalid input".
    const branch = issue.errors.find((issues) =>
      issues.some((i) => i.path.length > 0 || i.code === "unrecognized_keys"),
    );
    if (branch) return branch.flatMap((inner) => describeIssue(inner, source, page, path));
  }
  return [`${source.place(path)}: ${path.join(".") || "the config"}: ${issue.message}.`];
}

export function parseSettings<Settings>(schema: z.ZodType<Settings>, source: SettingsSource, page: string): Settings {
  const parsed = schema.safeParse(source.values);
  if (parsed.success) return parsed.data;
  throw new UserError(parsed.error.issues.flatMap((issue) => describeIssue(issue, source, page)).join("\n"));
}

/** A YAML file's own values, once they pass the schema. `page` is the page of the docs that lists the keys. */
export function readSettings(file: string, schema: z.ZodType, page: string): unknown {
  const source = readYaml(file);
  parseSettings(schema, source, page);
  return source.values;
}
