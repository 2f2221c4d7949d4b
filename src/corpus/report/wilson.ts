const Z_95 = 1.959964;

export function wilsonInterval(count: number, total: number): [number, number] {
  if (total === 0) return [0, 1];
  const middle = (count + Z_95 ** 2 / 2) / (total + Z_95 ** 2);
  const reach = (Z_95 * Math.sqrt((count * (total - count)) / total + Z_95 ** 2 / 4)) / (total + Z_95 ** 2);
  return [count === 0 ? 0 : middle - reach, count === total ? 1 : middle + reach];
}
