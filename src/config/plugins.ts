import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { messageOf, UserError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import type { AnyBinding } from "../engine/agents.ts";
import type { RegisteredCheck } from "../engine/checks.ts";
import { FAILED_ATTEMPTS } from "../engine/verifier.ts";
import { TEACHERS, type TeacherCheckArguments } from "../reasoning/teacher.ts";
import { BINDINGS, BUILT_IN_CHECKS } from "../registry.ts";
import type { TutoringCheckArguments } from "../tutoring/plugin-arguments.ts";

type CheckArguments = TutoringCheckArguments &
  Record<"teacher" | "logic_teacher" | "physics_teacher", TeacherCheckArguments>;

/** A check of the user's own. It gives one sentence for each fault, and none for a draft that passes. */
export type PluginCheck = {
  [Agent in keyof CheckArguments]: {
    name: string;
    /** Raise it whenever the check changes, so that the next run repeats it. */
    version: number;
    /** The agent whose drafts it reads. */
    on: Agent;
    run(...given: CheckArguments[Agent]): string[] | Promise<string[]>;
  };
}[keyof CheckArguments];

/** The default export of a module that the config's `plugins` names. */
export interface Plugin {
  checks: PluginCheck[];
}

const AGENTS_BY_NAME = new Map<string, readonly AnyBinding[]>([
  ...BINDINGS.filter(({ forPlugins }) => forPlugins).map((binding) => [binding.agent.name, [binding]] as const),
  ["teacher", Object.values(TEACHERS)],
]);

const Declared = z.strictObject(
  {
    checks: z.array(
      z.strictObject({
        name: z.string().regex(/^[a-z][\w-]*$/i, "give it a name of letters, digits, _ and -"),
        version: z.int("give it a whole number, from 1").min(1),
        on: z.enum([...AGENTS_BY_NAME.keys()], `name one of ${[...AGENTS_BY_NAME.keys()].join(", ")}`),
        run: z.custom<(...given: object[]) => unknown>((run) => typeof run === "function", "give it a function"),
      }),
    ),
  },
  { error: ({ code }) => (code === "invalid_type" ? "it must be { checks: [...] }" : undefined) },
);
type DeclaredCheck = z.infer<typeof Declared>["checks"][number];

const Findings = z.array(z.string().trim().min(1));
const SEE_DOCS = "docs/extending.md has an example.";

async function declaredIn(path: string): Promise<DeclaredCheck[]> {
  if (!existsSync(path)) throw new UserError(`The plug-in ${path} doesn't exist. Correct "plugins" in the config.`);
  let module: { default?: unknown };
  try {
    // Node keeps a module by its URL, and a program that runs twice must see the file as it is now.
    module = await import(`${pathToFileURL(resolve(path))}?${contentHash(readFileSync(path, "utf8"))}`);
  } catch (cause) {
    throw new UserError(`The plug-in ${path} can't be loaded: ${messageOf(cause)}. "node ${path}" shows the line.`, {
      cause,
    });
  }
  const { data, error } = Declared.safeParse(module.default);
  if (data) return data.checks;
  const faults = error.issues.map(
    (issue) => `${path}: ${z.core.toDotPath(issue.path) || "its default export"}: ${issue.message}.`,
  );
  throw new UserError([...faults, SEE_DOCS].join("\n"));
}

/** ":12", where a stack passes through a plug-in. Only their URLs end in a hash. */
function lineIn(error: unknown): string {
  return /\?[\da-f]{32}(:\d+)/.exec((error as Error | undefined)?.stack ?? "")?.[1] ?? "";
}

/** A check that breaks stops the run: what it would have said of the draft isn't known. */
function register(path: string, { name, version, run }: DeclaredCheck, binding: AnyBinding): RegisteredCheck {
  const broken = (fault: string, cause?: unknown): UserError =>
    new UserError(`${path}${lineIn(cause)}: the check "${name}" ${fault}. Mend it, and run the same command again.`, {
      cause,
    });
  return {
    ...{ name, version, on: binding.agent.name, plugin: true },
    async run(draft, context) {
      // A copy, so that nothing a plug-in does to its arguments can reach a record.
      const given = structuredClone(binding.forPlugins?.(draft as never, context as never) ?? []);
      let found: unknown;
      try {
        found = await run(...given);
      } catch (error) {
        throw broken(`threw "${messageOf(error)}"`, error);
      }
      const { data } = Findings.safeParse(found);
      if (data) return data;
      throw broken("must return a list of sentences, or [] for a draft that passes");
    },
  };
}

/** The built-in checks, and then those of these modules. Only a config of the user's ever names one. */
export async function checksWith(plugins: readonly string[]): Promise<readonly RegisteredCheck[]> {
  const checks = [...BUILT_IN_CHECKS];
  const reserved = [...FAILED_ATTEMPTS, "round_cap", ...BINDINGS.map(({ agent }) => agent.name)];
  for (const path of new Set(plugins)) {
    for (const declared of await declaredIn(path)) {
      if (reserved.includes(declared.name) || checks.some(({ name }) => name === declared.name)) {
        throw new UserError(`${path}: the name "${declared.name}" is taken. Give the check another.`);
      }
      checks.push(...(AGENTS_BY_NAME.get(declared.on) ?? []).map((binding) => register(path, declared, binding)));
    }
  }
  return checks;
}
