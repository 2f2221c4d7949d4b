import { isEqual } from "es-toolkit/predicate";
import type { Review } from "../reviews/log.ts";
import type { CorpusSnapshot, Digest, ItemDigest } from "./snapshot.ts";

/** Why an item differs between two corpora, as far as their files show. */

const INPUT_NOUNS = { dialogue: "case", answer: "problem" } as const;
/** Settings that shape the training records, or other items, and not what is written. */
const NO_CAUSE = new Set(["variants", "transitions", "weights", "working_reward"]);

type Pair<Value> = readonly [before: Value, after: Value];

function differingKeys(before: object, after: object): string[] {
  const [old, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...now.keys(), ...old.keys()])].filter((key) => !isEqual(old.get(key), now.get(key)));
}

function byReviewer({ reviewer, note }: Review): string {
  return `by ${reviewer || "a reviewer"}${note && `: ${note}`}`;
}

/** Why a corpus lacks an item, in the tense of that side: "is" for the later one, "was" for the earlier. */
export function whyAbsent(id: string, item: ItemDigest, corpus: CorpusSnapshot, is: "is" | "was"): string {
  const review = corpus.withheld.get(id);
  if (review) return `it ${is} ${review.decision === "drop" ? "dropped" : "marked for a redo"} ${byReviewer(review)}`;
  const noun = INPUT_NOUNS[item.kind];
  const { limit, dialogues, tutoring } = corpus.manifest.settings;
  const hasInput = corpus.inputs[item.kind].has(item.input);
  const rejection = corpus.rejected.get(hasInput ? id : item.input);
  if (rejection) return `${hasInput ? "it" : `its ${noun}`} ${is} rejected by ${rejection.check}: ${rejection.reason}`;
  const quota = item.kind === "dialogue" && dialogues ? [`--dialogues ${dialogues}`] : [];
  const caps = [...(limit === null ? [] : [`--limit ${limit}`]), ...quota].join(" and ");
  if (!hasInput) return `its ${noun} ${is} not among the inputs${caps && ` that ${caps} took`}`;
  if (item.variant !== null && !Object.hasOwn(tutoring.variants, item.variant)) {
    return `the variant ${item.variant} ${is} not in the settings`;
  }
  if (quota.length > 0) return `it ${is} not among those that ${quota} took`;
  return `it ${is} not made, as the run ${is} unfinished`;
}

export function editedFields([before, after]: Pair<CorpusSnapshot>, { kind, input }: ItemDigest): string[] {
  const fieldsIn = ({ inputs }: CorpusSnapshot): Digest => inputs[kind].get(input)?.fields ?? {};
  return differingKeys(fieldsIn(before), fieldsIn(after));
}

/** The parts that differ. Once two dialogues part, their later turns say nothing more, so only the first is named. */
export function differingParts([before, after]: Pair<ItemDigest>): string[] {
  const parts = differingKeys(before.content, after.content);
  const firstTurn = parts.find((part) => part.startsWith("turn "));
  return [...parts.filter((part) => !part.startsWith("turn ")), ...(firstTurn ? [`from ${firstTurn}`] : [])];
}

function changedMeans([{ means: before }, { means: after }]: Pair<ItemDigest>): string[] {
  // An agent that only one of them needed, such as a verifier of code, is an effect and not a cause.
  const shared = differingKeys(before, after).filter((name) => name in before && name in after);
  const isReadable = (name: string): boolean => /^the (seed|model)/.test(name);
  return shared.map((name) => `${name} changed${isReadable(name) ? ` from ${before[name]} to ${after[name]}` : ""}`);
}

function changedSettings(
  [{ manifest: before }, { manifest: after }]: Pair<CorpusSnapshot>,
  item: ItemDigest,
): string[] {
  const section = item.kind === "dialogue" ? "tutoring" : "reasoning";
  const learnerIn = ({ settings: { tutoring } }: typeof before): unknown =>
    item.variant === null ? null : [tutoring.variants[item.variant], tutoring.transitions[item.variant]];
  const inBoth = (old: object, now: object): string[] =>
    differingKeys(old, now).filter((key) => key in old && key in now);
  const sampled = inBoth(before.models, after.models).filter(
    (role) => before.models[role]?.label === after.models[role]?.label,
  );
  return [
    ...(isEqual(learnerIn(before), learnerIn(after)) ? [] : [`the learner mix of ${item.variant} changed`]),
    ...differingKeys(before.settings[section], after.settings[section])
      .filter((key) => !NO_CAUSE.has(key))
      .map((key) => `the setting ${section}.${key} changed`),
    ...sampled.map((role) => `the sampling settings of ${role} changed`),
    ...inBoth(before.checks, after.checks).map(
      (name) => `the check ${name} changed from ${before.checks[name]} to ${after.checks[name]}`,
    ),
    ...differingKeys(pluginVersions(before), pluginVersions(after)).map((name) => `the plug-in check ${name} changed`),
  ];
}

function pluginVersions({ check_list }: CorpusSnapshot["manifest"]): Record<string, number> {
  return Object.fromEntries(check_list.filter(({ plugin }) => plugin).map(({ name, version }) => [name, version]));
}

export function whyChanged(id: string, corpora: Pair<CorpusSnapshot>, items: Pair<ItemDigest>): string[] {
  const [old, item] = items;
  const redo = corpora[1].redos.get(id)?.findLast(({ content }) => content === old.reviewed);
  const fields = editedFields(corpora, item);
  const causes = [
    ...(redo ? [`it was marked for a redo ${byReviewer(redo)}`] : []),
    ...(fields.length > 0 ? [`its ${INPUT_NOUNS[item.kind]} changed (${fields.join(", ")})`] : []),
    ...changedMeans(items),
    ...changedSettings(corpora, item),
  ];
  return causes.length > 0 ? causes : ["it was written again, from the same input, models, prompts and settings"];
}

export function whyMoved(corpora: Pair<CorpusSnapshot>, [before, after]: Pair<ItemDigest>): string {
  const [old, now] = corpora.map(({ inputs }) => inputs[after.kind].get(after.input)?.group);
  const move = `from ${before.split} to ${after.split}`;
  return old === now
    ? `its group "${now}" went ${move}`
    : `it went ${move}, when its ${INPUT_NOUNS[after.kind]} left the group "${old}" for "${now}"`;
}
