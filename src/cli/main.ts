#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { VERSION } from "../core/package.ts";
import { reportFailure } from "./act.ts";
import { diffCommand } from "./diff.ts";
import { doctorCommand } from "./doctor.ts";
import { evaluateCommand } from "./evaluate.ts";
import { exportCommand } from "./export.ts";
import { generateCommand } from "./generate.ts";
import { importCommand } from "./import.ts";
import { mixCommand } from "./mix.ts";
import { reviewCommand } from "./review.ts";
import { scoreCommand } from "./score.ts";
import { solveCommand } from "./solve.ts";
import { trainCommand } from "./train.ts";
import { tutorCommand } from "./tutor.ts";
import { verifyCommand } from "./verify.ts";
import { viewCommand } from "./view.ts";
import { workerCommand } from "./worker.ts";

// Each command's file declares its flags and imports its job only when it runs, which keeps --help quick.
const program = new Command("tutorforge")
  .description("Makes training data whose every record carries evidence that can be re-checked without a model.")
  .version(VERSION)
  .showHelpAfterError("(add --help for the usage)")
  .exitOverride();

importCommand(program);
generateCommand(program);
verifyCommand(program);
diffCommand(program);
reviewCommand(program);
exportCommand(program);
mixCommand(program);
trainCommand(program);
tutorCommand(program);
evaluateCommand(program);
solveCommand(program);
scoreCommand(program);
viewCommand(program);
workerCommand(program);
doctorCommand(program);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) reportFailure(error);
  else if (error.exitCode !== 0) reportFailure(error, { printed: true });
}
