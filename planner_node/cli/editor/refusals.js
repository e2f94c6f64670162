// Why the planner would refuse a zone or a station. The checks, their order and their words are those
// of rules/zone_file.py, and test/browser/test_editor_files.py holds the two together.

const { MAX_BYTES, MAX_ZONES, MAX_VERTICES, MAX_VERTICES_IN_ALL } = data.planner;
const { MAX_COORDINATE, MAX_DIRECTION, MAX_ID_LENGTH, MAX_OVERLAP } = data.planner;

const count = (number) => number.toLocaleString("en");

// Each check gives the reason, or nothing.
function badField(entry, key, isGood, wanted) {
  if (!Object.hasOwn(entry, key)) return `${key} is missing`;
  if (!isGood(entry[key])) return `${key} must be ${wanted()}, not ${jsonText(entry[key]).slice(0, 60)}`;
}

function badChoice(entry, key, choices) {
  return badField(entry, key, (value) => choices.includes(value), () => `one of ${choices.join(", ")}`);
}

function badNumber(entry, key, low, high, unit = "") {
  const isGood = (value) => low <= numberIn(value) && numberIn(value) <= high;
  return badField(entry, key, isGood, () => `a finite number from ${count(low)} to ${count(high)}${unit}`);
}

// As the planner takes it: anticlockwise, with no corner repeated.
const outlineOf = remembered((zone) => {
  const corners = sidesOf(verticesOf(zone).map(pointOf)).filter((side) => distance(...side)).map(([a]) => a);
  return areaOf(corners) < 0 ? corners.reverse() : corners;
});

function badOutline(zone) {
  const { vertices } = zone;
  if (!Array.isArray(vertices) || !vertices.every(isObject)) {
    return 'vertices must be a list such as [{"x": 1, "y": 2}, ...]';
  }
  if (vertices.length > MAX_VERTICES) {
    return `it has ${count(vertices.length)} vertices, and the limit is ${MAX_VERTICES}`;
  }
  const badAxis = (vertex, axis) => badNumber(vertex, axis, -MAX_COORDINATE, MAX_COORDINATE, " metres");
  const stray = vertices.find((vertex) => !isOnEarth(vertex));
  if (stray) return badAxis(stray, "x") ?? badAxis(stray, "y");
  const corners = outlineOf(zone);
  if (corners.length < 3) return `it has ${corners.length} different vertices, and needs at least 3`;
  if (crossesItself(corners)) return "its outline crosses or touches itself; give the vertices in order round it";
}

function badRule(zone) {
  const type = zone.zoneType;
  if (isDirected(zone)) {
    const badArrow = badNumber(zone, "direction", -MAX_DIRECTION, MAX_DIRECTION, " radians");
    return badArrow ?? badChoice(zone, `${type.toLowerCase()}Limitation`, LIMITATIONS[type]);
  }
  if (type === "SPEED_LIMIT") {
    if (numberIn(zone.maximumSpeed) === 0) return "maximumSpeed must be above 0; to close a zone, make it BLOCKED";
    return badNumber(zone, "maximumSpeed", 0, 1000, " metres a second");
  }
  if (type === "PENALTY" || type === "PRIORITY") return badNumber(zone, `${type.toLowerCase()}Factor`, 0, 1);
}

const badZone = remembered((zone) => {
  if ([...idOf(zone)].length > MAX_ID_LENGTH) return `a zoneId may have ${MAX_ID_LENGTH} characters`;
  return badChoice(zone, "zoneType", TYPES) ?? badOutline(zone) ?? badRule(zone);
});

const overlaps = remembered((a) =>
  remembered((b) => [[a, b], [b, a]].some((pair) => reachesInto(...pair.map(outlineOf), MAX_OVERLAP))),
);

function tally(names) {
  return names.reduce((counts, name) => counts.set(name, (counts.get(name) ?? 0) + 1), new Map());
}

// A reason, or nothing, for each zone.
const zoneRefusals = remembered((zones) => {
  const uses = tally(zones.map(idOf));
  let vertices = 0;
  const reasons = zones.map((zone, n) => {
    const id = idOf(zone);
    vertices += outlineOf(zone).length;
    if (n >= MAX_ZONES) return `there are ${count(zones.length)} zones, and the limit is ${count(MAX_ZONES)}`;
    if (!id) return `zone number ${n + 1} has no zoneId`;
    if (badZone(zone)) return badZone(zone);
    if (vertices > MAX_VERTICES_IN_ALL) return `the zones may have ${count(MAX_VERTICES_IN_ALL)} vertices, and have more`;
    if (uses.get(id) > 1) return `${uses.get(id)} zones have the zoneId '${id}'; give each its own`;
  });
  const directed = [...zones.keys()].filter((n) => isDirected(zones[n]) && !reasons[n]);
  const boxes = directed.map((n) => boxOf(outlineOf(zones[n])));
  directed.forEach((first, at) => {
    for (let next = at + 1; next < directed.length; next++) {
      const second = directed[next];
      if (!boxesMeet(boxes[at], boxes[next]) || (reasons[first] && reasons[second])) continue;
      if (!overlaps(zones[first])(zones[second])) continue;
      const both = `the directed zones '${idOf(zones[first])}' and '${idOf(zones[second])}'`;
      for (const n of [first, second]) reasons[n] ??= `${both} overlap, which the standard forbids; they may share an edge`;
    }
  });
  return reasons;
});

const stopRefusals = remembered((stops) => {
  const uses = tally(stops.map((stop) => stop.name));
  return stops.map(({ name }) => {
    if (!name) return "it has no name";
    if (uses.get(name) > 1) return `${uses.get(name)} stations have the name '${name}'; give each its own`;
  });
});
