/**
 * One share set to `points` of 100, and the others scaled to make up the rest, in whole points unless a tenth is
 * needed. Those in `held` stay as they are, so that a mix can be typed share by share. The first give way if they must.
 */
export function rebalanced<Name extends string>(
  shares: Record<Name, number>,
  moved: Name,
  points: number,
  held: readonly Name[] = [],
): Record<Name, number> {
  const result = { ...shares, [moved]: Math.round(10 * points) / 1000 };
  const others = (Object.keys(shares) as Name[]).filter((name) => name !== moved && !held.includes(name));
  const tenthsLeft = [...new Set([moved, ...held])].reduce(
    (left, name) => left - Math.round(1000 * result[name]),
    1000,
  );
  if (held.length > 0 && (tenthsLeft < 0 || (tenthsLeft > 0 && others.length === 0))) {
    return rebalanced(shares, moved, points, held.slice(1));
  }
  const grains = tenthsLeft % 10 === 0 ? 100 : 1000;
  const total = others.reduce((sum, name) => sum + shares[name], 0);
  let [exact, given] = [0, 0];
  for (const name of others) {
    exact += ((tenthsLeft * grains) / 1000) * (total === 0 ? 1 / others.length : shares[name] / total);
    Object.assign(result, { [name]: (Math.round(exact) - given) / grains });
    given = Math.round(exact);
  }
  return result;
}
