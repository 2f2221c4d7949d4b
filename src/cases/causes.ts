import type { Runtime, TestResult } from "../sandbox/sandbox.ts";

/** Why a program fails, when the fault isn't in its logic. `check` keeps different causes apart in a summary. */
export interface Cause {
  check: string;
  remedy: string;
  /** True where an ordinary bug has the same effect. */
  mayBeBug?: boolean;
}

export interface Refusal {
  check: string;
  reason: string;
}

/** Packages that courses use, by the name that is imported. Any other missing name may be a slip, or a file. */
const PACKAGES = new Map(
  Object.entries({ sklearn: "scikit-learn", PIL: "pillow", yaml: "pyyaml", bs4: "beautifulsoup4" }).concat(
    "matplotlib more_itertools networkx numpy pandas polars pytest scipy seaborn sortedcontainers sympy tabulate"
      .split(" ")
      .map((name) => [name, name]),
  ),
);

/** Parts of the standard library that a sandbox may lack. */
const WITHHELD = /^_?(ctypes|curses|multiprocessing|readline|resource|sqlite3|ssl|tkinter|turtle)$/;
const REFUSED = /not available in the sandbox|can't start new thread/;
const TOO_WIDE = /^OverflowError: (Python int too large to convert to C|cannot fit 'int' into an index)/;

const OTHER_LANGUAGE =
  /^\s*(#include\s*[<"]|using (namespace|System)|package main\b|(public |static )+(class|void|int) |(function|fn|func) \w+\s*\(|(const|let|var) \w+ =|int \w+\(.*\)\s*\{)/m;

export const ONLY_PYTHON: Cause = { check: "is-python", remedy: "Only Python is supported." };

const missingModule = ({ message }: TestResult): string | undefined =>
  /^(?:ModuleNotFound|Import)Error: (?:No module named|The module) '(\w+)[\w.]*'/.exec(message)?.[1];

/** A Python program with one habit from another language has a bug, and is not this. */
export const failsAsOtherLanguage = (code: string, { verdict }: TestResult): boolean =>
  verdict === "syntax" && OTHER_LANGUAGE.test(code) && /[;}]\s*$/.test(code) && !/^\s*def /m.test(code);

/** What the sandbox lacks, and the student's own Python may well have had. Then the failure says nothing of a bug. */
export function sandboxCause(result: TestResult, { backend }: Runtime): Cause | undefined {
  const module = missingModule(result) ?? "";
  if (PACKAGES.has(module)) {
    return { check: "has-packages", remedy: `Install it with --packages ${PACKAGES.get(module)}, which needs Docker.` };
  }
  if (WITHHELD.test(module) || REFUSED.test(result.message)) {
    const remedy =
      "The sandbox has no threads, processes, network, windows or frames to give it, so it can't be judged.";
    return { check: "runs-in-sandbox", remedy };
  }
  return backend === "embedded" && TOO_WIDE.test(result.message) ? NARROW_SIZES : undefined;
}

export const NARROW_SIZES: Cause = {
  check: "needs-docker",
  remedy: "Sizes such as sys.maxsize have 32 bits in the embedded sandbox, and 64 elsewhere. Use --sandbox docker.",
};

/** Why a program that is meant to be correct fails a test. */
export function causeOf(code: string, result: TestResult, runtime: Runtime): Cause | undefined {
  if (failsAsOtherLanguage(code, result)) return ONLY_PYTHON;
  const module = missingModule(result);
  const file = /^FileNotFoundError: .*: '(.+)'$/.exec(result.message)?.[1];
  const name = /^NameError: name '(.+?)' is not defined/.exec(result.message)?.[1];
  const add = (path: string): string => `Put ${path} beside the solution, or in the row's "files"`;
  const lacking = sandboxCause(result, runtime);
  if (lacking) return lacking;
  if (module) {
    return { check: "has-modules", remedy: `${add(`${module}.py`)}; if it is a package, use --packages ${module}.` };
  }
  if (result.message.startsWith("The files can't be used")) {
    return { check: "has-files", remedy: "Rename, shorten or leave out the file." };
  }
  if (file) return { check: "has-files", remedy: `${add(file)}.` };
  const doubtful = (check: string, remedy: string): Cause => ({ check, remedy, mayBeBug: true });
  if (name) return doubtful("has-names", `Define or import ${name} in the solution, the test or "setup".`);
  if (result.verdict === "memory") return doubtful("within-memory", "Raise sandbox.memory_mb.");
  if (result.verdict === "timeout") return doubtful("within-time", "Give the test a smaller input.");
  return undefined;
}

const NAMING_CHECKS = /^(has-(packages|modules|files|names)|correct-code-passes)$/;

/** Rejections that share this have one cause. Where a check has several, such as two missing modules, the remedy tells. */
export function causeKey({ stage, check, reason }: Refusal & { stage: string }): string {
  return [stage, check, NAMING_CHECKS.test(check) ? reason.split(". ").at(-1) : ""].join(" ");
}
