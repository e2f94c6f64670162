// What pressing and dragging on the map does with each tool. What no tool takes pans the view.

const GRIP = { mouse: 9, pen: 12, touch: 18 }; // pixels within which a handle is taken
const MAGNET = 7; // pixels within which a corner sticks to another zone
const SLOP = 4; // pixels that a click may slip
const MAGNET_ANGLE = 0.07; // radians within which an arrow sticks to a multiple of 45°, or to a side
const STEP = 1 / Math.max(1, Math.round(data.frame.resolution / 0.05)); // cells to which corners are rounded

const tools = {
  current: "select",
  lastTwo: [], // that were pressed with
  draft: [], // a polygon's corners so far
  zoneType: "BLOCKED", // of the next zone
};
let press; // the pointer that is down: its `event`, its `last` one, and what a `drag` or a `click` does

const inSteps = (place) => place.map((cells) => Math.round(cells / STEP) * STEP);

function at(place, places = 4) {
  const [x, y] = view.toMetres(place).map((metres) => rounded(metres, places));
  return { x, y };
}

// To another zone's corner or side, so that the two can share an edge; otherwise to the grid.
function snapped(place) {
  const reach = pixels(MAGNET);
  const about = [-reach, reach].map((way) => plus(place, [way, way]));
  const isNear = (zone) => zone !== site.selected && cornersOf(zone).length && boxesMeet(boxAbout(zone), about);
  const outlines = site.now.zones.items.filter(isNear).map(cornersOf);
  const onSides = outlines.flatMap(sidesOf).map((side) => nearestOnSide(inSteps(place), side));
  const nearest = (points) => least(points.filter((point) => distance(point, place) < reach), (point) => distance(point, place));
  return nearest(outlines.flat()) ?? nearest(onSides) ?? inSteps(place);
}

// Radians in the map's frame.
function aimed(from, to, sides = []) {
  const angle = angleTo(from, to);
  const magnets = sides.flatMap(([a, b]) => [angleTo(a, b), angleTo(b, a)]);
  magnets.push(Math.round(angle / (Math.PI / 4)) * (Math.PI / 4));
  const off = (magnet) => Math.abs(wrapped(magnet - angle));
  const best = least(magnets, off);
  return rounded(wrapped((off(best) < MAGNET_ANGLE ? best : angle) + view.origin[2]), 6);
}

function useTool(name) {
  Object.assign(tools, { current: name, draft: [] });
  if (name !== "select") site.select(undefined);
}

function newZone(corners, zoneId = freshName("zones", "zone")) {
  return withType({ zoneId, vertices: corners.map((corner) => at(corner)) }, tools.zoneType);
}

// Only the corners that have moved are written anew.
function withCorners(zone, corners) {
  const isStill = (n) => distance(corners[n], cornersOf(zone)[n]) < 1e-6;
  return { ...zone, vertices: verticesOf(zone).map((vertex, n) => (isStill(n) ? vertex : { ...vertex, ...at(corners[n]) })) };
}

function moved(item, by) {
  if (site.selection.kind === "stops") return { ...item, ...at(plus(placeOf(item), by), 2) };
  return withCorners(item, cornersOf(item).map((corner) => plus(corner, inSteps(by))));
}

// The opposite corner stays, and the sides keep their directions.
function stretched(corners, index, place) {
  const fixed = corners[(index + 2) % 4];
  return corners.map((corner, n) => {
    if (n % 2 === index % 2) return n === index ? place : fixed;
    const along = towards(angleTo(fixed, corner));
    return plus(fixed, along, dot(minus(place, fixed), along));
  });
}

function finishPolygon() {
  if (tools.draft.length < 3) return;
  site.add("zones", anticlockwise(newZone(tools.draft)));
  useTool("select");
}

function handleAt(place, grip) {
  const gap = (handle) => distance(handle.place, place);
  return least(handles().filter((handle) => gap(handle) < grip), gap);
}

// A station before a zone, and a small zone before one that it lies in.
function itemAt(place, grip) {
  const [stops, zones] = [site.now.stops.items, site.now.zones.items];
  const gap = (n) => distance(placeOf(stops[n]), place);
  const stop = least([...stops.keys()].filter((n) => gap(n) < grip), gap);
  if (stop !== undefined) return { kind: "stops", index: stop };
  const under = [...zones.keys()].filter((n) => depthIn(cornersOf(zones[n]), place) > -grip / 3);
  const index = least(under, (n) => Math.abs(areaOf(cornersOf(zones[n]))));
  return index === undefined ? undefined : { kind: "zones", index };
}

// Each gives the item as it is once that handle is at a place.
const DRAGGED = {
  heading: (stop, place) => ({ ...stop, yaw: aimed(placeOf(stop), place) }),
  arrow: (zone, place) => ({ ...zone, direction: aimed(centreOf(zone), place, sidesOf(cornersOf(zone))) }),
  side: (zone, place, index) => ({ ...zone, vertices: verticesOf(zone).toSpliced(index + 1, 0, at(snapped(place))) }),
  corner(zone, place, index, { shiftKey }) {
    const [corners, to] = [cornersOf(zone), snapped(place)];
    return withCorners(zone, isRectangle(corners) && !shiftKey ? stretched(corners, index, to) : corners.with(index, to));
  },
};

// Each tool is told of a press, and says what a drag from there does, and what a click does.
// A whole drag is one step of the history.
const PRESSED = {
  select(start, grip, step) {
    const handle = handleAt(start, grip);
    const found = handle ? site.selection : itemAt(start, grip);
    if (!found) return { click: () => site.select(undefined) };
    site.select(found);
    const item = site.selected;
    return {
      drag(place, event) {
        const dragged = handle ? DRAGGED[handle.role](item, place, handle.index, event) : moved(item, minus(place, start));
        site.replace(handle?.index === undefined ? dragged : anticlockwise(dragged), step);
      },
    };
  },

  rectangle(start, grip, step) {
    const [from, zoneId] = [snapped(start), freshName("zones", "zone")];
    return {
      drag(place) {
        const to = snapped(place);
        const corners = [from, [to[0], from[1]], to, [from[0], to[1]]];
        if (from[0] === to[0] || from[1] === to[1]) return;
        const isWide = distance(from, corners[1]) >= distance(from, corners[3]);
        // The first of its longest sides, and so its arrow, runs the way of the drag.
        const zone = anticlockwise(newZone(isWide ? corners : [from, corners[3], to, corners[1]], zoneId));
        site.step === step ? site.replace(zone, step) : site.add("zones", zone, step);
      },
    };
  },

  polygon: (place, grip) => ({
    click() {
      const isAt = (corner) => corner && distance(corner, place) < grip;
      if (isAt(tools.draft[0]) || isAt(tools.draft.at(-1))) finishPolygon();
      else tools.draft.push(snapped(place));
    },
  }),

  station(start, grip, step) {
    const stop = { name: freshName("stops", "station"), ...at(start, 2) };
    site.add("stops", stop, step);
    return { drag: (place) => site.replace(DRAGGED.heading(stop, place), step) };
  },
};

function abandonPress() {
  if (press) site.abandon(press.step);
  press = undefined;
}

// This hears of a press before the view does.
function onPress(event) {
  if (press) {
    // A second finger: both now pan and zoom.
    if (press.drag) view.onDown(press.last);
    abandonPress();
  } else if (event.button === 0 && event.isPrimary) {
    const [step, grip] = [{}, pixels(GRIP[event.pointerType] ?? GRIP.mouse)];
    tools.lastTwo = [tools.lastTwo[1], tools.current];
    press = { event, last: event, step, ...PRESSED[tools.current](view.under(event), grip, step) };
    if (press.drag) {
      canvas.setPointerCapture(event.pointerId);
      event.stopPropagation();
    }
  }
  refresh();
}

function onDrag(event) {
  if (event.pointerId !== press?.event.pointerId) return;
  press.last = event;
  press.hasMoved ||= Math.hypot(event.clientX - press.event.clientX, event.clientY - press.event.clientY) > SLOP;
  if (press.hasMoved) press.drag?.(view.under(event), event);
}

function onRelease(event) {
  if (event.pointerId !== press?.event.pointerId) return;
  if (!press.hasMoved) press.click?.();
  if (site.step === press.step) useTool("select");
  press = undefined;
  refresh();
}

function onDoubleClick(event) {
  const { role, index } = handleAt(view.under(event), pixels(GRIP.mouse)) ?? {};
  // The double click that ends a polygon is on a corner too.
  if (role !== "corner" || cornersOf(site.selected).length <= 3 || tools.lastTwo.includes("polygon")) return;
  site.replace(anticlockwise({ ...site.selected, vertices: verticesOf(site.selected).toSpliced(index, 1) }));
  refresh();
}
