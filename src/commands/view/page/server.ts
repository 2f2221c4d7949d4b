async function answerOf<Answer>(request: Promise<Response>): Promise<Answer> {
  const response = await request.catch(() => {
    throw new Error("The viewer has stopped. Start tutorforge view again.");
  });
  const body = (await response.json()) as Answer & { error: string };
  if (!response.ok) throw new Error(body.error);
  return body;
}

export function get<Answer>(route: string, query: Record<string, string> = {}): Promise<Answer> {
  return answerOf(fetch(`/api/${route}?${new URLSearchParams(query)}`));
}

export function post<Answer>(route: string, body: unknown): Promise<Answer> {
  const headers = { "Content-Type": "application/json" };
  return answerOf(fetch(`/api/${route}`, { method: "POST", headers, body: JSON.stringify(body) }));
}

/** Shows only the answer to the last question, in whatever order the answers come. */
export function latest<Answer>(
  show: (answer: Answer) => void,
  fail: (error: unknown) => void,
): (asked: Promise<Answer>) => Promise<void> {
  let last: Promise<Answer>;
  return async (asked) => {
    last = asked;
    try {
      const answer = await asked;
      if (last === asked) show(answer);
    } catch (error) {
      if (last === asked) fail(error);
    }
  };
}
