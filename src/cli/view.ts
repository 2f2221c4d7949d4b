import type { Command } from "commander";
import type { ViewOptions } from "../commands/view/view.ts";
import { act } from "./act.ts";
import { wholeNumber, withJsonFlag } from "./flags.ts";

export function viewCommand(program: Command): void {
  const command = program
    .command("view")
    .description("serve a local page on a run, live or finished, or on an evaluation")
    .argument("<dir>", "the folder that generate or evaluate writes")
    .option("--port <n>", "the port on 127.0.0.1; 0 takes any free one (default: 7411)", wholeNumber(0))
    .option("--before <dir>", "an earlier corpus to compare the run with (default: its previous/)")
    .option("--evaluation <dir>", "an evaluation to show beside the run");
  withJsonFlag(command).action(async (dir: string, flags: Omit<ViewOptions, "dir"> & { json?: boolean }) => {
    const { view } = await import("../commands/view/view.ts");
    await act(flags, {
      async run() {
        const viewer = await view({ ...flags, dir });
        process.on("SIGINT", viewer.close).on("SIGTERM", viewer.close);
        return { url: viewer.url };
      },
      describe: ({ url }) => `${dir} is at ${url}\nPress Ctrl-C to stop.`,
    });
  });
}
