import { expect, test } from "vitest";
import { countQuestions } from "../../src/tutoring/checks/prose.ts";

test.each([
  ["Casi. ¿Qué vale `i` en la última vuelta?", 1],
  ["¿Qué vale `i`? ¿Y `n`?", 2],
  ["Preguntas «¿por qué falla?». ¿Qué devuelve `f(3)`?", 1],
  ["¡Eso es! Ya pasan todas las pruebas.", 0],
  ["不太对。循环结束时 `i` 是多少？", 1],
  ["你问“为什么？”。先看看 `i` 是多少？", 1],
  ["ليس تمامًا. ما قيمة `i` في النهاية؟", 1],
  ["ما قيمة `i`؟ ولماذا؟", 2],
  ["Σχεδόν. Τι επιστρέφει η `f(3)`;", 1],
  ["Almost; look again; it is close.", 0],
  ["惜しいです。最後の `i` はいくつですか。", 1],
  ["「なぜ？」と思いますよね。`i` はいくつですか？", 1],
  ["Du fragst „warum?“. Was liefert `f(3)`?", 1],
  ["Ինչի՞ է հավասար `i`-ն։", 1],
])("%s asks %i", (reply, count) => expect(countQuestions(reply)).toBe(count));
