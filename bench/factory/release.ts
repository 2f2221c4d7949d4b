import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { packagePath } from "../../src/core/package.ts";
import type { EndpointOptions } from "../../test/endpoints/index.ts";
import { freshPath } from "./rig.ts";

export const FIRST_RELEASE = "4aad822";

/** A built command, and the stand-in that was written for its prompts. */
export interface Version {
  cli: string;
  answer: EndpointOptions["answer"];
}

function buildFromGit(): string {
  const [archive, folder] = [freshPath("release.tar"), freshPath("release")];
  mkdirSync(folder);
  execFileSync("git", ["archive", "--output", archive, FIRST_RELEASE], { cwd: packagePath() });
  execFileSync("tar", ["-xf", archive], { cwd: folder });
  execFileSync("npm", ["ci", "--ignore-scripts", "--include=dev"], { cwd: folder, stdio: ["ignore", 2, 2] });
  execFileSync("npm", ["run", "build"], { cwd: folder, stdio: ["ignore", 2, 2] });
  return folder;
}

export async function firstRelease(built?: string): Promise<Version> {
  const folder = built ? resolve(built) : buildFromGit();
  const { answer } = await import(pathToFileURL(join(folder, "test", "stand-in", "answers.ts")).href);
  return {
    cli: join(folder, "dist", "src", "cli", "main.js"),
    answer: ({ name, messages }) => answer({ agent: name, messages }),
  };
}
