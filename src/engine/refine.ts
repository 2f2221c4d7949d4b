// The one loop: draft, check, verify, regenerate. A graph has a node for `writeDraft` and one for `verifyDraft`, and
// follows the status that they return.

import { uniqBy } from "es-toolkit/array";
import type { Finding, RejectedDraft } from "../core/records.ts";
import type { AgentBinding, CallOptions } from "./agents.ts";
import { type Check, checksOn, modeOf, runChecks } from "./checks.ts";
import { withNote } from "./redo.ts";
import type { TaskContext } from "./task.ts";
import { askVerifier, isAsked, unusableDraft, type Verifier } from "./verifier.ts";

/** How one kind of draft is verified and kept. */
export interface DraftKind<Draft, Context> {
  /** Asked only once every check has passed, and only if it has a model. */
  readonly verifier?: Verifier<Draft, Context>;
  /** How a rejected draft is kept and quoted, where that isn't all of its JSON. */
  textOf?(draft: Draft): string;
}

/** An agent whose answers are drafts. Its prompt and its checks are given the same context. */
export interface Writer<Draft, Context, Output = Draft>
  extends AgentBinding<Context, Output>,
    DraftKind<Draft, Context> {
  /** The built-in ones. The registry lists them, and adds those of plug-ins. */
  readonly checks: readonly Check<Draft, Context>[];
  /** Why the agent says that there can be no draft, or null. That ends the loop. */
  obstacleIn?(answer: Output, context: Context): Finding | null;
  /** Makes a draft of the agent's answer, where the two differ. */
  draftOf?(answer: Output, context: Context): Draft | Promise<Draft>;
  /** The arguments of a plug-in's check. They hold only what a row keeps, so that `verify` can give the same. */
  forPlugins?(draft: Draft, context: Context): [draft: object, context: object];
}

/** Where one loop runs. */
export interface Loop<Context> {
  item: string;
  /** Its place in the item, such as "2/5/tutor". The attempt's number is added to it. */
  place: string;
  /** The first attempt and the regenerations. */
  attempts: number;
  context: Context;
  /** A reviewer's, which every draft is told. */
  note?: Finding | undefined;
}

/** How far a loop has come. `status` says what happens next. */
export type Drafts<Draft> = {
  rejected: RejectedDraft[];
  /** What the checks that only record found in `draft`. */
  recorded: Finding[];
} & ({ status: "verify" | "accepted"; draft: Draft } | { status: "regenerate" | "failed"; draft: null });

export const NO_DRAFTS: Drafts<never> = { status: "regenerate", draft: null, rejected: [], recorded: [] };

export function rejectDraft(rejection: RejectedDraft, attempts: number, earlier: Drafts<unknown>): Drafts<never> {
  const rejected = [...earlier.rejected, rejection];
  return { status: rejected.length < attempts ? "regenerate" : "failed", draft: null, rejected, recorded: [] };
}

/** A draft that no check has refused. */
export function passDraft<Draft, Context>(
  { verifier }: DraftKind<Draft, Context>,
  draft: Draft,
  { rejected }: Drafts<unknown>,
  task: TaskContext,
): Drafts<Draft> {
  return { status: isAsked(verifier, task) ? "verify" : "accepted", draft, rejected, recorded: [] };
}

/** Why the last draft was rejected. A check that only records must not steer the next one. */
export function feedbackOn({ rejected }: Drafts<unknown>, { modes }: TaskContext): RejectedDraft | undefined {
  const last = rejected.at(-1);
  return last && { ...last, findings: last.findings.filter(({ check }) => modeOf(modes, check) !== "record") };
}

function callOf({ item, place }: Loop<unknown>, { rejected }: Drafts<unknown>): CallOptions {
  return { item, attempt: `${place}/${rejected.length + 1}` };
}

function rejectionFor<Draft>(kind: DraftKind<Draft, never>, draft: Draft, findings: Finding[]): RejectedDraft {
  return { text: kind.textOf?.(draft) ?? JSON.stringify(draft), findings };
}

/** Asks the writer for its next draft, and runs the checks on it. After a loop that has ended, it begins another. */
export async function writeDraft<Draft, Context, Output>(
  writer: Writer<Draft, Context, Output>,
  loop: Loop<Context>,
  earlier: Drafts<Draft>,
  task: TaskContext,
): Promise<Drafts<Draft>> {
  const { context, attempts } = loop;
  const drafts = earlier.status === "regenerate" ? earlier : NO_DRAFTS;
  const feedback = withNote(feedbackOn(drafts, task), loop.note);
  const reply = await task.agents.ask(writer, context, { ...callOf(loop, drafts), feedback });
  if (!reply.ok) return rejectDraft(unusableDraft(reply), attempts, drafts);
  const obstacle = writer.obstacleIn?.(reply.value, context);
  if (obstacle) return rejectDraft({ text: JSON.stringify(reply.value), findings: [obstacle] }, 0, drafts);
  const draft = (writer.draftOf ? await writer.draftOf(reply.value, context) : reply.value) as Draft;
  return checkDraft(writer, loop, draft, drafts, task);
}

/** Runs a writer's checks on a draft, whoever wrote it. */
export async function checkDraft<Draft, Context, Output>(
  writer: Writer<Draft, Context, Output>,
  { context, attempts }: Loop<Context>,
  draft: Draft,
  drafts: Drafts<Draft>,
  task: TaskContext,
): Promise<Drafts<Draft>> {
  const found = await runChecks(checksOn(task.checks, writer.agent), draft, context, task.modes);
  const recorded = found.filter(({ check }) => modeOf(task.modes, check) === "record");
  const binding = found.filter((finding) => !recorded.includes(finding));
  if (binding.length === 0) return { ...passDraft(writer, draft, drafts, task), recorded };
  return rejectDraft(rejectionFor(writer, draft, [...binding, ...recorded]), attempts, drafts);
}

/** Asks the verifier about the draft that has passed its checks. */
export async function verifyDraft<Draft, Context>(
  kind: DraftKind<Draft, Context>,
  loop: Loop<Context>,
  drafts: Drafts<Draft>,
  task: TaskContext,
): Promise<Drafts<Draft>> {
  const [verifier, draft] = [kind.verifier as Verifier<Draft, Context>, drafts.draft as Draft];
  const { context, attempts } = loop;
  const { findings, answer } = await askVerifier(task.agents, verifier, { draft, context }, callOf(loop, drafts));
  if (modeOf(task.modes, verifier.agent.name) === "record") {
    return { status: "accepted", draft, rejected: drafts.rejected, recorded: [...drafts.recorded, ...findings] };
  }
  // What the verifier wrote down is run whatever its verdict: a run can overrule an acceptance, or confirm a refusal.
  const checks = verifier.evidence?.checks.filter(({ name }) => modeOf(task.modes, name) !== "off") ?? [];
  const evidenced = answer && checks.length > 0 ? await verifier.evidence?.addTo(draft, answer, context) : undefined;
  const run = evidenced ? await runChecks(checks, evidenced, context, task.modes) : [];
  const isRecorded = ({ check }: Finding): boolean => modeOf(task.modes, check) === "record";
  const recorded = uniqBy(
    [...drafts.recorded, ...run.filter(isRecorded)],
    ({ check, message }) => `${check} ${message}`,
  );
  const binding = [...run.filter((finding) => !isRecorded(finding)), ...findings];
  if (binding.length === 0)
    return { status: "accepted", draft: evidenced ?? draft, rejected: drafts.rejected, recorded };
  return rejectDraft(rejectionFor(kind, draft, [...binding, ...recorded]), attempts, drafts);
}

/** The whole loop, for a writer that works alone and so needs no graph. */
export async function refine<Draft, Context, Output>(
  writer: Writer<Draft, Context, Output>,
  loop: Loop<Context>,
  task: TaskContext,
): Promise<Drafts<Draft>> {
  let drafts: Drafts<Draft> = NO_DRAFTS;
  while (drafts.status === "regenerate") {
    drafts = await writeDraft(writer, loop, drafts, task);
    if (drafts.status === "verify") drafts = await verifyDraft(writer, loop, drafts, task);
  }
  return drafts;
}
