import { readdirSync, readFileSync } from "node:fs";
import { basename, extname, join, resolve } from "node:path";
import { type Context, Hono } from "hono";
import { z } from "zod";
import { messageOf, UserError } from "../../core/errors.ts";
import { packagePath } from "../../core/package.ts";
import { Label } from "../../evaluation/labels.ts";
import type { MixChoice } from "../../tutoring/mix/outlook.ts";
import { stallLimit, TutoringSettings } from "../../tutoring/settings.ts";
import { changeDetail } from "./changes.ts";
import { answerDetail, dialogueDetail, draftDetail, rejectionDetail, whereabouts } from "./details.ts";
import { type Evaluation, matchDetail, studentDetail } from "./evaluation.ts";
import type { Folders } from "./folders.ts";
import { contentPolicy, ownPageOnly } from "./guard.ts";
import { blindTurn, labellingOf, RaterAnswer, saveAnswer, saveLabel } from "./labelling.ts";
import { answerMix, MixQuestion } from "./mixing.ts";
import { PostedReview, QueuePlace, reviewingIn } from "./reviewing.ts";
import { findRow, type RowList } from "./row-list.ts";
import type { Run } from "./run.ts";
import { search } from "./search.ts";

export interface Status {
  name: string;
  /** Changes when there is something new to show. */
  version: string;
  run: (Pick<Run, "state" | "notes" | "overview"> & { isMeasurable: boolean }) | null;
  hasEvaluation: boolean;
  hasEarlierCorpus: boolean;
  tutoring: MixChoice;
}

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".js": "text/javascript",
};

async function statusOf(folders: Folders): Promise<Status> {
  const [run, evaluation] = [await folders.run(), await folders.evaluation()];
  return {
    name: basename(resolve(folders.dir)),
    version: `${run?.version}/${evaluation?.version}`,
    run: run && { state: run.state, notes: run.notes, overview: run.overview, isMeasurable: run.pace !== null },
    hasEvaluation: evaluation !== null,
    hasEarlierCorpus: folders.earlier() !== null,
    tutoring: withStallLimit(run?.settings?.tutoring ?? TutoringSettings.parse({})),
  };
}

async function present<Value>(what: string, value: Promise<Value | null>): Promise<Value> {
  const found = await value;
  if (found === null) throw new UserError(`This folder has no ${what}.`);
  return found;
}

async function bodyOf<Body>({ req }: Context, schema: z.ZodType<Body>): Promise<Body> {
  const { data, error } = schema.safeParse(await req.json().catch(() => null));
  if (!error) return data;
  const [issue] = error.issues;
  const cause = issue?.code === "invalid_key" ? issue.issues[0] : issue;
  throw new UserError(`${issue?.path.join(".")}: ${cause?.message}`);
}

/** Each file has its own route, so no request's path ever reaches the disk. */
function servePage(app: Hono): void {
  for (const folder of [packagePath("viewer"), packagePath("dist", "src", "commands", "view", "page")]) {
    for (const file of readdirSync(folder).filter((name) => extname(name) in TYPES)) {
      const headers = { "Content-Type": `${TYPES[extname(file)]}; charset=utf-8` };
      const text = readFileSync(join(folder, file), "utf8");
      app.get(file === "index.html" ? "/" : `/${file}`, (context) => context.body(text, 200, headers));
    }
  }
}

function serveRows<Source, Row>(
  app: Hono,
  name: string,
  open: () => Promise<Source>,
  listOf: (source: Source) => RowList<Row>,
  detailOf: (source: Source, row: Row) => Promise<object>,
): void {
  const count = z.coerce.number().int().min(0).catch(0);
  app.get(`/api/${name}`, async (context) => {
    const { q: words = "", limit, id, earlier, ...facets } = context.req.query();
    const through = id ? { through: { id, earlier: count.parse(earlier) } } : {};
    return context.json(await search(listOf(await open()), { words, facets, limit: count.parse(limit), ...through }));
  });
  app.get(`/api/${name}/row`, async (context) => {
    const { id = "", earlier } = context.req.query();
    const source = await open();
    const row = await present(`"${id}" among its ${name}`, findRow(listOf(source), id, count.parse(earlier)));
    return context.json(await detailOf(source, row));
  });
}

export function routesOn(folders: Folders): Hono {
  const app = new Hono().use(contentPolicy, ownPageOnly);
  const run = (): Promise<Run> => present("run", folders.run());
  const evaluation = (): Promise<Evaluation> => present("evaluation", folders.evaluation());
  const reviewing = reviewingIn(folders.dir);
  servePage(app);
  const changes = () => present("earlier corpus to compare with", folders.changes());
  serveRows(app, "changes", changes, ({ list }) => list, changeDetail);
  serveRows(app, "dialogues", run, ({ dialogues }) => dialogues, dialogueDetail);
  serveRows(app, "answers", run, ({ answers }) => answers, answerDetail);
  serveRows(app, "rejected", run, ({ rejected }) => rejected, rejectionDetail);
  serveRows(app, "drafts", run, ({ drafts }) => drafts, draftDetail);
  serveRows(app, "matches", evaluation, ({ dialogues }) => dialogues, matchDetail);
  // A bookmark may name one tutor's dialogue, and opens its student.
  app.get("/api/students/row", async (c, next) => {
    const current = await evaluation();
    const row = await findRow(current.dialogues, c.req.query("id") ?? "");
    return row ? c.json(await studentDetail(current, row)) : next();
  });
  serveRows(app, "students", evaluation, ({ students }) => students, studentDetail);
  return app
    .get("/api/status", async (c) => c.json(await statusOf(folders)))
    .get("/api/whereabouts", async (c) =>
      c.json(await whereabouts(await run(), c.req.query("id") ?? "", c.req.query("list") ?? "")),
    )
    .post("/api/mix", async (c) => c.json(await answerMix(await bodyOf(c, MixQuestion), await folders.run())))
    .get("/api/review", async (c) => c.json(await reviewing.show(await run(), QueuePlace.parse(c.req.query()))))
    .post("/api/review", async (c) => c.json(await reviewing.save(await bodyOf(c, PostedReview))))
    .get("/api/tutors", async (c) => c.json((await evaluation()).report))
    .get("/api/labels", async (c) => c.json(await labellingOf(await evaluation(), c.req.query("rater"))))
    .get("/api/labels/turn", async (c) => c.json(await blindTurn(await evaluation(), c.req.query("id") ?? "")))
    .post("/api/labels/answer", async (c) => c.json(await saveAnswer(await evaluation(), await bodyOf(c, RaterAnswer))))
    .post("/api/labels", async (c) => {
      const current = await evaluation();
      await saveLabel(current, await bodyOf(c, Label.strict()));
      return c.json(await labellingOf(current));
    })
    .onError((error, c) => c.json({ error: messageOf(error) }, error instanceof UserError ? 400 : 500));
}

/** The page can't work out the default, and it must not change when a share is moved. */
function withStallLimit(tutoring: TutoringSettings): MixChoice {
  return { ...tutoring, max_stall: stallLimit(tutoring) };
}
