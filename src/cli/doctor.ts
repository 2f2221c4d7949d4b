import type { Command } from "commander";
import type { DoctorReport } from "../commands/doctor/doctor.ts";
import { act } from "./act.ts";
import { sandboxFlag, withJsonFlag } from "./flags.ts";

function describe({ version, node, ready, checks }: DoctorReport): string {
  return [
    `Tutorforge ${version} on Node ${node}`,
    "",
    ...checks.map(({ name, works, detail }) => `${works ? "yes" : "no "}  ${name}: ${detail}`),
    "",
    ready ? "generate can run." : "generate can't run with these settings yet.",
  ].join("\n");
}

export function doctorCommand(program: Command): void {
  const command = program
    .command("doctor")
    .description("say what works here, and how to get the rest")
    .option("--model <name>", "also check that the endpoint serves this model")
    .option("--base-url <url>", "the model's endpoint")
    .option("--config <file>", "check this config, and the models that it names")
    .addOption(sandboxFlag());
  withJsonFlag(command).action(async (flags) => {
    const { doctor } = await import("../commands/doctor/doctor.ts");
    await act(flags, { run: () => doctor(flags), describe, isDone: ({ ready }) => ready });
  });
}
