import type { Finding, RejectedDraft } from "../core/records.ts";
import type { FailedAttempt, Reply } from "../models/models.ts";
import type { AgentBinding, AgentRunner, AnyBinding, CallOptions } from "./agents.ts";
import { type Check, type CheckModes, modeOf } from "./checks.ts";

export interface Ruling {
  findings: string[];
  verdict: "accept" | "reject";
  /** Of a dialogue: the first turn at fault. */
  turn?: number | null;
}

/** A model's opinion of a draft. The config turns it on and off by its agent's name, like a check. */
export interface Verifier<Draft, Context, Answer extends Ruling = Ruling>
  extends AgentBinding<{ draft: Draft; context: Context }, Answer> {
  readonly isVerifier: true;
  /** Where its answer also holds what can be run: the draft with that added, and the checks that run it. */
  readonly evidence?: {
    addTo(draft: Draft, answer: Answer, context: Context): Promise<Draft>;
    readonly checks: readonly Check<Draft, Context>[];
  };
  /** For a caller that needs more of the ruling than its findings. */
  onRuling?(ruling: Ruling): void;
}

/** What decides whether a verifier has a say. A run answers from its config, and `verify` from the stored row. */
export interface VerifierSettings {
  readonly modes: CheckModes;
  readonly agents: Pick<AgentRunner, "hasModel">;
}

export function isAsked(verifier: AnyBinding | undefined, { agents, modes }: VerifierSettings): boolean {
  return verifier !== undefined && modeOf(modes, verifier.agent.name) !== "off" && agents.hasModel(verifier);
}

/** A verifier that only records settles nothing. */
export function canReject(verifier: AnyBinding, settings: VerifierSettings): boolean {
  return isAsked(verifier, settings) && modeOf(settings.modes, verifier.agent.name) === "on";
}

export const UNJUDGED = "unjudged";

/** Findings under these names say that an answer was of no use, and nothing of its content. */
export const FAILED_ATTEMPTS: readonly string[] = ["truncated", "refused", "overflow", "unparsed", UNJUDGED];

export function unusableDraft({ raw, failure, reason }: FailedAttempt): RejectedDraft {
  return { text: raw, findings: [{ check: failure, message: reason }] };
}

/** Asks for an opinion. If it can't be read, asks once more and says why. */
export async function askTwice<Input, Output>(
  agents: AgentRunner,
  binding: AgentBinding<Input, Output>,
  input: Input,
  callOf: (attempt: number) => CallOptions,
): Promise<Reply<Output>> {
  const first = await agents.ask(binding, input, callOf(1));
  return first.ok ? first : agents.ask(binding, input, { ...callOf(2), feedback: unusableDraft(first) });
}

const ACCEPTANCE: Ruling = { findings: [], verdict: "accept" };

/** A verifier that can't be read counts as a refusal: nothing passes unjudged. */
export async function askVerifier<Draft, Context, Answer extends Ruling>(
  agents: AgentRunner,
  verifier: Verifier<Draft, Context, Answer>,
  input: { draft: Draft; context: Context },
  { item, attempt }: CallOptions,
): Promise<{ findings: Finding[]; answer: Answer | null }> {
  const { name } = verifier.agent;
  const callOf = (number: number): CallOptions => ({ item, attempt: `${attempt}/${number}`, presumed: ACCEPTANCE });
  const reply = await askTwice(agents, verifier, input, callOf);
  if (!reply.ok) {
    const message = `The ${name}'s answer could not be read, so the draft could not be accepted.`;
    return { findings: [{ check: UNJUDGED, message }], answer: null };
  }
  const answer = reply.value;
  verifier.onRuling?.(answer);
  if (answer.verdict === "accept") return { findings: [], answer };
  const messages =
    answer.findings.length > 0 ? answer.findings : ["The verifier rejected the draft and gave no reason."];
  return { findings: messages.map((message) => ({ check: name, message })), answer };
}
