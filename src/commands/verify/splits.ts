import { contentHash } from "../../core/hash.ts";
import type { Split } from "../../core/records.ts";
import { groupBy } from "../../core/splits.ts";
import type { CaseRow, ProblemRow } from "../../corpus/files.ts";
import { plainWords } from "../../inputs/grouping/features.ts";
import { declaredApartIn } from "../../inputs/grouping/groups.ts";
import { caseKey } from "../../inputs/inputs.ts";
import { readProgram } from "../../python/program.ts";
import type { Findings } from "./findings.ts";

/** A case or a problem, as far as its split goes. */
export interface SplitMember {
  id: string;
  place: string;
  group: string;
  split: Split;
  /** Two inputs with one of these in common are the same task. */
  tasks: string[];
  /** Equal for inputs that no run puts in two splits, whatever their groups. */
  identity: string;
}

/** Cases are one task when any two of their statement, programs and tests agree, whatever the layout and comments. */
function tasksOfCase({ problem, buggy_code, correct_code, tests }: CaseRow): unknown[] {
  const linesOf = (code: string): unknown => readProgram(code).lines.map(({ depth, key }) => [depth, key]);
  const parts = [plainWords(problem), linesOf(buggy_code), linesOf(correct_code), tests].map((part) =>
    contentHash(part),
  );
  return parts.flatMap((part, index) => parts.slice(index + 1).map((other) => [part, other]));
}

function tasksOfProblem({ premises, premises_fol, question, options }: ProblemRow): unknown[] {
  const asked = plainWords([question, ...options].join(" ")) || question;
  return [[premises.length > 0 ? premises.map(plainWords) : premises_fol, asked]];
}

export function splitMemberOf(row: CaseRow | ProblemRow, place: string): SplitMember {
  const tasks = "buggy_code" in row ? tasksOfCase(row) : tasksOfProblem(row);
  const identity = "buggy_code" in row ? caseKey(row) : contentHash(tasks);
  return {
    identity,
    id: row.id,
    place,
    group: row.group,
    split: row.split,
    tasks: tasks.map((task) => contentHash(task)),
  };
}

/** Each member that isn't in the split of most of the others, with one that is. */
function strays(members: readonly SplitMember[]): [stray: SplitMember, usual: SplitMember][] {
  const [most = []] = [...groupBy(members, ({ split }) => split).values()].sort((a, b) => b.length - a.length);
  const usual = most[0] as SplitMember;
  return members.filter(({ split }) => split !== usual.split).map((stray) => [stray, usual]);
}

const where = ({ id, place, split }: SplitMember): string => `"${id}" (${place}) is in ${split}`;

/**
 * No group may cross splits, and no task may either under two groups' names. A user can declare one task's cases to be
 * in different groups, and where the run reported that, it is a remark.
 */
export function checkSplits(members: readonly SplitMember[], notes: readonly string[], allFindings: Findings): void {
  for (const [name, group] of groupBy(members, ({ group }) => group)) {
    allFindings.checked.groups++;
    for (const [{ id, place, split }, usual] of strays(group)) {
      allFindings
        .at(id, place)
        .disagree("group", `The group "${name}" crosses splits: this is in ${split}, and ${where(usual)}.`);
    }
  }
  const apart = declaredApartIn(notes);
  const named = new Set(members.filter(({ id }) => apart === "many" || apart.includes(id)).map(({ group }) => group));
  const isDeclared = (group: string): boolean => named.has(group);
  const holders = groupBy(
    members.flatMap((member) => member.tasks.map((task) => ({ task, member }))),
    ({ task }) => task,
  );
  const copies = new Map([...holders.values()].flatMap((same) => strays(same.map(({ member }) => member))));
  for (const [{ id, place, split, group, identity }, usual] of copies) {
    if (group === usual.group) continue;
    const wasDeclared = identity !== usual.identity && isDeclared(group) && isDeclared(usual.group);
    const message = `One task crosses splits under two groups' names: this is in ${split}, and ${where(usual)}.`;
    allFindings.at(id, place)[wasDeclared ? "remark" : "disagree"]("same_task", message);
  }
}
