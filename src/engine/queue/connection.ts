import { Redis } from "ioredis";
import { messageOf, OutsideError, UserError } from "../../core/errors.ts";
import type { Log } from "../../core/log.ts";

const FIRST_CONTACT_MS = 5000;
const RETRY_MS = 250;

/** The address without its password. */
export function shownUrl(url: string): string {
  const parsed = URL.canParse(url) ? new URL(url) : null;
  if (parsed && /^rediss?:$/.test(parsed.protocol) && parsed.host) return `${parsed.protocol}//${parsed.host}`;
  throw new UserError("--queue must look like redis://localhost:6379, or rediss:// for TLS.");
}

export interface Connections {
  /** For BullMQ and for publishing. */
  commands: Redis;
  /** Already listening on the channel that was named. */
  subscriber: Redis;
  close(): void;
}

async function ready(redis: Redis, url: string): Promise<void> {
  let lastError = "no answer";
  let timer: NodeJS.Timeout | undefined;
  await new Promise<void>((resolve, reject) => {
    const giveUp = (): void => {
      const remedy = "Start Redis or Valkey there, or correct --queue.";
      reject(new OutsideError(`Cannot use ${shownUrl(url)} (${lastError}). ${remedy}`, { fatal: true }));
    };
    timer = setTimeout(giveUp, FIRST_CONTACT_MS);
    redis.once("ready", resolve).on("error", (error) => {
      lastError = (error as NodeJS.ErrnoException).code ?? messageOf(error);
    });
  }).finally(() => clearTimeout(timer));
}

/** Fails soon if Redis isn't there at first. After that it waits for as long as Redis is away. */
export async function connectRedis(url: string, channel: string, log: Log): Promise<Connections> {
  const shown = shownUrl(url);
  const open = (): Redis =>
    new Redis(url, { maxRetriesPerRequest: null, retryStrategy: () => RETRY_MS, disconnectTimeout: 0 });
  const [commands, subscriber] = [open(), open()];
  const close = (): void => {
    commands.disconnect();
    subscriber.disconnect();
  };
  try {
    await Promise.all([ready(commands, url), ready(subscriber, url)]);
    await subscriber.subscribe(channel).catch((error: unknown) => {
      const remedy = "Let its user publish and subscribe on every channel.";
      throw new OutsideError(`Cannot use ${shown} (${messageOf(error)}). ${remedy}`, { fatal: true });
    });
  } catch (error) {
    close();
    throw error;
  }
  let isAway = false;
  subscriber.on("reconnecting", () => {
    if (!isAway) log.warn({}, `Lost ${shown}. Waiting for it to return.`);
    isAway = true;
  });
  subscriber.on("ready", () => {
    log.info({}, `${shown} is back.`);
    isAway = false;
  });
  return { commands, subscriber, close };
}
