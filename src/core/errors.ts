/** Errors are typed by the boundary that failed. None of them is a rejection: a rejection is a result. */
export class TutorforgeError extends Error {
  constructor(message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = new.target.name;
  }
}

/** The call or its input is wrong. The message names the place and the remedy. The CLI exits with 2. */
export class UserError extends TutorforgeError {}

/** Something outside failed. The item in hand is errored, and the next run retries it. */
export class OutsideError extends TutorforgeError {
  /** True when every other item would fail the same way, so that the run should stop. */
  readonly fatal: boolean;

  constructor(message: string, options?: ErrorOptions & { fatal?: boolean }) {
    super(message, options);
    this.fatal = options?.fatal ?? false;
  }
}

export class ModelError extends OutsideError {}
export class SandboxError extends OutsideError {}
export class StoreError extends OutsideError {}

/** The run was told to go no further. The item in hand is neither rejected nor errored, only unfinished. */
export class Stopped extends TutorforgeError {
  readonly why: "budget" | "interrupted" | "dry-run";

  constructor(why: Stopped["why"], message: string) {
    super(message);
    this.why = why;
  }
}

export function interrupted(): Stopped {
  return new Stopped("interrupted", "Interrupted. Run the same command to continue.");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
