import { uniform } from "../../src/core/random.ts";
import { answerQuestion } from "../stand-in/questions.ts";
import { type NewJob, run, type Service, startRun } from "./runs.ts";

/** Thinking takes most of the cap, so that a call's bill comes near the most that it could be. */
const [THINKING_TOKENS, MAX_TOKENS] = [7500, 8000];
const MOST_RUNS = 15;

export interface SoakRun {
  budget: number;
  /** Over this run and all before it. */
  billed: number;
  end: "killed" | "budget" | "errors" | "complete";
}

/**
 * Runs one job to its end, through faults and `kills` kills. Each kill falls while the endpoint is writing an answer,
 * which it then bills. The budget starts too small, and is raised when it stops a run.
 */
export async function soak(newJob: NewJob, service: Service, seed: number, kills: number) {
  let onQuestion = () => {};
  const endpoint = await service.start({
    answer(question) {
      onQuestion();
      return answerQuestion(question);
    },
    thinkingTokens: THINKING_TOKENS,
    bytesPerToken: 3,
    latencyMs: 5,
    seed,
    faults: { rate: 0.15, everywhere: true },
    batches: { polls: 0, expired: 0.1, failed: 0.1 },
  });
  const job = newJob(service, endpoint, { max_tokens: MAX_TOKENS });
  const runs: SoakRun[] = [];
  let [budget, accepted] = [0.7 + 0.5 * uniform([seed, "budget"]), 0];

  function runUntil(questions: number) {
    const { kill, ended } = startRun(job, budget);
    onQuestion = () => void (--questions === 0 && kill());
    return ended;
  }

  try {
    while (runs.at(-1)?.end !== "complete" && runs.length < MOST_RUNS) {
      const killsLeft = kills - runs.filter(({ end }) => end === "killed").length;
      const report = await (killsLeft > 0 ? runUntil(Math.ceil(5 * uniform([seed, runs.length]))) : run(job, budget));
      await endpoint.idle();
      const outOfBudget = /budget/.test(report?.stopped ?? "");
      const end = !report ? "killed" : report.complete ? "complete" : outOfBudget ? "budget" : "errors";
      runs.push({ budget, billed: endpoint.bill.dollars, end });
      accepted = report?.accepted ?? 0;
      if (outOfBudget) budget *= 3;
    }
  } finally {
    await endpoint.close();
  }
  return { runs, accepted, faults: endpoint.requests.filter(({ fault }) => fault).length };
}
