import { ROLES } from "../../agents/agent.ts";
import { Stopped } from "../core/errors.ts";
import type { Log } from "../core/log.ts";
import type { WaveSchedule } from "../models/batches/waves.ts";
import { type ExtraRoles, type RoleModel, resolveRole } from "../models/roles.ts";
import type { Estimator } from "./estimate.ts";
import type { Runner } from "./runner.ts";
import type { RunSettings } from "./settings.ts";
import { createWaveCounter, describeWaves } from "./wave-count.ts";

/** A wave holds only the calls of the items in hand, and each of those stays in memory until its answer comes. */
const IN_HAND_FOR_BATCHES = 10_000;

/** How many items to work on at once. */
export function itemsInHand({ batch, concurrency }: Pick<RunSettings, "batch" | "concurrency">): number {
  return batch ? IN_HAND_FOR_BATCHES : concurrency;
}

export function modelsOf(settings: RunSettings, extraRoles: ExtraRoles = {}): RoleModel[] {
  return [...ROLES, ...Object.keys(extraRoles)].flatMap((role) => resolveRole(settings, role, extraRoles) ?? []);
}

/** Times the waves by the runner's tasks, and says how many are to come whenever a new kind of task appears. */
export function waveScheduleOf(parts: () => { runner: Runner; estimator: Estimator }, log: Log): WaveSchedule {
  const announced = new Set<string>();
  return {
    isWaiting: () => parts().runner.isWaiting(),
    async beforeWave() {
      const { runner, estimator } = parts();
      const stop = runner.stoppedBy();
      if (stop && !(stop instanceof Stopped && stop.why === "budget")) throw stop;
      const jobs = runner.jobsInHand();
      if (jobs.every(({ task }) => announced.has(task.kind))) return;
      await estimator.refresh(jobs);
      const counter = createWaveCounter();
      for (const job of jobs) {
        announced.add(job.task.kind);
        counter.add(job, estimator.remaining(job));
      }
      log.info({}, `${describeWaves(counter.count())} You can stop at any time: the same command picks them up.`);
    },
  };
}
