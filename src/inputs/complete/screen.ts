import { readFileSync } from "node:fs";
import { once } from "es-toolkit/function";
import type { TestSuite } from "../../cases/execution.ts";
import { workspaceOf } from "../../cases/execution.ts";
import { packagePath } from "../../core/package.ts";
import { withTicks } from "../../python/repair/ticks.ts";
import { callOf } from "../../python/test-calls.ts";
import { FRAMEWORKS } from "../../sandbox/frameworks.ts";
import type { Sandbox, Test } from "../../sandbox/sandbox.ts";
import { failureFinder } from "./first-failure.ts";
import { probesNear } from "./probes.ts";

/** A variant of a program that did well. */
export interface Screened {
  code: string;
  /** 100 when it passes, and less the further it is from that. */
  score: number;
  /** Whether it also agrees with the correct programs on inputs near the tests'. */
  holds: boolean;
  /** Whether it is wrong on such an input where the parent was right. */
  breaks: boolean;
}

/** Give variants in order of preference: of those that do equally well, the first few come back. */
export interface Screen {
  passing(variants: readonly string[], parent?: string): Promise<Screened[]>;
  /** Those that pass, and the best of those that behave in a new way and do no worse than `parent`. */
  promising(variants: readonly string[], parent: string): Promise<Screened[]>;
}

const BATCH_CHARACTERS = 600_000;
const BATCH_STEPS = 2_000_000;
const MAX_TESTS = 24;
const MAX_SOLUTIONS = 10;
/** A batch that is lost may have taken the sandbox's whole time limit. */
const MAX_LOST_BATCHES = 2;
/** Runs of a whole variant, for all of one search. */
const MAX_TRIALS = 400;

const BEFORE_DEFINITION = /^(?<!^@.*\n)(?=def |class )/m;

const source = once(() => readFileSync(packagePath("sandbox", "screen.py"), "utf8"));

/** A value earns partial credit, and a failed assert can't. */
function asCall(test: Test): Test {
  const called = callOf(test);
  return called ? { kind: "call", input: called.call, expected: called.expected } : test;
}

/** The screen runs plain Python only. */
const fitsScreen = (test: Test): boolean => !FRAMEWORKS.includes(asCall(test).kind) && !/\bpytest\b/.test(test.input);

/**
 * A run in the sandbox costs as much as trying dozens of variants inside one, so a search sifts them there first.
 * `solutions` are correct programs, the surest first, then those most like the student's.
 * Where the tests can't be run this way, nothing comes back.
 */
export function createScreen(suite: TestSuite, solutions: readonly string[], sandbox: Sandbox): Screen {
  const { tests } = suite;
  // The sandbox's program is the screen, so the screen itself gives each variant its file name.
  const { setup, filename, main, ...shared } = workspaceOf(suite);
  const shortest = tests
    .filter(fitsScreen)
    .toSorted((a, b) => a.input.length - b.input.length)
    .slice(0, MAX_TESTS);
  const task = {
    setup,
    ...(filename && { filename }),
    ...(main && { main }),
    tests: shortest.map(asCall),
    probes: probesNear(shortest),
  };
  // The programs most like the student's are the likeliest to share a mistake that the tests miss.
  const jury = [...solutions.slice(0, 1), ...solutions.slice(1).slice(1 - MAX_SOLUTIONS)];
  let lost = 0;

  async function runBatch(variants: readonly string[], parent: string, passingOnly: boolean): Promise<Screened[]> {
    const pieces = new Map<string, number>();
    const inPieces = (code: string): number[] =>
      code.split(BEFORE_DEFINITION).map((piece) => {
        if (!pieces.has(piece)) pieces.set(piece, pieces.size);
        return pieces.get(piece) as number;
      });
    const programs = {
      solutions: jury.map(inPieces),
      parent: inPieces(parent),
      variants: variants.map(inPieces),
    };
    const job = { ...task, ...programs, pieces: [...pieces.keys()].map(withTicks), passing_only: passingOnly };
    const input = JSON.stringify(job);
    const test = { kind: "stdio" as const, input, expected: "" };
    const [result] = await sandbox.run({
      code: source(),
      setup: "",
      ...shared,
      tests: [test],
      stepLimits: [BATCH_STEPS],
    });
    const report = result?.actual ?? "";
    if (!report.startsWith("screened") || report.includes("unusable")) lost++;
    return [...report.matchAll(/ (\d+):(-?\d+):([01]):([01])/g)].flatMap(([, index, score, holds, breaks]) => {
      const code = variants[Number(index)];
      return code === undefined ? [] : [{ code, score: Number(score), holds: holds === "1", breaks: breaks === "1" }];
    });
  }

  async function sift(variants: readonly string[], parent: string, passingOnly: boolean): Promise<Screened[]> {
    const size = Math.ceil(BATCH_CHARACTERS / Math.max(variants[0]?.length ?? 0, 600));
    const found: Screened[] = [];
    for (let from = 0; from < variants.length && shortest.length > 0 && lost < MAX_LOST_BATCHES; from += size) {
      found.push(...(await runBatch(variants.slice(from, from + size), parent, passingOnly)));
      if (found.some(({ holds }) => holds)) break;
    }
    return found;
  }

  const findFailure = failureFinder(suite, sandbox);
  let trials = MAX_TRIALS;

  /** Where the screen can't see every test, the likeliest variants are tried for real, up to the first that passes. */
  async function siftAndTry(variants: readonly string[], parent: string, passingOnly: boolean): Promise<Screened[]> {
    const found = await sift(variants, parent, passingOnly);
    const failing = found.filter(({ score }) => score < 100);
    const hopeful = found.filter(({ score }) => score === 100).map(({ code }) => code);
    const tried = [...new Set([...hopeful, ...variants])].slice(0, Math.ceil(trials / 2));
    for (const code of tried) {
      trials--;
      if (!(await findFailure(code))) return [{ code, score: 100, holds: true, breaks: false }, ...failing];
    }
    return failing;
  }

  const pick = tests.every(fitsScreen) ? sift : siftAndTry;
  return {
    passing: (variants, parent = "") => pick(variants, parent, true),
    promising: (variants, parent) => pick(variants, parent, false),
  };
}
