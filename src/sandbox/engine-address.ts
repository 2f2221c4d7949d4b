import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import type Docker from "dockerode";

/** What the search reads of the machine. */
export interface Machine {
  env: NodeJS.ProcessEnv;
  home: string;
  exists(path: string): boolean;
}

function readJson(path: string) {
  try {
    return JSON.parse(readFileSync(path, "utf8"));
  } catch {
    // The docker command, too, goes on without a configuration that it can't read.
    return undefined;
  }
}

function addressOf(host: string, env: Machine["env"]): Docker.DockerOptions {
  const socket = /^(?:unix|npipe):\/\/(.+)/.exec(host);
  if (socket) return { socketPath: socket[1] };
  const { protocol, hostname, port, username } = new URL(host);
  if (protocol !== "ssh:") return { protocol: "http", host: hostname, port: port || 2375 };
  return { protocol: "ssh", host: hostname, port: port || 22, username, sshOptions: { agent: env.SSH_AUTH_SOCK } };
}

/** The engine that `docker context use` chose, as Colima, OrbStack, Rancher Desktop and rootless Docker set it. */
function contextAddress({ env, home }: Machine): Docker.DockerOptions | undefined {
  const folder = env.DOCKER_CONFIG || join(home, ".docker");
  const name = env.DOCKER_CONTEXT || readJson(join(folder, "config.json"))?.currentContext;
  if (typeof name !== "string" || name === "" || name === "default") return undefined;
  const id = createHash("sha256").update(name).digest("hex");
  const host = readJson(join(folder, "contexts", "meta", id, "meta.json"))?.Endpoints?.docker?.Host;
  if (typeof host !== "string") throw new Error(`the Docker context "${name}" is not in ${folder}`);
  const address = addressOf(host, env);
  const tls = ["ca", "cert", "key"].flatMap((part) => {
    const path = join(folder, "contexts", "tls", id, "docker", `${part}.pem`);
    return existsSync(path) ? [[part, readFileSync(path)]] : [];
  });
  if (address.protocol !== "http" || tls.length === 0) return address;
  return { ...address, protocol: "https", port: new URL(host).port || 2376, ...Object.fromEntries(tls) };
}

/** Docker's usual sockets, and then Podman's. */
function usualSockets({ env, home }: Machine): string[] {
  const inRuntimeFolder = (path: string) => (env.XDG_RUNTIME_DIR ? [join(env.XDG_RUNTIME_DIR, path)] : []);
  return [
    join(home, ".docker", "run", "docker.sock"),
    "/var/run/docker.sock",
    ...inRuntimeFolder("docker.sock"),
    ...inRuntimeFolder("podman/podman.sock"),
    join(tmpdir(), "podman", "podman-machine-default-api.sock"),
    "/run/podman/podman.sock",
  ];
}

/**
 * Where the container engine is, in the docker command's order: DOCKER_HOST, the context, the usual sockets. An empty
 * answer leaves it to dockerode, which reads DOCKER_HOST with its TLS variables, and knows Windows' named pipe.
 */
export function engineAddress(
  machine: Machine = { env: process.env, home: homedir(), exists: existsSync },
): Docker.DockerOptions {
  if (machine.env.DOCKER_HOST) return {};
  const chosen = contextAddress(machine);
  if (chosen) return chosen;
  const socketPath = usualSockets(machine).find(machine.exists);
  return socketPath ? { socketPath } : {};
}
