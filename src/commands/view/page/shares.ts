/** One share set to whole `points` of 100, and the others scaled to whole points that make up the rest. */
export function rebalanced<Name extends string>(
  shares: Record<Name, number>,
  moved: Name,
  points: number,
): Record<Name, number> {
  const others = (Object.keys(shares) as Name[]).filter((name) => name !== moved);
  const total = others.reduce((sum, name) => sum + shares[name], 0);
  const result = { ...shares, [moved]: points / 100 };
  let [exact, given] = [0, 0];
  for (const name of others) {
    exact += (100 - points) * (total === 0 ? 1 / others.length : shares[name] / total);
    Object.assign(result, { [name]: (Math.round(exact) - given) / 100 });
    given = Math.round(exact);
  }
  return result;
}
