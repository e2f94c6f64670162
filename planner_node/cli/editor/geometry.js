// Points are [x, y], and a polygon is a list of its corners.

const plus = (a, b, times = 1) => [a[0] + times * b[0], a[1] + times * b[1]];
const minus = (a, b) => plus(a, b, -1);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1];
const cross = (a, b) => a[0] * b[1] - a[1] * b[0];
const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const halfway = (a, b) => plus(a, minus(b, a), 0.5);
const angleTo = (a, b) => Math.atan2(b[1] - a[1], b[0] - a[0]);
const towards = (angle) => [Math.cos(angle), Math.sin(angle)];
const turned = ([x, y], angle) => plus(plus([0, 0], towards(angle), x), towards(angle + Math.PI / 2), y);
const wrapped = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));
const rounded = (number, places) => Number(number.toFixed(places)) + 0; // never -0
const sidesOf = (corners) => corners.map((corner, n) => [corner, corners[(n + 1) % corners.length]]);

function least(items, measure) {
  const measures = items.map(measure);
  return items[measures.reduce((best, each, n) => (each < measures[best] ? n : best), 0)];
}

// Its lowest corner, and its highest.
function boxOf(corners) {
  const extreme = (pick) => corners.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1])]);
  return [extreme(Math.min), extreme(Math.max)];
}

const boxesMeet = ([a, b], [c, d]) => a[0] < d[0] && a[1] < d[1] && c[0] < b[0] && c[1] < b[1];

// Negative if the corners run clockwise.
function areaOf(corners) {
  return sidesOf(corners).reduce((sum, [a, b]) => sum + cross(minus(a, corners[0]), minus(b, corners[0])), 0) / 2;
}

function isRectangle(corners) {
  const isSquare = ([a, b]) => Math.abs(Math.cos(angleTo(...a) - angleTo(...b))) < 0.002;
  return corners.length === 4 && sidesOf(sidesOf(corners)).every(isSquare);
}

function nearestOnSide(point, [a, b]) {
  const side = minus(b, a);
  return plus(a, side, clamp(dot(minus(point, a), side) / (dot(side, side) || 1), 0, 1));
}

// Negative outside.
function depthIn(corners, point) {
  let [gap, isInside] = [Infinity, false];
  for (const [a, b] of sidesOf(corners)) {
    gap = Math.min(gap, distance(point, nearestOnSide(point, [a, b])));
    const isLeft = point[0] - a[0] < ((b[0] - a[0]) * (point[1] - a[1])) / (b[1] - a[1]);
    if (a[1] > point[1] !== b[1] > point[1] && isLeft) isInside = !isInside;
  }
  return isInside ? gap : -gap;
}

// A point that is deep inside. The centroid of an L or a U is not.
function middleOf(corners) {
  const [low, high] = boxOf(corners);
  const steps = (axis) => [1, 2, 3, 4, 5, 6, 7].map((n) => low[axis] + (n / 8) * (high[axis] - low[axis]));
  const points = steps(0).flatMap((x) => steps(1).map((y) => [x, y]));
  return least(points, (point) => 0.1 * distance(point, halfway(low, high)) - depthIn(corners, point));
}

// As `crosses_itself` in geometry/footprint.py.
function crossesItself(corners) {
  const sides = sidesOf(corners);
  const side = ([a, b], point) => Math.sign(cross(minus(b, a), minus(point, a)));
  const straddles = (line, [c, d]) => side(line, c) * side(line, d) < 0;
  const touches = (point) => sides.filter((each) => distance(point, nearestOnSide(point, each)) < 1e-9).length > 2;
  return corners.some(touches) || sides.some((a) => sides.some((b) => straddles(a, b) && straddles(b, a)));
}

// As `Polygon.inside` in geometry/polygon.py: the share of a segment that is inside, and where that begins.
function stretchInside(corners, a, b) {
  let [begin, total, depth] = [1, 0, 0];
  for (const [p, q] of sidesOf(corners)) {
    const [pLeft, qLeft] = [p, q].map((end) => cross(minus(b, a), minus(end, a)));
    if (pLeft > 0 === qLeft > 0) continue;
    const share = clamp(cross(minus(p, a), minus(q, p)) / (qLeft - pLeft), 0, 1);
    const entries = pLeft > 0 ? 1 : -1;
    total -= entries * share;
    if (!share) depth += entries;
    else if (entries > 0) begin = Math.min(begin, share);
  }
  return [depth > 0 ? 0 : begin, total];
}

// As `reaches_into` there. Both run anticlockwise.
function reachesInto(corners, other, depth) {
  return sidesOf(corners).some(([a, b]) => {
    const length = distance(a, b);
    const inwards = [(depth * (a[1] - b[1])) / length, (depth * (b[0] - a[0])) / length];
    const [begin, total] = stretchInside(other, plus(a, inwards), plus(b, inwards));
    const point = plus(plus(a, inwards), minus(b, a), begin + total / 2);
    return total * length > depth && depthIn(corners, point) > depth / 2;
  });
}
