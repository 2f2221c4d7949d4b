// npm run -s stand-in -- --help
import { Command } from "commander";
import { answer, leakingAnswer } from "./answers.ts";
import { startStandIn } from "./server.ts";

const flags = new Command("stand-in")
  .description("serve scripted answers on loopback, in place of a model")
  .option("--port <n>", "0 takes any free port", Number, 0)
  .option("--latency <ms>", "the wait before each answer", Number, 0)
  .option("--faults <rate>", "the share of requests that fail", Number, 0)
  .option("--seed <n>", "the seed of the faults", Number, 0)
  .option("--leaks", "have some of the tutor's drafts give the fix away, so that a run has preference pairs")
  .parse()
  .opts();
const { url } = await startStandIn({
  port: flags.port,
  latencyMs: flags.latency,
  faults: { rate: flags.faults, seed: flags.seed },
  answer: flags.leaks ? leakingAnswer : answer,
});
console.log(url);
