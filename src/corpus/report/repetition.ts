/** How alike the tutor's replies are. A model that is trained on formulaic replies learns the formula. */
export interface Repetition {
  replies: number;
  /** The share of replies that have the same words as another, not counting the first. */
  repeated_replies: number;
  /** The same for runs of four words: 1 minus distinct-4. It rises with the size of a corpus. */
  repeated_phrases: number;
  /** The commonest first three words, and the share of replies that open with them. */
  opening: { text: string; share: number };
}

const PHRASE_WORDS = 4;
const OPENING_WORDS = 3;
const MOST_OPENINGS = 5000;
/** Repeats are estimated in tables of a fixed size, so that memory stays the same however large the run. */
const BITS = 2 ** 25;
/** Scripts that are written without spaces are taken a character at a time. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}_'’]+/gu;

function mixed(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}

function hashOf(word: string): number {
  let hash = 1;
  for (let index = 0; index < word.length; index++) hash = mixed(hash, word.charCodeAt(index));
  return hash;
}

const shareOf = (part: number, whole: number): number => (whole === 0 ? 0 : Math.round((1000 * part) / whole) / 1000);

/** Counts distinct hashes in 4 MB, by the share of a bitmap that they leave empty (linear counting). */
function repeatCounter(): { add(hashes: number[]): void; share(): number } {
  const bitmap = new Uint8Array(BITS / 8);
  let [total, set] = [0, 0];
  return {
    add(hashes) {
      const bit = hashes.reduce(mixed, 1) & (BITS - 1);
      const [byte, mask] = [bitmap[bit >>> 3] as number, 1 << (bit & 7)];
      if ((byte & mask) === 0) set++;
      bitmap[bit >>> 3] = byte | mask;
      total++;
    },
    share: () => shareOf(Math.max(0, total + BITS * Math.log1p(-set / BITS)), total),
  };
}

/** Misra and Gries: when the table is full, every count drops by one. No share is then off by over 1 in 5,000. */
function countOpening(counts: Map<string, number>, opening: string): void {
  counts.set(opening, (counts.get(opening) ?? 0) + 1);
  if (counts.size <= MOST_OPENINGS) return;
  for (const [text, count] of counts) {
    if (count > 1) counts.set(text, count - 1);
    else counts.delete(text);
  }
}

export function createRepetitionMeter(): { add(reply: string): void; measure(): Repetition } {
  const [wholes, phrases] = [repeatCounter(), repeatCounter()];
  const openings = new Map<string, number>();
  let replies = 0;
  return {
    add(reply) {
      const words = reply.toLowerCase().match(WORD) ?? [];
      const hashes = words.map(hashOf);
      replies++;
      wholes.add(hashes);
      for (let end = PHRASE_WORDS; end <= hashes.length; end++) phrases.add(hashes.slice(end - PHRASE_WORDS, end));
      countOpening(openings, words.slice(0, OPENING_WORDS).join(" "));
    },
    measure() {
      const [text, count] = [...openings].sort((a, b) => b[1] - a[1])[0] ?? ["", 0];
      const opening = { text, share: shareOf(count, replies) };
      return { replies, repeated_replies: wholes.share(), repeated_phrases: phrases.share(), opening };
    },
  };
}
