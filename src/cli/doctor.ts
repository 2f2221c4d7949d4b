import type { Command } from "commander";
import type { DoctorReport } from "../commands/doctor/doctor.ts";
import { act } from "./act.ts";
import { sandboxFlag, withEndpointFlags, withJsonFlag } from "./flags.ts";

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
  const command = program.command("doctor").description("say what works here, and how to get the rest");
  withEndpointFlags(command, "also make one small, paid call to this model")
    .option("--config <file>", "check this config, and call each model that it names")
    .addOption(sandboxFlag());
  withJsonFlag(command).action(async (flags) => {
    const { doctor } = await import("../commands/doctor/doctor.ts");
    await act(flags, { run: () => doctor(flags), describe, isDone: ({ ready }) => ready });
  });
}
