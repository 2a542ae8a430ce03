/** Seeded draws (sfc32), so that every figure can be reproduced. */
export function createRandom(seed) {
  let [a, b, c, d] = [0x9e3779b9, 0x243f6a88, 0xb7e15162, seed | 0];
  const uniform = () => {
    const t = (((a + b) | 0) + d) | 0;
    d = (d + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + t) | 0;
    return ((t >>> 0) + 0.5) / 2 ** 32;
  };
  for (let warm = 0; warm < 20; warm++) uniform();

  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  // Marsaglia and Tsang's method.
  const gamma = (shape) => {
    if (shape < 1) return gamma(shape + 1) * uniform() ** (1 / shape);
    const scale = shape - 1 / 3;
    for (;;) {
      const x = normal();
      const cube = (1 + x / Math.sqrt(9 * scale)) ** 3;
      if (cube > 0 && Math.log(uniform()) < x ** 2 / 2 + scale * (1 - cube + Math.log(cube))) return scale * cube;
    }
  };
  const beta = (first, second) => {
    const x = gamma(first);
    return x / (x + gamma(second));
  };
  const passes = (trials, rate) => {
    let passed = 0;
    for (let trial = 0; trial < trials; trial++) if (uniform() < rate) passed++;
    return passed;
  };
  const shuffled = (items) =>
    items
      .map((item) => [uniform(), item])
      .sort(([x], [y]) => x - y)
      .map(([, item]) => item);
  return { uniform, normal, beta, passes, shuffled };
}
