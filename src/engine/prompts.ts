import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { memoize, once } from "es-toolkit/function";
import { readTextFile } from "../core/encoding.ts";
import { UserError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import { packagePath } from "../core/package.ts";
import type { Message } from "../core/records.ts";
import type { Breakpoint } from "../models/models.ts";
import { breakpointsOf, type FilledPlaceholder } from "./breakpoints.ts";

/** Prompt name to Markdown. A manifest stores these, so that records can be rebuilt from it alone. */
export type Templates = Readonly<Record<string, string>>;

/** What a template needs to know of its agent. */
export interface Prompted<Input extends string = string> {
  readonly name: string;
  readonly inputs: readonly Input[];
}

const PLACEHOLDER = /\{\{\s*([\w.-]+)\s*\}\}/g;
const USER_MARK = /^<!--\s*user\s*-->[ \t]*$/m;

function readFolder(folder: string): Record<string, string> {
  const files = readdirSync(folder).filter((file) => file.endsWith(".md") && !/^(readme\.md|\.)/i.test(file));
  return Object.fromEntries(
    files.sort().map((file) => [basename(file, ".md"), readTextFile(join(folder, file)).trim()]),
  );
}

function checkOverride(path: string, text: string, prompted: Prompted | undefined, known: readonly Prompted[]): void {
  if (!prompted) {
    const names = known.map(({ name }) => `${name}.md`).join(", ");
    throw new UserError(`${path}: no prompt has this name. Rename it to one of ${names}, or move it out.`);
  }
  if (text === "") throw new UserError(`${path} is empty. Write the prompt, or delete the file to use the default.`);
  for (const match of text.matchAll(PLACEHOLDER)) {
    if (prompted.inputs.includes(match[1] as string)) continue;
    const line = text.slice(0, match.index).split("\n").length;
    const allowed = prompted.inputs.map((input) => `{{${input}}}`).join(", ");
    throw new UserError(`${path}:${line}: ${match[0]} is not a placeholder of this prompt. Use ${allowed}.`);
  }
}

const shippedTemplates = once((): Templates => readFolder(packagePath("prompts")));

export function isShipped(templates: Templates, name: string): boolean {
  return templates[name] === shippedTemplates()[name];
}

/** The shipped templates, each replaced by the file of the same name in `folder`, if there is one. */
export function loadTemplates(known: readonly Prompted[], folder?: string): Templates {
  const templates = { ...shippedTemplates() };
  if (folder === undefined) return templates;
  if (!existsSync(folder) || !statSync(folder).isDirectory()) {
    throw new UserError(`${folder} is not a folder. Give --prompts a folder of files such as tutor.md.`);
  }
  for (const [name, text] of Object.entries(readFolder(folder))) {
    const prompted = known.find((candidate) => candidate.name === name);
    checkOverride(join(folder, `${name}.md`), text, prompted, known);
    templates[name] = text;
  }
  return templates;
}

/** Where a set of templates keeps what the settings add to a prompt's instructions. It is plain text. */
export function addendumKey(name: string): string {
  return `${name} addendum`;
}

/** Adds a placeholder to the end of the first message of each template that may use it and doesn't. */
export function withPlaceholder(templates: Templates, known: readonly Prompted[], input: string): Templates {
  const completed = known
    .filter(({ inputs }) => inputs.includes(input))
    .map(({ name }) => {
      const text = templateOf(templates, name);
      if ([...text.matchAll(PLACEHOLDER)].some((match) => match[1] === input)) return [name, text];
      const end = USER_MARK.exec(text)?.index ?? text.length;
      return [name, `${text.slice(0, end).trimEnd()}{{${input}}}\n\n${text.slice(end)}`.trim()];
    });
  return { ...templates, ...Object.fromEntries(completed) };
}

function templateOf(templates: Templates, name: string): string {
  const template = templates[name];
  if (template === undefined) throw new UserError(`The prompt ${name}.md is missing.`);
  return template;
}

const templateHash = memoize((template: string): string => contentHash(template).slice(0, 12));

export function promptHash(templates: Templates, name: string): string {
  return templateHash(templateOf(templates, name));
}

/**
 * The text above a template's `<!-- user -->` line is the system message, and the rest the user's. It is split
 * before it is filled, and filled in one pass, so nothing in a value is ever read as part of the template.
 */
export function renderCacheable<Input extends string>(
  templates: Templates,
  prompted: Prompted<Input>,
  values: Readonly<Record<Input, string>>,
): { messages: Message[]; breakpoints: Breakpoint[] } {
  const placements: FilledPlaceholder[] = [];
  function fill(text: string, message: number): string {
    const placed: FilledPlaceholder[] = [];
    let growth = 0;
    const filled = text.replace(PLACEHOLDER, (whole, name: Input, at: number) => {
      if (!Object.hasOwn(values, name)) throw new UserError(`${prompted.name}.md: ${whole} has no value.`);
      const value = String(values[name]);
      placed.push({ name, message, start: at + growth, end: at + growth + value.length });
      growth += value.length - whole.length;
      return value;
    });
    const lead = filled.length - filled.trimStart().length;
    const moved = (offset: number): number => Math.max(0, offset - lead);
    placements.push(...placed.map((one) => ({ ...one, start: moved(one.start), end: moved(one.end) })));
    return filled.trim();
  }
  const [first = "", ...rest] = templateOf(templates, prompted.name).split(USER_MARK);
  const texts = (rest.length === 0 ? [first] : [first, rest.join("")]).map(fill);
  const addendum = templates[addendumKey(prompted.name)];
  if (addendum !== undefined) texts[0] += `\n\n${addendum}`;
  return {
    messages: texts.map((content, at) => ({ role: at < texts.length - 1 ? "system" : "user", content })),
    breakpoints: breakpointsOf(texts, placements),
  };
}

export function renderPrompt<Input extends string>(
  templates: Templates,
  prompted: Prompted<Input>,
  values: Readonly<Record<Input, string>>,
): Message[] {
  return renderCacheable(templates, prompted, values).messages;
}
