const ROLE =
  "student|learner|pupil|user|author|submitter|partner|member|person|owner|teacher|instructor|tutor|ta|grader|" +
  "marker|reviewer|parent|guardian|alumn[oa]|estudiante|autora?|aluno|eleve|etudiant|schuler";
const NAME =
  "(first|last|middle|given|family|full|display|preferred|sortable|legal|real|nick|sur|fore|user|login) ?name|" +
  "nombres?|apellidos?|nom|prenom|vorname|nachname|nome|sobrenome|ho ten|ho va ten|姓名";
const ID =
  "login|net ?id|uid|sid|uin|nim|nia|dni|ssn|mssv|matric\\w*|matrikel\\w*|sis \\w+|roll (no|number)|id number|github|学号";
const CONTACT = "e ?mail|mail|correo|courriel|(tele)?phone|tel|telefono|mobile";
const PRIVATE = "address|ip|birth\\w*|dob|age|gender|sex|ethnicity|race|nationality|disability|accommodations?";
const NAMING = [
  new RegExp(`^(${ROLE})s?( ?(full )?(name|id|no|num|number|login|key|handle|\\d+))*s?$`),
  new RegExp(`(^| )(${NAME}|${ID}|${CONTACT})s?( |$)`),
  /^(names?|first|last|subject id|(submitted|written|graded|created) by)$/,
];
const TELLING = new RegExp(`(^| )(${PRIVATE})s?( |$)|^(file ?(name|path)?|path)$`);
const EMAIL = /[^\s@]@[^\s@]+\.\p{L}{2}/u;

/** "StudentID", "student_id" and "Student ID" are all "student id". */
export function columnWords(column: string): string {
  const spaced = column.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").normalize("NFD");
  return (
    spaced
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).join(" ");
}

/** Whether a column says who someone is: a name, a username, an email, an id. */
export function isNamingColumn(column: string, value = ""): boolean {
  const words = columnWords(column);
  return NAMING.some((pattern) => pattern.test(words)) || (!/\s/.test(value) && EMAIL.test(value));
}

/** Whether a column is about a person, by its heading or by what it holds. Such a column is never kept. */
export function isPersonalColumn(column: string, value = ""): boolean {
  return isNamingColumn(column) || TELLING.test(columnWords(column)) || EMAIL.test(value);
}
