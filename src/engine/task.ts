import type { Provenance, RejectedDraft, Rejection } from "../core/records.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { AgentRunner, AnyBinding } from "./agents.ts";
import { type CheckInfo, type CheckModes, checksOn, modeOf, type RegisteredCheck } from "./checks.ts";
import { promptHash } from "./prompts.ts";

/** What a task works with, in this process or in a worker. */
export interface TaskContext {
  readonly agents: AgentRunner;
  /** The registry's. */
  readonly checks: readonly RegisteredCheck[];
  readonly modes: CheckModes;
  /** Starts the sandbox on first use. Its results are stored by content. */
  sandbox(): Promise<Sandbox>;
}

/** Model calls, by agent. */
export type CallCounts = Record<string, number>;

/** What a task comes to, and what is stored. `runTask` adds the calls that it took, stored ones included. */
export type Outcome<Value> = { calls?: CallCounts } & (
  | { status: "accepted"; value: Value }
  | { status: "rejected"; check: string; reason: string; drafts: RejectedDraft[] }
);

/** An outcome, or why there is none yet. Those two aren't stored, so the next run tries again. */
export type TaskStatus<Value> = Outcome<Value> | { status: "errored"; reason: string } | { status: "unfinished" };

/** What a task is likely to take, for dry runs and budgets. Earlier runs correct it. */
export interface Expectation {
  /** An agent that has no model is left out of the estimate, whatever is said here. */
  calls: CallCounts;
  /** The characters that a call adds to its template. */
  promptLength: number;
  /** Whether the calls are all made at once, and so share a wave of batches. */
  areTogether?: true;
}

/**
 * The unit that is stored, skipped when unchanged, and handed to workers. Its input and its value are JSON, and
 * its settings travel in the input. Each top-level key of the input is named when it makes a result stale.
 */
export interface Task<Input extends object, Value> {
  readonly kind: string;
  /** Raised when the task's code changes what it would produce. Stored outcomes then wait for `--upgrade`. */
  readonly version: number;
  /** Every agent that it may ask, verifiers included. Its checks are those on these agents. */
  readonly bindings: readonly AnyBinding[];
  /** Whether `--queue` hands it out. Inputs are admitted by the coordinator, which pins the run's Python. */
  readonly runsOnWorkers?: true;
  /** Whether it runs programs, so that the sandbox's limits and image can change its outcome. */
  readonly runsPrograms?: true;
  run(id: string, input: Input, context: TaskContext): Promise<Outcome<Value>>;
  /** Those keys of the input that the first release's defaults gave other values, or none. Such a change is the release's. */
  formerInput?(input: Input): Record<string, unknown>;
  /** Without it, each agent is expected to be asked once, about the whole input. */
  expect?(input: Input): Expectation;
}

export type AnyTask = Task<object, unknown>;
type HasBindings = Pick<AnyTask, "bindings">;

/** A task whose input may not be ready yet. */
export interface UpcomingTask {
  task: Pick<AnyTask, "kind" | "bindings">;
  id: string;
  expected: Expectation;
}

export function upcomingOf<Input extends object>(task: Task<Input, unknown>, id: string, input: Input): UpcomingTask {
  const expected = task.expect?.(input) ?? {
    calls: Object.fromEntries(task.bindings.map(({ agent }) => [agent.name, 1])),
    promptLength: JSON.stringify(input).length,
  };
  return { task, id, expected };
}

export function countCall(calls: CallCounts, { agent }: AnyBinding): void {
  calls[agent.name] = (calls[agent.name] ?? 0) + 1;
}

export async function runTask<Input extends object, Value>(
  task: Task<Input, Value>,
  id: string,
  input: Input,
  context: TaskContext,
): Promise<Outcome<Value>> {
  const calls: CallCounts = {};
  const agents: AgentRunner = {
    ...context.agents,
    ask(binding, ...rest) {
      if (agents.hasModel(binding)) countCall(calls, binding);
      return context.agents.ask(binding, ...rest);
    },
  };
  return { ...(await task.run(id, input, { ...context, agents })), calls };
}

export function checksOf<Info extends CheckInfo>({ bindings }: HasBindings, checks: readonly Info[]): Info[] {
  return checksOn(checks, ...bindings.map(({ agent }) => agent));
}

/** The agents that will be asked: a verifier drops out when it is off or has no model. */
export function playedBindings({ bindings }: HasBindings, { agents, modes }: TaskContext): AnyBinding[] {
  return bindings.filter(
    (binding) => modeOf(modes, binding.agent.name) !== "off" && (binding.offline || agents.hasModel(binding)),
  );
}

/** Says who wrote a record, and what it has passed. */
export function provenanceOf(task: HasBindings, context: TaskContext, drafts: number): Provenance {
  const { agents, checks, modes } = context;
  const played = playedBindings(task, context);
  const binding = (named: readonly { name: string }[]): string[] =>
    named.map(({ name }) => name).filter((name) => modeOf(modes, name) === "on");
  return {
    models: played.map((one) => ({ name: one.agent.name, value: agents.modelOf(one)?.label ?? "offline" })),
    prompts: played
      .filter(agents.hasModel)
      .map(({ agent }) => ({ name: agent.name, value: promptHash(agents.templates, agent.name) })),
    seed: agents.seed,
    drafts,
    checks: binding(checksOf(task, checks)),
    judges: binding(played.filter(({ isVerifier }) => isVerifier).map(({ agent }) => agent)),
  };
}

/** The outcome of a task that no draft was written for. */
export function rejectedFor(check: string, reason: string): Outcome<never> {
  return { status: "rejected", check, reason, drafts: [] };
}

/** The outcome of a loop that ran out of attempts. */
export function rejectedAfter(drafts: RejectedDraft[]): Outcome<never> {
  const findings = drafts.at(-1)?.findings ?? [];
  const reason = findings.map(({ message }) => message).join(" ");
  return { status: "rejected", check: findings[0]?.check ?? "", reason, drafts };
}

export function rejectionOf(id: string, stage: string, outcome: Outcome<unknown> & { status: "rejected" }): Rejection {
  return { id, stage, check: outcome.check, reason: outcome.reason, drafts: outcome.drafts };
}
