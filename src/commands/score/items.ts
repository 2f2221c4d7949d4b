import { existsSync } from "node:fs";
import { join } from "node:path";
import { once } from "es-toolkit/function";
import type { Config } from "../../config/config.ts";
import { UserError } from "../../core/errors.ts";
import { MANIFEST_FILE } from "../../corpus/files.ts";
import { readManifest, readRecords } from "../../corpus/reader.ts";
import type { Session } from "../../engine/session.ts";
import { readProblems } from "../../inputs/problems.ts";
import { consultExpert, groundsOf } from "../../reasoning/experts.ts";
import type { Grounds } from "../../reasoning/grounds.ts";
import { usablePremiseFormulas } from "../../reasoning/logic/theory.ts";
import type { Formulas } from "../../reasoning/physics/formula-schema.ts";
import { readFormulas } from "../../reasoning/physics/formulas.ts";
import { goldOf, type Problem, withoutGold } from "../../reasoning/problem.ts";
import { type RewardSettings, reward } from "../../reasoning/reward.ts";
import { route } from "../../reasoning/router.ts";
import type { Gold } from "../../reasoning/scores.ts";
import { equivalent, goldFault } from "../../reasoning/solution.ts";
import { caseScorersInFiles, tutoringScorersInRun } from "./cases.ts";
import { refusing, type Scorer } from "./replies.ts";

function recordScorer(record: () => Promise<Grounds & Gold>, settings: RewardSettings, formulas: Formulas): Scorer {
  return async ({ reply }) => {
    const { total, findings } = await reward(await record(), reply, settings, formulas);
    return { reward: total, findings };
  };
}

/** What `generate` would put in rlvr/ with no model: the source's formulas, and the premises of their proof. */
async function recordOf(problem: Problem, formulas: Formulas): Promise<Grounds & Gold> {
  const { task } = route(problem);
  const [question, gold] = [withoutGold(problem), goldOf(problem)];
  const premises_fol = task === "logic" ? usablePremiseFormulas(question) : [];
  const grounds = groundsOf(question, task, { premises_fol, goals_fol: [] });
  const opinion = premises_fol.length > 0 ? await consultExpert(question, task, formulas) : null;
  if (opinion?.kind !== "answer") return { ...grounds, ...gold };
  const proof = opinion.solutions.find((solution) => equivalent(solution, gold, grounds));
  // Formulas that don't bear gold out would fault every right answer's last step.
  return proof
    ? { ...groundsOf(question, task, opinion.symbolic), ...gold, premises: proof.premises }
    : { ...grounds, ...gold };
}

function problemScorer(problem: Problem, settings: RewardSettings, formulas: Formulas): Scorer {
  if (problem.answer === "") return refusing("has no answer to score against. Add one.");
  const fault = goldFault(problem, route(problem).task);
  if (fault) return refusing(`has no usable gold. ${fault}`);
  return recordScorer(
    once(() => recordOf(problem, formulas)),
    settings,
    formulas,
  );
}

/** A run's items are scored as `train` scores them, with the reward and formulas of its manifest. */
async function* scorersInRun(folder: string, stated: RewardSettings | null): AsyncGenerator<[string, Scorer]> {
  const { settings, formulas } = readManifest(folder);
  const own = stated ?? settings.reasoning;
  for await (const { row } of readRecords(folder, "problems")) yield [row.id, problemScorer(row, own, formulas)];
  for await (const { row } of readRecords(folder, "rlvr")) {
    const { task, question, options, premises_fol, goals_fol, answer, unit, premises } = row;
    const record = { task, question, options, premises_fol, goals_fol, answer, unit, premises };
    const scorer = recordScorer(async () => record, own, formulas);
    yield* [row.id, row.source_id].map((id): [string, Scorer] => [id, scorer]);
  }
}

export const isRun = (input: string): boolean => existsSync(join(input, MANIFEST_FILE));

interface Scoring {
  config: Config;
  /** Whether the config's reward holds for a run's folder too. */
  isStated: boolean;
  /** The ids of the items that have a reply. */
  wanted: ReadonlySet<string>;
  session: Session;
}

async function* scorersInFiles(
  files: string[],
  { config, wanted, session }: Scoring,
): AsyncGenerator<[string, Scorer]> {
  const formulas = readFormulas(config.reasoning.formulas);
  const { problems, rejected } = await readProblems(files, config.import).catch((error: unknown) => {
    const hasNone = error instanceof UserError && error.message.startsWith("No logic or physics problem");
    if (hasNone) return { problems: [], rejected: [] };
    throw error;
  });
  for (const { id, reason } of rejected) yield [id, refusing(`can't be read. ${reason}`)];
  const others = new Set(wanted);
  for (const { id } of problems) others.delete(id);
  if (others.size > 0) yield* caseScorersInFiles(files, others, config, session);
  for (const problem of problems) yield [problem.id, problemScorer(problem, config.reasoning, formulas)];
}

/** The scorer of each item, by its id. */
export async function readScorers(inputs: readonly string[], scoring: Scoring): Promise<Map<string, Scorer>> {
  const { config, isStated, wanted, session } = scoring;
  const files = inputs.filter((input) => !isRun(input));
  const sources = [
    ...(files.length > 0 ? [scorersInFiles(files, scoring)] : []),
    ...inputs
      .filter(isRun)
      .flatMap((folder) => [
        tutoringScorersInRun(folder, wanted, session),
        scorersInRun(folder, isStated ? config.reasoning : null),
      ]),
  ];
  const scorers = new Map<string, Scorer>();
  for (const source of sources) for await (const [id, scorer] of source) scorers.set(id, scorer);
  return scorers;
}
