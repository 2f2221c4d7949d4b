import type Docker from "dockerode";
import type { Log } from "../core/log.ts";

interface PullEvent {
  id?: string;
  status?: string;
  error?: string;
  progressDetail?: { current?: number };
}

const REPORT_EVERY_MS = 10_000;

/**
 * Pulls an image for as long as the engine reports progress. A limit on the whole pull would fail on every slow line,
 * and again at each run, since the engine drops what it has when its client leaves.
 */
export async function pullImage(
  docker: Docker,
  image: string,
  { log, silenceMs, signal }: { log: Log; silenceMs: number; signal?: AbortSignal | undefined },
): Promise<void> {
  log.info({ image }, `Pulling the Docker image ${image}. This is needed once; --sandbox embedded needs no image.`);
  const silence = new AbortController();
  const watchdog = setTimeout(() => silence.abort(new Error(`no progress in ${silenceMs / 1000} s`)), silenceMs);
  const abortSignal = AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]);
  const layerBytes = new Map<string | undefined, number>();
  const reporter = setInterval(() => {
    const bytes = [...layerBytes.values()].reduce((sum, layer) => sum + layer, 0);
    log.info({ image }, `Still pulling ${image}: ${Math.round(bytes / 1e6)} MB so far.`);
  }, REPORT_EVERY_MS);

  function note({ id, status, progressDetail }: PullEvent): void {
    watchdog.refresh();
    if (status === "Downloading") layerBytes.set(id, progressDetail?.current ?? 0);
  }

  try {
    // With no tag, the engine would pull every tag.
    const fromImage = /[:@][^/]*$/.test(image) ? image : `${image}:latest`;
    const events = await new Promise<PullEvent[]>((resolve, reject) => {
      abortSignal.throwIfAborted();
      abortSignal.addEventListener("abort", () => reject(abortSignal.reason));
      const follow = (progress: NodeJS.ReadableStream) =>
        docker.modem.followProgress(progress, (error, all) => (error ? reject(error) : resolve(all)), note);
      docker.createImage({ fromImage, abortSignal }).then(follow, reject);
    });
    const failed = events.find((event) => event.error);
    if (failed) throw new Error(failed.error);
  } finally {
    clearTimeout(watchdog);
    clearInterval(reporter);
  }
}
