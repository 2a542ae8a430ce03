/** Draws from gamma distributions of scale 1, the same ones for the same seed. */
export function gammaDraws(seed: number): (shape: number) => number {
  let state = seed | 0;
  // A counter through an integer mixer; never 0 or 1.
  const uniform = (): number => {
    state = (state + 0x9e3779b9) | 0;
    let bits = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return (((bits ^ (bits >>> 15)) >>> 0) + 0.5) / 2 ** 32;
  };
  // Marsaglia and Tsang's method.
  const gamma = (shape: number): number => {
    if (shape < 1) return gamma(shape + 1) * uniform() ** (1 / shape);
    const d = shape - 1 / 3;
    for (;;) {
      const normal = Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
      const base = 1 + normal / Math.sqrt(9 * d);
      const v = base * base * base;
      if (v > 0 && Math.log(uniform()) < (normal * normal) / 2 + d - d * v + d * Math.log(v)) return d * v;
    }
  };
  return gamma;
}
