// The cluster layout: dots repel by inverse square, and each is pulled toward its main topic.

/** @typedef {import("./scene.js").Dot} Dot */

const STEPS = 120;
const SPACING = 24;
const REPULSION = 1_500;
/** Farther than this the force is too weak to matter, so only near cells of a grid are searched. */
const REACH = 70;
const TOPIC_PULL = 0.06;
/** Other edges draw related clusters together a little. */
const EDGE_PULL = 0.002;
const LONGEST_MOVE = 12;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** The same scene always gets the same places. @param {import("./scene.js").Scene} scene */
export function layOutClusters({ dots, edges }) {
  seed(dots);
  const bodies = new Map(dots.map((dot) => [dot, { dot, dx: 0, dy: 0 }]));
  const springs = edges.flatMap(({ from, to, relation }) => {
    const [one, other] = [bodies.get(from), bodies.get(to)];
    return one && other
      ? [{ one, other, pull: relation === "about" ? TOPIC_PULL : EDGE_PULL }]
      : [];
  });
  const all = [...bodies.values()];
  for (let step = 0; step < STEPS; step++) {
    repel(all);
    for (const { one, other, pull } of springs) {
      const [dx, dy] = [other.dot.x - one.dot.x, other.dot.y - one.dot.y];
      // A long edge pulls no harder than a short one, or everything would end in one knot.
      const force = pull === TOPIC_PULL ? pull : pull / Math.max(1, Math.hypot(dx, dy) / 200);
      one.dx += dx * force;
      one.dy += dy * force;
      other.dx -= dx * force;
      other.dy -= dy * force;
    }
    const longest = LONGEST_MOVE * (1 - step / STEPS);
    for (const body of all) {
      const share = Math.min(1, longest / (Math.hypot(body.dx, body.dy) || 1));
      body.dot.x += body.dx * share;
      body.dot.y += body.dy * share;
      body.dx = body.dy = 0;
    }
  }
}

/** Clusters start on a spiral, the largest in the middle, and their members on spirals of their own. @param {Dot[]} dots */
function seed(dots) {
  /** @type {Map<Dot, Dot[]>} */
  const clusters = new Map(dots.filter(({ topic }) => !topic).map((dot) => [dot, [dot]]));
  for (const dot of dots) if (dot.topic) clusters.get(dot.topic)?.push(dot);
  let area = 0;
  [...clusters.values()]
    .sort((left, right) => right.length - left.length)
    .forEach((members, rank) => {
      const size = 2 * members.length + 3;
      const distance = rank ? SPACING * Math.sqrt(area + size / 2) : 0;
      area += size;
      members.forEach((dot, at) => {
        const offset = 0.7 * SPACING * Math.sqrt(at);
        dot.x = distance * Math.cos(rank * GOLDEN_ANGLE) + offset * Math.cos(at * GOLDEN_ANGLE);
        dot.y = distance * Math.sin(rank * GOLDEN_ANGLE) + offset * Math.sin(at * GOLDEN_ANGLE);
      });
    });
}

/** @param {{dot: Dot, dx: number, dy: number}[]} bodies */
function repel(bodies) {
  const ROW = 4_096;
  const cellOf = (/** @type {Dot} */ { x, y }) =>
    Math.floor(y / REACH) * ROW + Math.floor(x / REACH);
  /** @type {Map<number, Dot[]>} */
  const cells = new Map();
  for (const { dot } of bodies) {
    const cell = cells.get(cellOf(dot));
    if (cell) cell.push(dot);
    else cells.set(cellOf(dot), [dot]);
  }
  const around = [-ROW, 0, ROW].flatMap((row) => [row - 1, row, row + 1]);
  for (const body of bodies) {
    const cell = cellOf(body.dot);
    for (const offset of around) {
      for (const other of cells.get(cell + offset) ?? []) {
        const dx = body.dot.x - other.x;
        const dy = body.dot.y - other.y;
        const squared = Math.max(1, dx * dx + dy * dy);
        if (squared > REACH * REACH) continue;
        const force = (REPULSION * other.radius) / 5 / (squared * Math.sqrt(squared));
        body.dx += dx * force;
        body.dy += dy * force;
      }
    }
  }
}
