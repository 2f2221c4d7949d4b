import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, UserError } from "../../core/errors.ts";

export interface ViewOptions {
  /** The folder of a run, finished or not, or of an evaluation. */
  dir: string;
  /** On 127.0.0.1. The default is 7411, and 0 takes any free one. */
  port?: number;
  /** An evaluation's folder, to show beside a run. */
  evaluation?: string;
  /** An earlier corpus to compare the run with. By default it is the run's `previous/`, if there is one. */
  before?: string;
  /** Closes the viewer. */
  signal?: AbortSignal;
}

export interface Viewer {
  url: string;
  close(): Promise<void>;
}

const DEFAULT_PORT = 7411;
const LOOPBACK = "127.0.0.1";

/** Serves the page until it is closed. It writes nothing but reviews, the files that follow from them, and labels. */
export async function view({ dir, port = DEFAULT_PORT, evaluation, before, signal }: ViewOptions): Promise<Viewer> {
  if (!Number.isInteger(port) || port < 0 || port > 65535) {
    throw new UserError("--port must be a whole number from 0 to 65535.");
  }
  const [{ getRequestListener }, { openFolders }, { routesOn }] = await Promise.all([
    import("@hono/node-server"),
    import("./folders.ts"),
    import("./routes.ts"),
  ]);
  const folders = await openFolders(dir, evaluation, before);
  const server = createServer(getRequestListener(routesOn(folders).fetch, { overrideGlobalObjects: false }));
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    await folders.close();
    const why = (error as { code?: string }).code === "EADDRINUSE" ? "is in use" : `is refused (${messageOf(error)})`;
    throw new UserError(`Port ${port} ${why}. Give another with --port, or --port 0 for any free one.`);
  }
  const url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
  async function close(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await Promise.all([closed, folders.close()]);
  }
  if (signal?.aborted) await close();
  signal?.addEventListener("abort", close, { once: true });
  return { url, close };
}
