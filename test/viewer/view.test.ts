import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { difference, listing } from "../../src/commands/view/code.ts";
import { rebalanced } from "../../src/commands/view/page/shares.ts";
import { mix, UserError, view } from "../../src/index.ts";
import { sampleRun } from "../exports/rig.ts";
import { allFiles, freshPath, rowsIn, useScratch } from "../generate/rig.ts";

useScratch();

async function viewing() {
  const dir = await sampleRun();
  const { url, close } = await view({ dir, port: 0 });
  onTestFinished(close);
  return { dir, url, close, get: async (route) => (await fetch(`${url}api/${route}`)).json() };
}

test("exported files are listed, searched and filtered, and left as they were", async () => {
  const { dir, get } = await viewing();
  const before = allFiles(dir);
  const ids = async (query) => (await get(`dialogues?limit=50&${query}`)).rows.map(({ id }) => id);
  expect(await ids("")).toEqual(rowsIn(dir, "dialogues.jsonl").map(({ id }) => id));
  expect(await ids("q=AVERAGE&variant=sure")).toEqual(["average/sure"]);
  expect(await ids("q=zebra")).toEqual([]);
  expect((await get("dialogues/row?id=add-1/sure")).kase.problem).toBe("Return the number plus 1.");
  expect(allFiles(dir)).toEqual(before);
});

test("a byte order mark and CRLF are read, and a damaged line is named and passed over", async () => {
  const { dir, get } = await viewing();
  const path = join(dir, "answers.jsonl");
  writeFileSync(path, `\uFEFF${readFileSync(path, "utf8").replaceAll("\n", "\r\n")}`);
  appendFileSync(path, '{"id": "cut');
  expect((await get("answers/row?id=absent")).error).toMatch(/no "absent"/);
  expect(await get("answers?limit=9")).toMatchObject({ total: 2, faults: [expect.stringMatching(/answers.jsonl:3/)] });
  expect((await get("answers/row?id=a-rain")).answer).toBe("yes");
});

test("the prediction from a run's own rates is that of `mix --from`", async () => {
  const { dir, url, get } = await viewing();
  const { variants } = (await get("status")).tutoring;
  const body = JSON.stringify({ variants, steps: null, calibrate: true });
  const response = await fetch(`${url}api/mix`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body,
  });
  expect((await response.json()).variants).toEqual((await mix({ from: dir, calibrate: true })).variants);
});

test("only the page's own requests are answered", async () => {
  const { url } = await viewing();
  const statusOf = (headers, body?) =>
    new Promise((resolve, reject) => {
      const options = { method: body ? "POST" : "GET", headers, agent: false };
      request(`${url}api/${body ? "mix" : "status"}`, options, (response) => resolve(response.resume().statusCode))
        .on("error", reject)
        .end(body);
    });
  const json = { "content-type": "application/json" };
  expect(await statusOf({ origin: url.slice(0, -1) })).toBe(200);
  expect(await statusOf({ host: "localhost.example" })).toBe(403);
  expect(await statusOf({ origin: "http://other.example" })).toBe(403);
  expect(await statusOf({ "sec-fetch-site": "cross-site" })).toBe(403);
  expect(await statusOf({ "content-type": "text/plain" }, "{}")).toBe(415);
  expect(await statusOf(json, " ".repeat(20_000))).toBe(413);
  expect(await statusOf(json, "{")).toBe(400);
  expect((await fetch(url)).headers.get("content-security-policy")).toMatch(/default-src 'none'/);
});

test("a busy port and a wrong folder get a remedy, and closing frees the port", async () => {
  const { dir, url, close } = await viewing();
  const port = Number(new URL(url).port);
  await expect(view({ dir, port })).rejects.toThrow(/in use.*--port/);
  await expect(view({ dir, port: 70_000 })).rejects.toThrow(UserError);
  await expect(view({ dir, port: 0, evaluation: dir })).rejects.toThrow(/no evaluation/);
  const empty = freshPath();
  await expect(view({ dir: empty, port: 0 })).rejects.toThrow(/doesn't exist/);
  mkdirSync(empty);
  await expect(view({ dir: empty, port: 0 })).rejects.toThrow(/holds no run/);
  await close();
  await (await view({ dir, port })).close();
});

test("a diff marks the token that changed, and a string keeps its colour over lines", () => {
  const lines = difference("a = 1\nb = a // 2\n", "a = 1\nb = a / 2\n");
  const marked = lines.map(({ change, tokens }) => [change, ...tokens.filter((t) => t.isChanged).map((t) => t.text)]);
  expect(marked).toEqual([["same"], ["removed", "//"], ["added", "/"]]);
  expect(listing('f("""x\nif""" # "why"\n')[1].tokens.map(({ text, kind }) => [text, kind])).toEqual([
    ['if"""', "string"],
    [" ", "plain"],
    ['# "why"', "comment"],
  ]);
});

test("typed shares stay while the rest make room, until the first must give way", () => {
  const shares = { a: 0.3, b: 0.2, c: 0.4, d: 0.1 };
  expect(rebalanced(shares, "b", 32.5, ["a"])).toEqual({ a: 0.3, b: 0.325, c: 0.3, d: 0.075 });
  expect(rebalanced(shares, "c", 75, ["a", "b"])).toEqual({ a: 0.04, b: 0.2, c: 0.75, d: 0.01 });
  expect(rebalanced(shares, "d", 0, ["a", "b", "c"])).toEqual({ a: 0.4, b: 0.2, c: 0.4, d: 0 });
});

test("moving one share leaves whole points that add up to 100", () => {
  expect(rebalanced({ a: 0.4, b: 0.3, c: 0.3, d: 0 }, "a", 49)).toEqual({ a: 0.49, b: 0.26, c: 0.25, d: 0 });
  expect(rebalanced({ a: 1, b: 0, c: 0 }, "a", 50)).toEqual({ a: 0.5, b: 0.25, c: 0.25 });
});
