import { mean } from "../../core/summaries.ts";
import { disagreement, refutes } from "../../reasoning/against-gold.ts";
import { goldOf, type Problem } from "../../reasoning/problem.ts";
import { TaskName } from "../../reasoning/router.ts";
import { NO_SCORES, type Scores, scoreSolution } from "../../reasoning/scores.ts";
import { equivalent } from "../../reasoning/solution.ts";
import type { Gathered } from "../../reasoning/solve-task.ts";
import type { VoteCandidate } from "../../reasoning/vote.ts";
import type { Decision } from "./decide.ts";

/** One problem's result, set against gold. */
export interface Marked {
  id: string;
  task: TaskName;
  isAnswered: boolean;
  scores: Scores;
  /** False for a logic problem whose gold names no premises. */
  hasP2: boolean;
  greedy: number;
  voting: number;
  /** Whether the expert's answer replaced a different one, or none. */
  intervened: boolean;
  /** The expert's case against gold, or null. */
  dispute: string | null;
}

/** Means between 0 and 1, in which an abstention counts as wrong. Null where there is nothing to average. */
export interface Summary {
  problems: number;
  answered: number;
  p1: number | null;
  p2: number | null;
  p3: number | null;
  p3_counted: number | null;
  /** P1 at each stage, and what the expert changed. Null without a model. */
  ablation: Ablation | null;
}

export interface Ablation {
  greedy: number | null;
  voting: number | null;
  solver: number | null;
  intervened: number;
  fixed: number;
  broke: number;
}

export interface Scoreboard extends Summary {
  /** The mean of the tasks' P1. */
  macro_p1: number | null;
  by_task: Record<TaskName, Summary>;
}

/** The only place in `solve` that reads gold. */
export function mark(problem: Problem, { route, opinion }: Gathered, { greedy, voted, final, row }: Decision): Marked {
  const gold = goldOf(problem);
  const kind = { task: route.task, options: problem.options };
  const score = (candidate: VoteCandidate | null): Scores =>
    candidate ? scoreSolution(candidate.solution, gold, kind, candidate) : NO_SCORES;
  const isUnchanged = voted !== null && final !== null && equivalent(voted.solution, final.solution, kind);
  const isDisputed = opinion.kind === "answer" && refutes(opinion, problem, route.task);
  return {
    id: problem.id,
    task: route.task,
    isAnswered: final !== null,
    scores: score(final),
    hasP2: route.task === "physics" || gold.premises.length > 0,
    greedy: score(greedy).p1,
    voting: score(voted).p1,
    intervened: row.decided_by === "expert" && !isUnchanged,
    dispute: isDisputed ? disagreement(opinion, problem) : null,
  };
}

function ablationOf(marks: readonly Marked[]): Ablation {
  const changed = marks.filter(({ intervened }) => intervened);
  return {
    greedy: mean(marks.map(({ greedy }) => greedy)),
    voting: mean(marks.map(({ voting }) => voting)),
    solver: mean(marks.map(({ scores }) => scores.p1)),
    intervened: changed.length,
    fixed: changed.filter(({ scores, voting }) => scores.p1 > voting).length,
    broke: changed.filter(({ scores, voting }) => scores.p1 < voting).length,
  };
}

function summaryOf(marks: readonly Marked[], hasModel: boolean): Summary {
  return {
    problems: marks.length,
    answered: marks.filter(({ isAnswered }) => isAnswered).length,
    p1: mean(marks.map(({ scores }) => scores.p1)),
    p2: mean(marks.filter(({ hasP2 }) => hasP2).map(({ scores }) => scores.p2)),
    p3: mean(marks.map(({ scores }) => scores.p3)),
    p3_counted: mean(marks.map(({ scores }) => scores.p3_counted)),
    ablation: hasModel ? ablationOf(marks) : null,
  };
}

export function scoreboardOf(marks: readonly Marked[], hasModel: boolean): Scoreboard {
  const of = (task: TaskName): Summary =>
    summaryOf(
      marks.filter((marked) => marked.task === task),
      hasModel,
    );
  const by_task = { logic: of("logic"), physics: of("physics") };
  const macro_p1 = mean(TaskName.options.flatMap((task) => by_task[task].p1 ?? []));
  return { ...summaryOf(marks, hasModel), macro_p1, by_task };
}
