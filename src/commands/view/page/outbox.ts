import type { Labelling, RaterAnswer } from "../labelling.ts";
import { post } from "./server.ts";

const PREFIX = "unsaved answer ";
const RETRY_MS = 1000;

export interface Outbox {
  add(answer: RaterAnswer): void;
  /** The answers that the server hasn't confirmed. */
  waiting(): RaterAnswer[];
  send(): Promise<void>;
}

const keyOf = ({ rater, id, question }: RaterAnswer): string => PREFIX + JSON.stringify([rater, id, question]);

/**
 * A rater's answers wait in the browser's storage until the server has them, and so outlive a stopped viewer and a
 * closed tab. Every evaluation that is served on a port shares that storage, so only the sample's own are taken.
 */
export function outboxOf(
  { rater, sample }: Labelling,
  page: { saved(labelling: Labelling): void; failed(error: unknown): void; isOpen(): boolean },
): Outbox {
  let isSending = false;

  function waiting(): RaterAnswer[] {
    return Object.entries(localStorage)
      .filter(([key]) => key.startsWith(PREFIX))
      .map(([, text]) => JSON.parse(text) as RaterAnswer)
      .filter((answer) => answer.rater === rater && sample.includes(answer.id));
  }

  async function send(): Promise<void> {
    if (isSending) return;
    isSending = true;
    try {
      for (let [answer] = waiting(); answer; [answer] = waiting()) {
        const labelling = await post<Labelling>("labels/answer", answer);
        // It may have been changed on the way.
        if (localStorage.getItem(keyOf(answer)) === JSON.stringify(answer)) localStorage.removeItem(keyOf(answer));
        page.saved(labelling);
      }
    } catch (error) {
      page.failed(error);
      setTimeout(() => page.isOpen() && send(), RETRY_MS);
    } finally {
      isSending = false;
    }
  }

  return {
    add(answer) {
      localStorage.setItem(keyOf(answer), JSON.stringify(answer));
      void send();
    },
    waiting,
    send,
  };
}
