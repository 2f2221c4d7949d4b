import { expect, test } from "vitest";
import { chooseDialogues, poolOrder } from "../../src/commands/generate/quota.ts";
import { uniform } from "../../src/core/random.ts";
import { groupBy } from "../../src/core/splits.ts";

const VARIANTS = ["quick", "slow", "lost"];
const casesIn = (sizes: number[]) =>
  sizes.flatMap((size, group) =>
    Array.from({ length: size }, (_, index) => ({
      id: `${group}-${index}`,
      group: `${group}`,
      split: "train" as const,
    })),
  );
const idsOf = (chosen) => chosen.map(({ caseId, variant }) => `${caseId}/${variant}`);
const sizesBy = (items, keyOf) => [...groupBy(items, keyOf).values()].map(({ length }) => length);
const spread = (sizes: number[]) => Math.max(...sizes) - Math.min(...sizes);

test.each([2, 3, 6, 7])("over %i groups of any size, every number is even over groups and variants", (groups) => {
  const order = poolOrder(casesIn([40, ...Array(groups - 1).fill(12)]), VARIANTS);
  // One variant fails far more often than the others.
  const isRejected = (id) => uniform([id]) < (id.endsWith("lost") ? 0.4 : 0.05);
  for (let wanted = 1; wanted <= groups * 6; wanted++) {
    const chosen = chooseDialogues(order, wanted, isRejected);
    expect(new Set(idsOf(chosen).filter((id) => !isRejected(id))).size).toBe(wanted);
    const byGroup = sizesBy(chosen, ({ caseId }) => caseId.split("-")[0]);
    expect(byGroup).toHaveLength(Math.min(groups, wanted));
    expect(spread(byGroup)).toBeLessThanOrEqual(1);
    expect(spread(sizesBy(chosen, ({ variant }) => variant))).toBeLessThanOrEqual(1);
    expect(chooseDialogues(order, wanted + 1, isRejected).slice(0, wanted)).toEqual(chosen);
  }
});

test("a group that runs out gives way to the others, until all that can be accepted is chosen", () => {
  const order = poolOrder(casesIn([1, 3]), VARIANTS);
  const isRejected = (id) => id.startsWith("0-");
  expect(chooseDialogues(order, 5, isRejected)).toHaveLength(5);
  expect(new Set(idsOf(chooseDialogues(order, 100, isRejected))).size).toBe(9);
});
