import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { engineAddress } from "../../src/sandbox/engine-address.ts";

const idOf = (name: string) => createHash("sha256").update(name).digest("hex");
const context = (name: string, Host: string) => ({
  [`contexts/meta/${idOf(name)}/meta.json`]: JSON.stringify({ Name: name, Endpoints: { docker: { Host } } }),
});
const current = (currentContext: string) => ({ "config.json": JSON.stringify({ currentContext }) });

/** The address on a made-up machine. Nothing is contacted. */
function addressWith(files: Record<string, string>, env = {}, sockets: string[] = []) {
  const home = mkdtempSync(join(tmpdir(), "tutorforge-"));
  onTestFinished(() => rmSync(home, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    const path = join(home, ".docker", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  return engineAddress({ env, home, exists: (path) => sockets.includes(path) });
}

test("DOCKER_HOST comes before DOCKER_CONTEXT, which comes before the current context", () => {
  const files = { ...current("colima"), ...context("colima", "unix:///a.sock"), ...context("b", "npipe:////./pipe/b") };
  expect(addressWith(files)).toEqual({ socketPath: "/a.sock" });
  expect(addressWith(files, { DOCKER_CONTEXT: "b" })).toEqual({ socketPath: "//./pipe/b" });
  expect(addressWith(files, { DOCKER_CONTEXT: "b", DOCKER_HOST: "unix:///c.sock" })).toEqual({});
});

test("a remote context keeps its user, port and certificates", () => {
  const ssh = addressWith({ ...current("lab"), ...context("lab", "ssh://ada@lab.invalid:2222") });
  expect(ssh).toMatchObject({ protocol: "ssh", host: "lab.invalid", port: "2222", username: "ada" });
  const certificate = { [`contexts/tls/${idOf("lab")}/docker/ca.pem`]: "authority" };
  const tls = addressWith({ ...current("lab"), ...context("lab", "tcp://lab.invalid"), ...certificate });
  expect(tls).toEqual({ protocol: "https", host: "lab.invalid", port: 2376, ca: Buffer.from("authority") });
});

test("a context that is gone is named, and no other engine is taken in its place", () => {
  expect(() => addressWith(current("gone"), {}, ["/var/run/docker.sock"])).toThrow('context "gone"');
});

test("Podman's socket is taken only where Docker has none", () => {
  const [env, podman] = [{ XDG_RUNTIME_DIR: "/run/user/7" }, join("/run/user/7", "podman/podman.sock")];
  expect(addressWith({ "config.json": "{broken" }, env, [podman])).toEqual({ socketPath: podman });
  expect(addressWith(current("default"), env, [podman, "/var/run/docker.sock"])).toEqual({
    socketPath: "/var/run/docker.sock",
  });
});
