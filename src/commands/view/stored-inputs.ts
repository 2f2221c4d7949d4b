import { type LoggedInputs, loggedInputs } from "../../corpus/run-log.ts";
import { storedOutcome } from "../../engine/outcome-cache.ts";
import { loadFound } from "../../inputs/inputs.ts";
import type { FoundCase, FoundProblem } from "../../inputs/readers/found.ts";
import type { Plan } from "../../tutoring/dialogue.ts";
import { type Accepted, planTask } from "../../tutoring/tasks.ts";
import { withStore } from "./latest-run.ts";
import type { Run } from "./run.ts";

export type StoredInputs = Pick<Run, "loadPlan" | "loadProblem" | "loadRejectedInput">;

/** What run.db holds of the things that items were made from. */
export function storedInputs(dir: string, inputs: LoggedInputs | null): StoredInputs {
  const addresses = new Map(inputs?.addresses);
  async function found(id: string): Promise<FoundCase | FoundProblem | null> {
    const address = addresses.get(id);
    return address ? withStore(dir, (store) => loadFound(store, { address })) : null;
  }
  return {
    async loadPlan(caseId) {
      const outcome = await withStore(dir, (store) => storedOutcome<Accepted<Plan>>(store, planTask.kind, caseId));
      return outcome?.status === "accepted" ? outcome.value.value : null;
    },
    async loadProblem(id) {
      const input = await found(id);
      return input?.kind === "problem" ? { ...input.problem, id } : null;
    },
    async loadRejectedInput(id) {
      const input = await found(id);
      return input?.kind === "case" ? input.draft : null;
    },
  };
}

export const openStoredInputs = async (dir: string): Promise<StoredInputs> =>
  storedInputs(dir, await withStore(dir, loggedInputs));
