// Draws the site on its map. Places are in cells, and sizes on the screen in pixels.

const [STATION, REFUSED, INK] = ["#0550c8", "#d1242f", "#1f2328"];
const [LEAST_ARROW, MOST_ARROW, HEADING_ARROW] = [14, 70, 32]; // from the middle to the tip
const LEAST_SIDE = 36; // that has room for a handle in its middle

const pixels = (number) => number / view.scale;
const colourOf = (zone) => KINDS[typeOf(zone)]?.[1] ?? INK;
const placeOf = (stop) => view.toCells([stop.x, stop.y]);
const onGrid = (angle) => angle - view.origin[2];
const upright = (angle) => Math.atan(Math.tan(angle - 1e-3)) + 1e-3; // upwards, if it is vertical
const cornersOf = remembered((zone) => verticesOf(zone).map((vertex) => view.toCells(pointOf(vertex))));
const boxAbout = remembered((zone) => boxOf(cornersOf(zone)));
const centreOf = remembered((zone) => middleOf(cornersOf(zone)));
const fittingArrow = remembered((zone) => {
  const ahead = towards(onGrid(numberIn(zone.direction) || 0));
  const fits = (half) => [-1.3, 1.3].every((way) => depthIn(cornersOf(zone), plus(centreOf(zone), ahead, way * half)) > 0);
  const size = distance(...boxAbout(zone));
  return [0.3, 0.24, 0.18, 0.12, 0.06].map((share) => share * size).find(fits) ?? 0;
});

// From its tail to its tip.
function arrowOf(zone) {
  const half = clamp(fittingArrow(zone), pixels(zone === site.selected ? LEAST_ARROW : 0), pixels(MOST_ARROW));
  return [-half, half].map((length) => plus(centreOf(zone), towards(onGrid(numberIn(zone.direction) || 0)), length));
}

// Just past an arrow's tip, which it would hide.
const gripOf = (tail, tip) => plus(tip, towards(angleTo(tail, tip)), pixels(7));

// What can be dragged of the selected item.
function handles() {
  const item = site.selected;
  if (!item || tools.current !== "select") return [];
  if (site.selection.kind === "stops") {
    return [{ role: "heading", place: plus(placeOf(item), towards(onGrid(item.yaw ?? view.origin[2])), pixels(HEADING_ARROW + 7)) }];
  }
  const corners = cornersOf(item);
  const found = corners.map((place, index) => ({ role: "corner", place, index }));
  if (corners.length && isDirected(item)) found.push({ role: "arrow", place: gripOf(...arrowOf(item)) });
  sidesOf(corners).forEach((side, index) => {
    if (distance(...side) > pixels(LEAST_SIDE)) found.push({ role: "side", place: halfway(...side), index });
  });
  return found;
}

function drawArrow(pen, tail, tip, colour, width = 2) {
  const length = Math.min(pixels(11), distance(tail, tip) / 2);
  const barb = (turn) => plus(tip, towards(angleTo(tip, tail) + turn), length);
  view.stroke(pen, [tail, tip, barb(0.45), tip, barb(-0.45)], colour, width);
}

function drawLengths(pen, sides, outwards) {
  for (const [a, b] of sides.filter((side) => distance(...side) > pixels(12))) {
    const angle = angleTo(a, b);
    const place = plus(halfway(a, b), towards(angle - (outwards * Math.PI) / 2), pixels(16));
    const text = `${(distance(a, b) * view.resolution).toFixed(2)} m`;
    view.write(pen, text, place, INK, { slant: upright(angle) });
  }
}

function shortened(name) {
  const letters = [...name.replace(/\s+/g, " ")];
  const most = data.planner.MAX_LETTERS;
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : letters.join("");
}

function drawZone(pen, zone, refusal) {
  const [corners, colour, isSelected] = [cornersOf(zone), colourOf(zone), zone === site.selected];
  pen.setLineDash(refusal ? [pixels(7), pixels(5)] : []);
  view.stroke(pen, [...corners, corners[0]], refusal ? REFUSED : colour, isSelected || refusal ? 2.5 : 1.25);
  pen.setLineDash([]);
  pen.fillStyle = colour + (isSelected ? "40" : "26");
  pen.fill();
  if (!isSelected && distance(...boxAbout(zone)) < pixels(20)) return;
  let [slant, textBaseline] = [0, "middle"];
  if (isDirected(zone)) {
    const [tail, tip] = arrowOf(zone);
    drawArrow(pen, tail, tip, colour);
    if (zone.zoneType === "BIDIRECTED") drawArrow(pen, tip, tail, colour);
    [slant, textBaseline] = [upright(angleTo(tail, tip)), "bottom"];
  }
  const speed = zone.zoneType === "SPEED_LIMIT" && !refusal ? `, ${zone.maximumSpeed} m/s` : "";
  const text = (refusal ? "⚠ " : "") + shortened(idOf(zone)) + speed;
  const fits = distance(...boxAbout(zone)) > pixels(7 * text.length);
  const place = plus(centreOf(zone), towards(slant + Math.PI / 2), pixels(isDirected(zone) ? 3 : 0));
  if (fits || refusal) view.write(pen, text, place, refusal ? REFUSED : colour, { slant, textBaseline });
}

function drawStop(pen, stop, refusal, isNamed) {
  const [place, colour, isSelected] = [placeOf(stop), refusal ? REFUSED : STATION, stop === site.selected];
  const heading = onGrid(stop.yaw ?? view.origin[2]);
  if (stop.yaw !== undefined || data.isRound) {
    const body = data.body.map((corner) => plus(place, turned(corner, heading), 1 / view.resolution));
    view.stroke(pen, body, `${colour}90`, 1);
    pen.fillStyle = colour + (isSelected ? "40" : "18");
    pen.fill();
  }
  const tip = plus(place, towards(heading), pixels(isSelected ? HEADING_ARROW : 24));
  if (stop.yaw !== undefined) drawArrow(pen, place, tip, colour);
  else if (isSelected) view.stroke(pen, [place, tip], `${colour}60`, 1);
  view.dot(pen, place, "#fff", 7);
  view.dot(pen, place, colour, 5);
  const aside = plus(place, [0, pixels(Math.sin(heading) < -0.3 ? 16 : -19)]);
  if (isNamed || isSelected) view.write(pen, (refusal ? "⚠ " : "") + shortened(stop.name), aside, colour);
}

// The map's frame, which is turned if its origin is.
function drawAxes(pen, corner) {
  const origin = plus(corner, [pixels(44), pixels(44)]);
  ["x", "y"].forEach((name, n) => {
    const along = (length) => plus(origin, towards(onGrid((n * Math.PI) / 2)), pixels(length));
    drawArrow(pen, origin, along(24), "#59636e", 1.25);
    view.write(pen, name, along(33), "#59636e");
  });
}

function drawSite() {
  const pen = view.penFor(canvas);
  const half = [pixels(canvas.clientWidth / 2), pixels(canvas.clientHeight / 2)];
  const inSight = [-1, 1].map((way) => plus([view.u, view.v], half, way));
  const near = [-1.2, 1.2].map((way) => plus([view.u, view.v], half, way));
  pen.imageSmoothingQuality = "medium"; // or a large map's thin walls would break up
  view.place(pen, mapImage, data.cellsPerPixel);
  site.now.zones.items.forEach((zone, n) => {
    if (cornersOf(zone).length && boxesMeet(boxAbout(zone), near)) drawZone(pen, zone, refusalsOf("zones")[n]);
  });
  const stops = [...site.now.stops.items.entries()].filter(([, stop]) => boxesMeet([placeOf(stop), placeOf(stop)], near));
  const haveRoom = stops.length < (canvas.clientWidth * canvas.clientHeight) / 80 ** 2;
  for (const [n, stop] of stops) drawStop(pen, stop, refusalsOf("stops")[n], haveRoom);
  if (site.selection?.kind === "zones") {
    const corners = cornersOf(site.selected);
    drawLengths(pen, sidesOf(corners), Math.sign(areaOf(corners)) || 1);
  }
  if (tools.draft.length) {
    const line = view.pointer ? [...tools.draft, snapped(view.pointer)] : tools.draft;
    view.stroke(pen, line, INK, 2);
    drawLengths(pen, sidesOf(line).slice(0, -1), 1);
    tools.draft.forEach((corner, n) => view.dot(pen, corner, INK, n ? 3 : 6));
  }
  for (const { role, place } of handles()) {
    const [rim, core] = role === "side" ? [4.5, 3.5] : [6.5, 4.5];
    view.dot(pen, place, role === "side" ? "#59636e" : INK, rim);
    view.dot(pen, place, role === "corner" || role === "side" ? "#fff" : "#ffd33d", core);
  }
  drawAxes(pen, inSight[0]);
}
