import { expect, test } from "vitest";
import { createJobTable } from "../../src/engine/queue/job-table.ts";

const assignment = { kind: "plan", id: "a", input: {} };
const outcome = { status: "accepted", value: 1, calls: {} };

function posted() {
  const offers = [];
  const jobTable = createJobTable((offer) => offers.push(offer));
  return { jobTable, offers, result: jobTable.post("job", assignment) };
}

test("a ticket that is delivered twice gives the job to one worker", async () => {
  const { jobTable, result } = posted();
  expect(["a", "b", "a"].map((worker) => jobTable.claim(worker, "job"))).toEqual([assignment, null, assignment]);
  jobTable.deliver("a", "job", { outcome });
  expect(await result).toEqual(outcome);
  expect(jobTable.claim("b", "job")).toBeNull();
});

test("a job that its worker no longer holds is offered again, under a new ticket", () => {
  const { jobTable, offers } = posted();
  jobTable.claim("a", "job");
  expect(jobTable.unheld()).toEqual([]);
  jobTable.setHeld("a", []);
  expect(new Set(offers.map(({ ticket }) => ticket)).size).toBe(2);
  expect(jobTable.claim("b", "job")).toEqual(assignment);
});

test("a job that a worker began under an earlier coordinator is not offered to another", () => {
  const { jobTable, offers } = posted();
  jobTable.setHeld("a", ["older"]);
  jobTable.post("older", assignment);
  expect(offers.map(({ job }) => job)).toEqual(["job"]);
});

test("a worker's failure reaches the runner as the same kind of error", async () => {
  const { jobTable, result } = posted();
  jobTable.deliver("a", "job", { failure: { type: "stopped", why: "budget", message: "Used up." } });
  await expect(result).rejects.toMatchObject({ name: "Stopped", why: "budget" });
});
