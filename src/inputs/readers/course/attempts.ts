import { posix } from "node:path";
import { CANVAS, nameWords } from "./names.ts";

const ORDINALS = ["first", "second", "third", "fourth"];
const LAST = "final|fixed|resubmit(ted)?|resubmission|resub|revised|corrected|latest|new";
const MARK = new RegExp(
  `\\b(20\\d\\d ?\\d\\d ?\\d\\d( t)?( \\d+)*|(attempt|try|version|ver|v|rev|take|intento) \\d+|` +
    `(${ORDINALS.join("|")})( attempt| try)?|${LAST}|late|draft)\\b`,
  "g",
);
/** In "student_2.py", the number tells who it is, and in "ann_2.py" which attempt. */
const NUMBERED = /(?<!(?:^| )(?:\p{L}{1,2}|students?|submissions?|sub|user|wrong|buggy|group|team)|^) \d{1,2}$/u;

/** Who a submission's path stands for, without its marks of an attempt, and a text that sorts their attempts. */
export function attemptOf(path: string): { student: string; order: string } {
  const { user, file } = CANVAS.exec(posix.basename(path))?.groups ?? {};
  if (user && file) return { student: user, order: file.padStart(14, "0") };
  const marks: string[] = [];
  const take = (mark: string): string => {
    const ordinal = ORDINALS.findIndex((word) => mark.startsWith(word)) + 1;
    const numbers = mark.match(/\d+/g) ?? (ordinal > 0 ? [String(ordinal)] : []);
    marks.push(/^(draft|late)$|\d/.test(mark) || ordinal > 0 ? numbers.map((n) => n.padStart(14, "0")).join("") : "~");
    return "";
  };
  const parts = path
    .replace(/\.\w+$/, "")
    .split("/")
    .map((part, depth) =>
      nameWords(part)
        .replace(MARK, take)
        // Right under the folder of submissions a number is a student, and under a student's folder an attempt.
        .replace(/^(submission )?\d{1,2}$/, (number) => (depth > 1 ? take(number) : number))
        .trim()
        .replace(NUMBERED, take)
        .replace(/ +/g, " "),
    );
  return { student: parts.filter(Boolean).join("/"), order: marks.join("") };
}
