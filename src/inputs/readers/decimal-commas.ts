import { InputFault } from "./found.ts";

type Mark = "," | ".";

/** A number that an answer, or one of its parts, starts with. The comma in "(3,4)" is something else. */
const NUMBER = /(?<=(?:^|[;=≈±]|, )\s{0,3}[-+−]?)(?:\d{1,3}(?:\s\d{3})+,\d+|\d[\d.,]*\d)(?![\d,]|\.\d)/g;
/** "1,125" and "1.125" each have two readings. */
const DOUBTFUL = /^[1-9]\d{0,2}[.,]\d{3}$/;
const WITH_COMMA = /^(\d+|\d{1,3}([.\s]\d{3})+),\d+$/;
const WITH_POINT = /^(\d+|\d{1,3}(,\d{3})+)\.\d+$|^\d{1,3}(,\d{3}){2,}$/;

function markOf(number: string): Mark | null {
  if (DOUBTFUL.test(number)) return null;
  if (WITH_COMMA.test(number)) return ",";
  return WITH_POINT.test(number) ? "." : null;
}

/** The decimal marks that an answer shows beyond doubt. */
export function decimalMarksIn(answer: string): Mark[] {
  return (answer.match(NUMBER) ?? []).flatMap((number) => markOf(number) ?? []);
}

export function isDoubtful(answer: string): boolean {
  return (answer.match(NUMBER) ?? []).some((number) => DOUBTFUL.test(number));
}

/**
 * The answer with decimal points. `marks` are those that the whole file's answers show. Where they show none, a table
 * that is parted by semicolons is so because the comma is its decimal mark.
 */
export function withDecimalPoints(answer: string, marks: ReadonlySet<Mark>, hasSemicolons: boolean): string {
  return answer.replace(NUMBER, (number) => {
    const pointed = number.replace(/[.\s]/g, "").replace(",", ".");
    if (!DOUBTFUL.test(number)) return markOf(number) === "," ? pointed : number;
    const hasComma = number.includes(",");
    if (!marks.has(",") && !(hasComma && hasSemicolons)) return number;
    if (!hasComma && marks.has(".")) return number;
    if (hasComma && !marks.has(".")) return pointed;
    const [whole, fraction] = [number.replace(/[.,]/, ""), `${number.replace(",", ".")}0`];
    throw new InputFault(
      `the answer ${number} has two readings, since the file mixes decimal commas and points. Write ${whole} or ${fraction}.`,
    );
  });
}
