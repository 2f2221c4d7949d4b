import type { Socket } from "node:net";
import { PassThrough } from "node:stream";
import type Docker from "dockerode";
import { messageOf, SandboxError } from "../core/errors.ts";
import type { Log } from "../core/log.ts";
import type { SandboxSettings } from "./settings.ts";
import { connectWorker, runnerSources, type Worker } from "./worker.ts";

/** The official image of the Python that Pyodide has. */
const DEFAULT_IMAGE = "python:3.14-slim";
const LABEL = "tutorforge.sandbox";
/** How long `auto` looks for an engine. One that was asked for, or has answered before, may be busy and gets longer. */
const PING_MS = 3000;
const BUSY_PING_MS = 15_000;
const REQUEST_MS = 60_000;
const PULL_MS = { auto: 20_000, docker: 600_000 };

// dockerode sends its attach options as a body, which some engines pass on as input ahead of our first line.
const BOOTSTRAP = `import json, sys
if sys.version_info < (3, 10): sys.exit("Python 3.10 or later is needed, and this is " + sys.version.split()[0])
line = sys.stdin.buffer.readline()
first = json.loads(line[line.index(b'{"boot"'):])
space = {}
exec(first["boot"], space)
space["load"](first["sources"]).serve(first["memory_mb"])`;

export function imageOf(settings: SandboxSettings): string {
  return settings.image ?? (process.env.TUTORFORGE_IMAGE || DEFAULT_IMAGE);
}

async function within<T>(ms: number, work: (abortSignal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => {
      reject(new Error(`no answer in ${ms / 1000} s`));
      controller.abort();
    }, ms);
  });
  try {
    return await Promise.race([work(controller.signal), late]);
  } finally {
    clearTimeout(timer);
  }
}

async function pull(docker: Docker, image: string, abortSignal: AbortSignal): Promise<void> {
  // With no tag, the engine would pull every tag.
  const tagged = /[:@][^/]*$/.test(image) ? image : `${image}:latest`;
  const progress = await docker.createImage({ fromImage: tagged, abortSignal });
  const events = await new Promise<{ error?: string }[]>((resolve, reject) =>
    docker.modem.followProgress(progress, (error, all) => (error ? reject(error) : resolve(all))),
  );
  const failed = events.find((event) => event.error);
  if (failed) throw new Error(failed.error);
}

function containerOptions(image: string, settings: SandboxSettings): Docker.ContainerCreateOptions {
  // A program meets its own limit first, as a MemoryError. The rest is for the supervisor and the scratch folder.
  const memory = (settings.memory_mb + 256) * 2 ** 20;
  return {
    Image: image,
    Entrypoint: ["python3", "-c", BOOTSTRAP],
    Cmd: [],
    Env: ["PYTHONHASHSEED=0", "PYTHONUTF8=1", "HOME=/tmp", "OPENBLAS_NUM_THREADS=1"],
    User: "65534:65534",
    WorkingDir: "/tmp",
    Hostname: "sandbox",
    Labels: { [LABEL]: String(process.pid) },
    Healthcheck: { Test: ["NONE"] },
    // However the host ends, the container's input closes, its Python exits and the engine removes it.
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
    HostConfig: {
      AutoRemove: true,
      Init: false,
      NetworkMode: "none",
      IpcMode: "none",
      ReadonlyRootfs: true,
      Tmpfs: { "/tmp": "rw,noexec,nosuid,size=16m,nr_inodes=4096,uid=65534,gid=65534" },
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      PidsLimit: 16,
      Memory: memory,
      MemorySwap: memory,
      LogConfig: { Type: "none", Config: {} },
    },
  };
}

async function startContainer(docker: Docker, image: string, settings: SandboxSettings): Promise<Worker> {
  const container = await within(REQUEST_MS, (abortSignal) =>
    docker.createContainer({ ...containerOptions(image, settings), abortSignal }),
  );
  let socket: Socket | undefined;

  async function stop(): Promise<void> {
    // Each of these fails when the container, or the engine, has gone already.
    const ignore = (): void => {};
    await within(REQUEST_MS, (abortSignal) => container.remove({ force: true, abortSignal })).catch(ignore);
    await within(PING_MS, (abortSignal) => container.wait({ condition: "removed", abortSignal })).catch(ignore);
    socket?.destroy();
  }

  try {
    const streams = { hijack: true, stream: true, stdin: true, stdout: true, stderr: true };
    const input = (await within(REQUEST_MS, () => container.attach(streams))) as Socket;
    socket = input;
    const [output, errors] = [new PassThrough(), new PassThrough()];
    docker.modem.demuxStream(input, output, errors);
    input.on("error", () => output.end()).on("end", () => output.end());
    input.on("close", () => output.end());
    await within(REQUEST_MS, (abortSignal) => container.start({ abortSignal }));
    // Over SSH the stream is no socket, and has neither method.
    const hold = (held: boolean): void => void (held ? input.ref?.() : input.unref?.());
    const greeting = { ...runnerSources("forks"), memory_mb: settings.memory_mb };
    return await connectWorker({ input, output, errors, hold, stop }, greeting);
  } catch (error) {
    await stop();
    throw error;
  }
}

/** A host that is killed between creating a container and starting it leaves one that never removes itself. */
async function sweep(docker: Docker): Promise<void> {
  const unstarted = await docker.listContainers({ all: true, filters: { label: [LABEL], status: ["created"] } });
  const abandoned = unstarted.filter(({ Created }) => Created * 1000 < Date.now() - 3 * REQUEST_MS);
  await Promise.all(abandoned.map(({ Id }) => docker.getContainer(Id).remove()));
}

const connectEngine = (): Promise<Docker> => import("dockerode").then(({ default: Client }) => new Client());

/** The hash of an image's content. Null where no engine answers, or it doesn't have the image. */
export async function localImageId(image: string): Promise<string | null> {
  const inspected = connectEngine().then((docker) => within(PING_MS, () => docker.getImage(image).inspect()));
  return inspected.then(({ Id }) => Id).catch(() => null);
}

/** Finds the engine and the image, and returns a way to start containers. Each failure is fatal, and has a remedy. */
export async function prepareDocker(
  settings: SandboxSettings,
  log: Log,
  mayPull: boolean,
): Promise<() => Promise<Worker>> {
  const image = imageOf(settings);
  const failing = (what: string, remedy: string) => (error: unknown) => {
    const why = messageOf(error).trim().replace(/\.$/, "");
    throw new SandboxError(`${what} (${why}). ${remedy}`, { fatal: true, cause: error });
  };
  const noEngine = failing("No Docker engine answers", "Start Docker, or set DOCKER_HOST.");
  const docker = await connectEngine().catch(noEngine);
  const ping = (ms: number): Promise<unknown> => within(ms, () => docker.ping()).catch(noEngine);
  await ping(settings.backend === "auto" ? PING_MS : BUSY_PING_MS);
  await within(REQUEST_MS, () => sweep(docker)).catch((error) => log.debug({}, messageOf(error)));

  const present = await within(REQUEST_MS, () => docker.getImage(image).inspect()).catch(() => undefined);
  if (!present && !mayPull) {
    const remedy = `Run "docker pull ${image}", or let generate pull it.`;
    throw new SandboxError(`Docker answers, but doesn't have the image ${image}. ${remedy}`, { fatal: true });
  }
  if (!present) {
    log.info({ image }, `Pulling the Docker image ${image}.`);
    const patience = settings.backend === "auto" ? PULL_MS.auto : PULL_MS.docker;
    await within(patience, (abortSignal) => pull(docker, image, abortSignal)).catch(
      failing(`The image ${image} could not be pulled`, `Run "docker pull ${image}", or set TUTORFORGE_IMAGE.`),
    );
  }
  return async () => {
    await ping(BUSY_PING_MS);
    return startContainer(docker, image, settings).catch(
      failing(`Docker could not run ${image}`, "It must be a Linux image with python3 3.10 or later on its PATH."),
    );
  };
}
