import { copyFileSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type Docker from "dockerode";
import { contentHash } from "../core/hash.ts";
import type { Log } from "../core/log.ts";
import { plural } from "../core/text.ts";
import { isWheel, packageNames } from "./packages.ts";

interface BuildEvent {
  stream?: string;
  error?: string;
}

const TARGET = "/opt/packages";
const WHEELS = "/opt/wheels";

/** The image that holds `packages` on top of `base`. The same two give the same name, so it is built once. */
export function imageWith(base: string, packages: readonly string[]): string {
  return `tutorforge-packages:${contentHash([base, packageNames(packages)]).slice(0, 16)}`;
}

/** Only wheels are taken, so no package's own code runs while there is a network. Nothing here goes through a shell. */
function dockerfile(base: string, packages: readonly string[]): string {
  const entries = packages.map((entry) => (isWheel(entry) ? `${WHEELS}/${basename(entry)}` : entry));
  // An image that has no pip can be given pip's own wheel, which runs as it is.
  const pip = entries.find((entry) => entry.startsWith(`${WHEELS}/pip-`));
  const command = [
    ...["python3", ...(pip ? [`${pip}/pip`] : ["-m", "pip"]), "install", "--target", TARGET],
    ...["--only-binary=:all:", "--no-cache-dir", "--no-input", "--disable-pip-version-check"],
    ...(packages.every(isWheel) ? ["--no-index"] : []),
    ...entries.filter((entry) => entry !== pip),
  ];
  return [
    `FROM ${base}`,
    "USER 0:0",
    `COPY . ${WHEELS}/`,
    `RUN ${JSON.stringify(command)}`,
    `ENV PYTHONPATH=${TARGET}\${PYTHONPATH:+:$PYTHONPATH}`,
  ].join("\n");
}

/** What pip said was wrong, or else what the engine did. */
function complaintIn(events: BuildEvent[]): string | undefined {
  const failed = events.find(({ error }) => error)?.error;
  if (!failed) return undefined;
  const lines = stripVTControlCharacters(events.map(({ stream = "" }) => stream).join("")).split("\n");
  return lines.findLast((line) => /^ERROR: |No module named/.test(line)) ?? failed;
}

/** The one step that has a network, and it has none when every package is a local wheel. No case's code is present. */
export async function installPackages(
  docker: Docker,
  base: string,
  packages: readonly string[],
  { log, signal }: { log: Log; signal: AbortSignal | undefined },
): Promise<void> {
  const image = imageWith(base, packages);
  log.info({ image }, `Installing ${plural(packages.length, "package")} into the image ${image}. This is needed once.`);
  const context = mkdtempSync(join(tmpdir(), "tutorforge-image-"));
  try {
    for (const wheel of packages.filter(isWheel)) copyFileSync(wheel, join(context, basename(wheel)));
    writeFileSync(join(context, "Dockerfile"), dockerfile(base, packages));
    const progress = await docker.buildImage(
      { context, src: readdirSync(context) },
      {
        ...{ t: image, forcerm: true, nocache: true },
        ...(packages.every(isWheel) && { networkmode: "none" }),
        ...(signal && { abortSignal: signal }),
      },
    );
    const events = await new Promise<BuildEvent[]>((resolve, reject) =>
      docker.modem.followProgress(progress, (error, all) => (error ? reject(error) : resolve(all))),
    );
    const complaint = complaintIn(events);
    if (complaint) throw new Error(complaint);
  } finally {
    rmSync(context, { recursive: true, force: true });
  }
}
