import type { Drafts, Writer } from "../../engine/refine.ts";
import { refine } from "../../engine/refine.ts";
import type { TaskContext } from "../../engine/task.ts";
import type { Sandbox } from "../../sandbox/sandbox.ts";

/** Where one draft is completed. */
export interface CompletionJob {
  id: string;
  task: TaskContext;
  sandbox: Sandbox;
}

/** The first attempt and three regenerations, as everywhere. */
const ATTEMPTS = 4;

/** The drafts of an agent that writes one field, or null when it has no model: the offline cast plays none. */
export async function askAuthor<Draft, Context>(
  author: Writer<Draft, Context>,
  context: Context,
  { id, task }: CompletionJob,
): Promise<Drafts<Draft> | null> {
  if (!task.agents.hasModel(author)) return null;
  return refine(author, { item: id, place: author.agent.name, attempts: ATTEMPTS, context }, task);
}

/** For a placeholder, so that an empty section doesn't look like a slip. */
export const orNone = (text: string): string => text.trimEnd() || "(none)";
