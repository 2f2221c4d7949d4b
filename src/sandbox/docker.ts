import type { Socket } from "node:net";
import { PassThrough } from "node:stream";
import type Docker from "dockerode";
import { messageOf, SandboxError } from "../core/errors.ts";
import type { Log } from "../core/log.ts";
import { engineAddress } from "./engine-address.ts";
import { imageWith, installPackages } from "./install.ts";
import { pullImage } from "./pull.ts";
import type { SandboxSettings } from "./settings.ts";
import { connectWorker, runnerSources, type Worker } from "./worker.ts";

/** The official image of the Python that Pyodide has. */
const DEFAULT_IMAGE = "python:3.14-slim";
const LABEL = "tutorforge.sandbox";
/** How long `auto` looks for an engine. One that was asked for, or has answered before, may be busy and gets longer. */
const PING_MS = 3000;
const BUSY_PING_MS = 15_000;
const REQUEST_MS = 60_000;
const PULL_SILENCE_MS = { auto: 30_000, docker: 300_000 };

// dockerode sends its attach options as a body, which some engines pass on as input ahead of our first line.
const BOOTSTRAP = `import json, sys
if sys.version_info < (3, 10): sys.exit("Python 3.10 or later is needed, and this is " + sys.version.split()[0])
line = sys.stdin.buffer.readline()
first = json.loads(line[line.index(b'{"boot"'):])
space = {}
exec(first["boot"], space)
space["load"](first["sources"]).serve(first["memory_mb"])`;

function baseImageOf(settings: SandboxSettings): string {
  return settings.image ?? (process.env.TUTORFORGE_IMAGE || DEFAULT_IMAGE);
}

/** The image that programs run in. */
export function imageOf(settings: SandboxSettings): string {
  return settings.packages?.length ? imageWith(baseImageOf(settings), settings.packages) : baseImageOf(settings);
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

const SCRATCH = "rw,noexec,nosuid,size=16m";

const DOCKER_TMPFS = { "/tmp": `${SCRATCH},nr_inodes=4096,uid=65534,gid=65534` };

/**
 * Podman refuses those options: `U` gives the folder to the container's user, and the memory cap bounds the number of
 * files. It also adds two writable folders to a read-only container, where one program could leave files for the next.
 */
const PODMAN_TMPFS = { "/tmp": `${SCRATCH},U`, "/run": "ro,notmpcopyup", "/var/tmp": "ro,notmpcopyup" };

async function tmpfsOf(docker: Docker): Promise<Record<string, string>> {
  const { Components = [] } = await within(REQUEST_MS, () => docker.version());
  return Components.some(({ Name }) => Name.startsWith("Podman")) ? PODMAN_TMPFS : DOCKER_TMPFS;
}

function containerOptions(
  image: string,
  settings: SandboxSettings,
  tmpfs: Record<string, string>,
): Docker.ContainerCreateOptions {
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
      Tmpfs: tmpfs,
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
  const options = containerOptions(image, settings, await tmpfsOf(docker));
  const container = await within(REQUEST_MS, (abortSignal) => docker.createContainer({ ...options, abortSignal }));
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

const connectEngine = (): Promise<Docker> =>
  import("dockerode").then(({ default: Client }) => new Client(engineAddress()));

/** The hash of an image's content. Null where no engine answers, or it doesn't have the image. */
export async function localImageId(image: string): Promise<string | null> {
  const inspected = connectEngine().then((docker) => within(PING_MS, () => docker.getImage(image).inspect()));
  return inspected.then(({ Id }) => Id).catch(() => null);
}

/** Finds the engine and the image, and returns a way to start containers. Each failure is fatal, and has a remedy. */
export async function prepareDocker(
  settings: SandboxSettings,
  { log, mayPull, signal }: { log: Log; mayPull: boolean; signal: AbortSignal | undefined },
): Promise<() => Promise<Worker>> {
  const [base, image] = [baseImageOf(settings), imageOf(settings)];
  const failing = (what: string, remedy: string) => (error: unknown) => {
    const why = messageOf(error).trim().replace(/\.$/, "");
    throw new SandboxError(`${what} (${why}). ${remedy}`, { fatal: true, cause: error });
  };
  const noEngine = failing("No Docker engine answers", "Start Docker or Podman's socket, or set DOCKER_HOST.");
  const docker = await connectEngine().catch(noEngine);
  const ping = (ms: number): Promise<unknown> => within(ms, () => docker.ping()).catch(noEngine);
  await ping(settings.backend === "auto" ? PING_MS : BUSY_PING_MS);
  await within(REQUEST_MS, () => sweep(docker)).catch((error) => log.debug({}, messageOf(error)));

  const has = async (name: string): Promise<boolean> =>
    Boolean(await within(REQUEST_MS, () => docker.getImage(name).inspect()).catch(() => undefined));
  const isReady = await has(image);
  if (!isReady && !mayPull) {
    const lack =
      image === base
        ? `the image ${image}. Run "docker pull ${image}", or let generate pull it.`
        : "an image with sandbox.packages yet. Let import or generate build it.";
    throw new SandboxError(`Docker answers, but doesn't have ${lack}`, { fatal: true });
  }
  if (!isReady && !(await has(base))) {
    const silenceMs = settings.backend === "auto" ? PULL_SILENCE_MS.auto : PULL_SILENCE_MS.docker;
    await pullImage(docker, base, { log, silenceMs, signal }).catch(
      failing(`The image ${base} could not be pulled`, `Run "docker pull ${base}", or set TUTORFORGE_IMAGE.`),
    );
  }
  if (!isReady && image !== base) {
    await installPackages(docker, base, settings.packages ?? [], { log, signal }).catch(
      failing("The packages could not be installed", `Each needs a wheel for ${base}, and that image needs pip.`),
    );
  }
  return async () => {
    await ping(BUSY_PING_MS);
    return startContainer(docker, image, settings).catch(
      failing(`Docker could not run ${image}`, "It must be a Linux image with python3 3.10 or later on its PATH."),
    );
  };
}
