// One stage's recorded events, as recording.py lays them out. Nothing is searched here.

const count = (number) => number.toLocaleString("en");

const OVER_THE_MAP = 150; // the alpha of a closed cell, so that soft cost shows through
const NEAR_PIXELS = 8; // from the pointer to a pose
const TREE_INKS = [1, -1].flatMap((gear) => [INKS.tree[1][gear], INKS.tree[-1][gear]]);

async function stageOf(told, cellsPerPixel) {
  const bytes = Uint8Array.from(atob(told.events), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  return new (told.kind === "moves" ? Moves : Squares)(told, buffer, cellsPerPixel);
}

// Each field of the events is an array: `step`, `u`, `v`, `g` and so on.
class Stage {
  constructor(told, buffer) {
    Object.assign(this, told);
    this.length = buffer.byteLength / 4 / told.fields.length;
    told.fields.forEach((name, index) => {
      this[name] = new (name === "step" ? Uint32Array : Float32Array)(buffer, 4 * index * this.length, this.length);
    });
    this.shown = 0; // events that have been added to the drawing
  }

  showUpTo(step) {
    if (!this.shown || this.step[this.shown - 1] > step) {
      this.shown = 0;
      this.clear();
    }
    while (this.shown < this.length && this.step[this.shown] <= step) this.add(this.shown++);
  }

  // The number by which the search ordered an event, and how it came to that.
  sumOf(index) {
    const [g, h, f, turning] = [this.g[index], this.h[index], this.f[index], this.turning?.[index] ?? 0];
    const named = (name, value) => `${name}\u00a0${value.toFixed(3)}`;
    let estimate = turning ? `(${named("h", h)} + ${named("turning", turning)})` : named("h", h);
    const weight = Number(((f - g) / (h + turning)).toFixed(2));
    if (this.isBalanced && this.kind === "cells") {
      estimate = `(${estimate} − ${named("h back", Math.abs(h - 2 * (f - g)))}) / 2`;
    } else if (h + turning > 0 && weight !== 1) {
      estimate = `${weight} × ${estimate}`;
    }
    return `${named("f", f)} = ${named("g", g)} + ${estimate}`;
  }

  stepOf(index) {
    return `step ${count(this.place[1] + this.step[index])}`;
  }
}

// The cells of a 2D search, or the points and blocks of a flood, as an image.
class Squares extends Stage {
  constructor(told, buffer, cellsPerPixel) {
    super(told, buffer);
    const least = (array) => array.reduce((a, b) => Math.min(a, b), Infinity);
    const most = (array) => array.reduce((a, b) => Math.max(a, b), 0);
    this.pixel = Math.max(least(this.side) * this.every, cellsPerPixel); // in cells
    const rim = most(this.side) * this.every;
    [this.left, this.bottom] = [this.u, this.v].map((axis) => Math.floor((least(axis) - rim) / this.pixel));
    [this.right, this.top] = [this.u, this.v].map((axis) => Math.ceil((most(axis) + rim) / this.pixel));
    this.senses = [1, -1].filter((sense) => this.sense.includes(sense));
  }

  get inks() {
    if (this.kind === "flood") return this.senses.map((sense) => INKS.flood[sense]);
    return [INKS.open, ...this.senses.map((sense) => INKS.closed[sense])];
  }

  clear() {
    const size = this.length ? [this.right - this.left + 1, this.top - this.bottom + 1] : [1, 1];
    this.drawing = new ImageData(...size);
  }

  colourOf(index) {
    const sense = this.sense[index];
    if (this.kind === "flood") return [...partsOf(INKS.flood[sense].colour), OVER_THE_MAP];
    if (!Number.isNaN(this.f[index])) return [...partsOf(INKS.open.colour), 255];
    const [{ colour, late }, share] = [INKS.closed[sense], this.step[index] / this.steps];
    const last = partsOf(late);
    return [...partsOf(colour).map((part, n) => part + share * (last[n] - part)), OVER_THE_MAP];
  }

  add(index) {
    const [side, colour] = [this.side[index], this.colourOf(index)];
    const x = Math.floor((this.u[index] - side / 2 + 0.01) / this.pixel) - this.left;
    const y = Math.floor((this.v[index] - side / 2 + 0.01) / this.pixel) - this.bottom;
    const across = Math.ceil((side * this.every) / this.pixel);
    for (let row = y; row < y + across; row++) {
      for (let column = x; column < x + across; column++) {
        this.drawing.data.set(colour, 4 * (row * this.drawing.width + column));
      }
    }
  }

  draw(pen) {
    const sheet = new OffscreenCanvas(this.drawing.width, this.drawing.height);
    sheet.getContext("2d").putImageData(this.drawing, 0, 0);
    if (this.length) view.place(pen, sheet, this.pixel, this.left, this.bottom);
  }

  // What is known so far of the square at a place; undefined if nothing is.
  describe(place) {
    const told = this.describeKept(place);
    if (told || this.every === 1 || this.kind === "flood") return told;
    const kept = place.map((at) => at - (Math.floor(at) % this.every));
    const shown = this.describeKept(kept);
    return shown && { text: `left out by thinning; the cell shown here is ${shown.text}`, isStandIn: true };
  }

  describeKept([u, v]) {
    let opened, closed;
    for (let index = 0; index < this.shown; index++) {
      const half = this.side[index] / 2;
      const [across, up] = [u - this.u[index], v - this.v[index]];
      if (across < -half || across >= half || up < -half || up >= half) continue;
      if (Number.isNaN(this.f[index])) {
        if (this.sense[index] === this.sense[opened]) closed = index;
      } else if (opened === undefined || this.g[index] < this.g[opened]) {
        [opened, closed] = [index, undefined];
      }
    }
    if (opened === undefined) return undefined;
    let state = closed === undefined ? "open" : `closed at ${this.stepOf(closed)}`;
    if (this.kind === "flood") state = "reached";
    if (this.senses.length > 1) state += this.sense[opened] > 0 ? " from the start" : " from the goal";
    return { text: `${state}, ${this.sumOf(opened)}` };
  }
}

// The moves of the two trees, as curves.
class Moves extends Stage {
  inkOf(index) {
    return INKS.tree[this.sense[index]][this.gear[index] || 1];
  }

  get inks() {
    const used = new Set(Array.from(this.gear, (_, index) => this.inkOf(index)));
    return TREE_INKS.filter((each) => used.has(each));
  }

  poseOf(index) {
    return [this.u[index], this.v[index], this.yaw[index]];
  }

  clear() {
    this.drawing = new Map(TREE_INKS.toReversed().map((each) => [each, new Path2D()])); // forwards on top
  }

  // An arc is drawn as the parabola that has the same tangents at its ends.
  add(index) {
    const [curves, [u, v]] = [this.drawing.get(this.inkOf(index)), this.poseOf(index)];
    const [across, up] = [(u - this.parentU[index]) / 2, (v - this.parentV[index]) / 2];
    const bulge = Math.tan(this.turn[index] / 2);
    curves.moveTo(this.parentU[index], this.parentV[index]);
    curves.quadraticCurveTo(u - across + bulge * up, v - up - bulge * across, u, v);
  }

  draw(pen) {
    pen.lineWidth = 1 / view.scale / devicePixelRatio; // any wider is many times slower to draw
    for (const [{ colour }, curves] of this.drawing) {
      pen.strokeStyle = colour;
      pen.stroke(curves);
    }
  }

  describe([u, v]) {
    let [nearest, least] = [undefined, NEAR_PIXELS / view.scale];
    for (let index = 0; index < this.shown; index++) {
      const distance = Math.hypot(this.u[index] - u, this.v[index] - v);
      if (distance < least) [nearest, least] = [index, distance];
    }
    if (nearest === undefined) return undefined;
    const pose = this.poseOf(nearest);
    const yaw = pose[2] + view.origin[2];
    const facing = `yaw ${Math.atan2(Math.sin(yaw), Math.cos(yaw)).toFixed(2)}`;
    const tree = this.sense[nearest] > 0 ? "start's tree" : "goal's tree";
    if (!this.g[nearest]) return { pose, text: `the root of the ${tree}, ${facing}` };
    const gear = ["in reverse", "by a turn on the spot", "forwards"][this.gear[nearest] + 1];
    return { pose, text: `${tree}, ${gear}, ${facing}, opened at ${this.stepOf(nearest)}, ${this.sumOf(nearest)}` };
  }
}
