import type { Case } from "../cases/case.ts";
import { UserError } from "../core/errors.ts";
import { contentHash } from "../core/hash.ts";
import type { Named, Rejection, Split } from "../core/records.ts";
import { readProgram } from "../python/program.ts";
import type { Store } from "../store/store.ts";
import { type Features, featuresOf, plainWords } from "./grouping/features.ts";
import { abridged, createIds, rejectionAt } from "./identities.ts";
import { openPrivacyFilter, type PrivacyOptions } from "./privacy/filter.ts";
import { type PrivacyFindings, removalNotes } from "./privacy/findings.ts";
import type { FoundCase, FoundProblem } from "./readers/found.ts";
import { GENERATED_SETS } from "./readers/problem-layouts.ts";
import type { Source } from "./readers/sources.ts";
import { watchStatements } from "./thin-statements.ts";

/** All that stays in memory of an input that was read. Its body is in the store. */
export interface Candidate {
  /** A program is a correct one, with no buggy code. */
  kind: "case" | "program" | "problem";
  id: string;
  place: string;
  address: string;
  /** Equal for duplicates. */
  key: string;
  /** The group and the split that its file gives it, and that file. */
  declared: string;
  split: Split | undefined;
  file: string;
  metadata: Named[] | undefined;
  /** Candidates with a tie in common belong together. */
  ties: string[];
  /** A name for its group, from the source's layout. May be empty. */
  label: string;
  /** For a case, the key of its features. For a problem, its normalized question. */
  task: string;
  /** Equal for candidates into which the same bugs would be injected. Empty if there is no correct program. */
  program: string;
}

export interface Inputs {
  candidates: Candidate[];
  features: Map<string, Features>;
  rejected: Rejection[];
  notes: string[];
  privacy: PrivacyFindings;
}

const INPUTS = "input";

export async function loadFound<Found extends FoundCase | FoundProblem>(
  store: Store,
  { address }: Pick<Candidate, "address">,
): Promise<Found> {
  return (await store.get(INPUTS, address)) as Found;
}

const spaced = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Cases are duplicates when the statement is the same, and the programs differ only in layout and comments. */
export function caseKey({ problem, setup, buggy_code, correct_code, tests, files = [] }: Case): string {
  const lines = readProgram(buggy_code || correct_code).lines.map(({ depth, key }) => [depth, key]);
  return contentHash([spaced(problem) || tests, setup, buggy_code === "", lines, ...files]);
}

type Traits = Pick<Candidate, "kind" | "place" | "key" | "declared" | "ties" | "label" | "task" | "program">;

type TaskTraits = Pick<Traits, "ties" | "label" | "task" | "program">;

/** `known` lets all of a task's submissions share one copy of what they have in common. */
function caseTraits({ draft, task }: FoundCase, features: Inputs["features"], known: Map<string, TaskTraits>): Traits {
  const correct = draft.reference || draft.correct_code;
  // Students hand in templates and other tasks' programs, so their code speaks only where nothing else does.
  const code = correct || (task === "" ? draft.buggy_code : "");
  const label = task === "" || task === draft.source ? task : `${draft.source}/${task}`;
  const key = contentHash([draft.problem, code, draft.tests, draft.setup, label, correct === ""]);
  if (!known.has(key)) {
    features.set(key, featuresOf(draft.problem, code, draft.tests));
    const ties = label === "" ? [] : [`one task in their source: ${label}`];
    const program = correct === "" ? "" : caseKey({ ...draft, buggy_code: "", correct_code: correct });
    known.set(key, { ties, label, task: key, program });
  }
  const kind = draft.buggy_code === "" ? "program" : "case";
  return { kind, place: draft.place, key: caseKey(draft), declared: draft.group, ...(known.get(key) as TaskTraits) };
}

function problemTraits({ problem, place }: FoundProblem): Traits {
  const { premises, premises_fol, question, question_fol, options, answer, unit } = problem;
  const asked = plainWords([question, ...options].join(" ")) || question;
  const formulas = premises_fol.map((formula) => formula.replace(/\s/g, "")).sort();
  // Unrelated problems use the same formula, such as "P(a)", so formulas count only as a whole set.
  const shared = premises.length > 0 ? premises.map(plainWords).filter(Boolean) : formulas.length > 0 ? [formulas] : [];
  return {
    kind: "problem",
    place,
    key: contentHash([
      ...[premises, premises_fol, options].map((list) => list.map(spaced)),
      spaced(question),
      question_fol,
      answer,
      unit,
    ]),
    declared: problem.group,
    ties: GENERATED_SETS.has(problem.source)
      ? [`the same premises: ${contentHash(shared.toSorted())}`]
      : [`the same question: ${contentHash(asked)}`, ...shared.map((premise) => `a premise: ${contentHash(premise)}`)],
    label: "",
    task: asked,
    program: "",
  };
}

/** The body is stored without its id and place, so that it isn't written again when rows move. */
async function saveFound(store: Store, found: FoundCase | FoundProblem): Promise<string> {
  const body =
    found.kind === "case"
      ? { ...found, draft: { ...found.draft, id: "", place: "" } }
      : { ...found, place: "", problem: { ...found.problem, id: "" } };
  const address = contentHash(body);
  if ((await store.get(INPUTS, address)) === null) await store.put(INPUTS, address, body);
  return address;
}

/** Reads every source into the store, without the people in it. Throws a UserError if nothing at all can be read. */
export async function readInputs(sources: readonly Source[], store: Store, options: PrivacyOptions): Promise<Inputs> {
  const filter = await openPrivacyFilter(sources, store, options);
  const inputs: Omit<Inputs, "privacy"> = { candidates: [], features: new Map(), rejected: [], notes: [] };
  const ids = createIds();
  const statements = watchStatements();
  const known = new Map<string, TaskTraits>();
  for (const source of sources) {
    for await (const found of filter.read(source, ids.claim)) {
      if (found.kind === "note") inputs.notes.push(found.note);
      else if (found.kind === "fault") inputs.rejected.push(rejectionAt(found, "input", found));
      else {
        const traits = found.kind === "case" ? caseTraits(found, inputs.features, known) : problemTraits(found);
        if (found.kind === "case") statements.see(found.draft, found.task);
        const address = await saveFound(store, found);
        const id = found.kind === "case" ? found.draft.id : ids.claim(found);
        inputs.candidates.push({
          id,
          address,
          split: found.split,
          file: source.path,
          metadata: found.metadata,
          ...traits,
        });
      }
    }
  }
  if (inputs.candidates.length === 0) {
    const reasons = abridged(
      [...inputs.rejected.map(({ reason }) => reason), ...inputs.notes],
      "rows or files are unreadable",
    );
    throw new UserError(["No case or problem could be read.", ...reasons].join("\n"));
  }
  const privacy = await filter.finish();
  return {
    ...inputs,
    privacy,
    notes: [...removalNotes(privacy), ...inputs.notes, ...statements.notes(), ...ids.notes()],
  };
}
