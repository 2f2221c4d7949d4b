/** The part of a pino logger that the lower layers use. */
export interface Log {
  debug(fields: object, message: string): void;
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

const ignore = (): void => {};
export const silentLog: Log = { debug: ignore, info: ignore, warn: ignore, error: ignore };

export interface Progress {
  stage: string;
  done: number;
  /** Zero while it isn't known. */
  total: number;
  note: string;
}
