// One run: its map, its search as far as the timeline has come, and its words.

const EARLIER = 0.35; // the alpha of a search that is not the subject
const FREE = /^(floor|soft cost|slow|reachable)/; // the kinds of cell that a search may enter

class Panel {
  static async of(run) {
    const stages = await Promise.all(run.stages.map((stage) => stageOf(stage, run.cellsPerPixel)));
    return new Panel(run, await decoded(run.map), stages);
  }

  constructor(run, map, stages) {
    Object.assign(this, { run, map, stages, inSight: [] });
    this.element = document.querySelector("template").content.firstElementChild.cloneNode(true);
    this.canvas = this.element.querySelector("canvas");
    this.element.dataset.steps = run.steps;
    this.element.classList.toggle("best", run.isBest);
    this.write("h2", run.label);
    this.write(".figures", run.figures);
    this.write(".note", run.notes);
    this.sampler = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  }

  // Those that it draws with at some time. Each type of zone has its own entry in the legend.
  get inks() {
    const { gridPath, path, body, stop, kinds } = this.run;
    return [
      ...this.stages.flatMap((stage) => stage.inks),
      this.stages.some((stage) => stage.found) && INKS.found,
      this.stages.some((stage) => stage.toBeat) && INKS.toBeat,
      gridPath && INKS.gridPath,
      path && INKS.path,
      path?.reversing.length && INKS.reversing,
      path?.cusps.length && INKS.cusp,
      body && INKS.body,
      stop && INKS.stop,
      ...Object.entries(kinds).filter(([, name]) => name !== "closed zone").map(([colour, name]) => ink(name, colour, "area")),
    ].filter(Boolean);
  }

  write(selector, text) {
    this.element.querySelector(selector).textContent = text;
  }

  // Brings the stages to a moment of the timeline. Only those in sight keep a drawing.
  moveTo({ chapter, step, isOver }) {
    const hasBegun = ({ place }) => place[0] < chapter || (place[0] === chapter && (place[1] < step || !place[1]));
    const stepIn = ({ place }) => (isOver || place[0] < chapter ? Infinity : step - place[1]);
    const stage = isOver ? this.stages[this.run.underResult] : this.stages.findLast(hasBegun);
    const inSight = stage?.inSight.map((index) => this.stages[index]) ?? [];
    for (const gone of this.inSight.filter((each) => !inSight.includes(each))) {
      Object.assign(gone, { shown: 0, drawing: undefined });
    }
    inSight.forEach((each) => each.showUpTo(stepIn(each)));
    const isDone = !stage || stepIn(stage) >= stage.steps;
    Object.assign(this, { inSight, stage, isOver, isDone });
  }

  kindAt(place) {
    const [x, y] = place.map((cells) => Math.floor(cells / this.run.cellsPerPixel));
    if (x < 0 || y < 0 || x >= this.map.width || y >= this.map.height) return "off the map";
    this.sampler.drawImage(this.map, x, y, 1, 1, 0, 0, 1, 1);
    const parts = this.sampler.getImageData(0, 0, 1, 1).data;
    return Object.entries(this.run.kinds).find(([colour]) => partsOf(colour).every((part, n) => part === parts[n]))[1];
  }

  // By the latest stage in sight that knows of the place.
  describe(place) {
    const kind = this.kindAt(place);
    for (const stage of this.inSight.toReversed()) {
      const told = stage.describe(place);
      if (!told || (told.isStandIn && !FREE.test(kind))) continue;
      return this.stages.length > 1 ? { ...told, text: `${stage.name}: ${told.text}` } : told;
    }
    if (!FREE.test(kind) || this.stage?.kind !== "cells") return { text: kind };
    return { text: `${kind}, not reached, or leapt over` };
  }

  draw() {
    const { run, stage } = this;
    const pen = view.penFor(this.canvas);
    view.place(pen, this.map, run.cellsPerPixel);
    for (const each of this.inSight.toSorted((a, b) => (a.kind === "moves") - (b.kind === "moves"))) {
      const isSubject = this.isOver ? !(run.body && run.path) : each === stage;
      pen.globalAlpha = isSubject ? 1 : EARLIER;
      each.draw(pen);
    }
    pen.globalAlpha = 1;
    drawZones(pen);
    pen.setLineDash([6 / view.scale, 4 / view.scale]);
    if (!this.isOver) view.stroke(pen, stage?.toBeat, INKS.toBeat.colour, 2);
    pen.setLineDash([]);
    if (this.isDone && !this.isOver) view.stroke(pen, stage?.found, INKS.found.colour, 2);
    if (this.isDone && stage === this.stages.at(-1)) view.stroke(pen, run.gridPath, INKS.gridPath.colour, 1.5);
    if (!this.isDone && stage.kind === "moves" && stage.shown) {
      this.drawBody(pen, stage.poseOf(stage.shown - 1), stage.inkOf(stage.shown - 1).colour);
    }
    if (this.isOver && run.path) this.drawPath(pen);
    else data.ends.forEach((end) => this.drawBody(pen, end));
    data.ends.forEach((end, index) => view.dot(pen, end.slice(0, 2), (index ? INKS.goal : INKS.start).colour, 5));
    if (this.isOver && run.stop) this.drawStop(pen);
    this.drawPointer(pen);
  }

  drawPath(pen) {
    const { corners, reversing, cusps, ends, between } = this.run.path;
    between.forEach((pose) => this.drawBody(pen, pose, `${INKS.body.colour}50`, false));
    view.stroke(pen, corners, INKS.path.colour, 2.5);
    pen.lineCap = "round";
    reversing.forEach((step) => view.stroke(pen, step, INKS.reversing.colour, 3));
    const size = 6 / view.scale;
    for (const [u, v] of cusps) {
      view.stroke(pen, [[u - size, v], [u, v - size], [u + size, v], [u, v + size], [u - size, v]], "#ffffff", 2);
      pen.fillStyle = INKS.cusp.colour;
      pen.fill();
    }
    [...ends, ...cusps].forEach((pose) => this.drawBody(pen, pose));
  }

  // A round robot has none, nor has an end with no yaw.
  drawBody(pen, [u, v, yaw], colour = INKS.body.colour, hasNose = true) {
    if (!this.run.body || yaw === undefined) return;
    pen.save();
    pen.translate(u, v);
    pen.rotate(yaw);
    view.stroke(pen, this.run.body.outline, colour, 1.2);
    if (hasNose) view.stroke(pen, [[0, 0], [this.run.body.nose, 0]], "#23272e", 1.5);
    pen.restore();
  }

  drawStop(pen) {
    const [u, v] = this.run.stop;
    for (const [colour, width] of [["#ffffff", 6], [INKS.stop.colour, 3]]) {
      Object.assign(pen, { strokeStyle: colour, lineWidth: width / view.scale });
      pen.beginPath();
      pen.arc(u, v, 13 / view.scale, 0, 2 * Math.PI);
      pen.stroke();
    }
    view.write(pen, INKS.stop.name, [u, v + 22 / view.scale], INKS.stop.colour);
  }

  drawPointer(pen) {
    if (!view.pointer) return this.write(".pointer", "");
    const [{ text, pose }, [x, y]] = [this.describe(view.pointer), view.toMetres(view.pointer)];
    this.write(".pointer", `(${x.toFixed(2)}, ${y.toFixed(2)}) m: ${text}`);
    if (pose) this.drawBody(pen, pose, "#1f2328");
    if (view.hasMouse) return;
    const half = Math.max(0.5, 5 / view.scale);
    const [u, v] = view.pointer.map((position) => Math.floor(position) + 0.5 - half);
    Object.assign(pen, { strokeStyle: "#1f2328", lineWidth: 1.5 / view.scale });
    pen.strokeRect(u, v, 2 * half, 2 * half);
  }
}

function drawZones(pen) {
  for (const { outline, arrow, colour } of data.zones) {
    view.stroke(pen, [...outline, outline[0]], colour, 1);
    pen.fillStyle = `${colour}26`;
    pen.fill();
    view.stroke(pen, arrow, colour, 2);
  }
  for (const { text, colour, middle, slant, arrow } of data.zones) {
    view.write(pen, text, middle, colour, { slant, textBaseline: arrow.length ? "bottom" : "middle" });
  }
}
