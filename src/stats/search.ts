/** The smallest x in [low, high] for which `holds`, given that it then holds for all larger ones; else `high`. */
export function smallestWhere(holds: (x: number) => boolean, low: number, high: number, tolerance: number): number {
  let [below, above] = [low, high];
  while (above - below > tolerance) {
    const middle = (below + above) / 2;
    if (holds(middle)) above = middle;
    else below = middle;
  }
  return above;
}
