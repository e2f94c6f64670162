// Replays recorded events; nothing is searched here. Positions are grid coordinates, in cells.

const count = (number) => number.toLocaleString("en");

const WORDS_IN_EVENT = 5; // KEPT in recording.py
const PLAY_SECONDS = 8;
const HOLD_SECONDS = 1; // on the grid paths, before the smoothed ones
const OPEN = [32, 184, 166, 255];
// One step past the longest search, so that each smoothed path follows its grid path.
const longest = Math.max(...data.runs.map((run) => run.steps));
const lastStep = longest + 1;

let step = lastStep;
let playing = false;

class Trace {
  static async of(run) {
    const bytes = Uint8Array.from(atob(run.events), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Trace(run, await new Response(stream).arrayBuffer());
  }

  constructor(run, buffer) {
    this.run = run;
    this.whole = new Uint32Array(buffer);
    this.real = new Float32Array(buffer);
    this.length = this.whole.length / WORDS_IN_EVENT;
    this.side = Math.max(run.every, run.cellsPerPixel); // cells to a pixel
    [this.left, this.bottom] = [Infinity, Infinity];
    let [right, top] = [0, 0];
    for (let index = 0; index < this.length; index++) {
      const [x, y] = this.pixelOf(index);
      [this.left, this.bottom] = [Math.min(this.left, x), Math.min(this.bottom, y)];
      [right, top] = [Math.max(right, x), Math.max(top, y)];
    }
    this.canvas = document.createElement("canvas");
    this.canvas.width = Math.max(right - this.left + 1, 1);
    this.canvas.height = Math.max(top - this.bottom + 1, 1);
    this.pixels = new ImageData(this.canvas.width, this.canvas.height);
    this.shown = 0; // events painted
  }

  event(index) {
    const at = index * WORDS_IN_EVENT;
    const [step, column, row] = [this.whole[at], this.whole[at + 1], this.whole[at + 2]];
    const [g, f] = [this.real[at + 3], this.real[at + 4]];
    return { step, column, row, g, f, closed: Number.isNaN(f) };
  }

  pixelOf(index) {
    const { column, row } = this.event(index);
    return [Math.floor(column / this.side), Math.floor(row / this.side)];
  }

  paintUpTo(step) {
    if (this.shown && this.event(this.shown - 1).step > step) {
      this.pixels.data.fill(0);
      this.shown = 0;
    }
    for (; this.shown < this.length; this.shown++) {
      const event = this.event(this.shown);
      if (event.step > step) break;
      const late = event.step / this.run.steps;
      const colour = event.closed ? [60 + 90 * late, 130 - 90 * late, 230 - 20 * late, 90] : OPEN;
      const [x, y] = this.pixelOf(this.shown);
      this.pixels.data.set(colour, 4 * ((y - this.bottom) * this.canvas.width + x - this.left));
    }
    this.canvas.getContext("2d").putImageData(this.pixels, 0, 0);
  }

  // Of one cell, as far as it is painted; undefined if it has no event.
  describe(column, row) {
    let closedAt = 0;
    let g;
    for (let index = this.shown - 1; index >= 0; index--) {
      const event = this.event(index);
      if (event.column !== column || event.row !== row) continue;
      g ??= event.g;
      if (event.closed) {
        closedAt ||= event.step;
      } else if (event.g === g) {
        const state = closedAt ? `closed at step ${count(closedAt)}` : "open";
        return `${state}, g ${g.toFixed(3)}, h ${(event.f - g).toFixed(3)}, f ${event.f.toFixed(3)}`;
      }
    }
    return closedAt ? `closed at step ${count(closedAt)}, g ${g.toFixed(3)}` : undefined;
  }
}

class Panel {
  static async of(run) {
    return new Panel(run, await decoded(run.map), await Trace.of(run));
  }

  constructor(run, map, trace) {
    Object.assign(this, { run, map, trace });
    this.element = document.querySelector("template").content.firstElementChild.cloneNode(true);
    this.canvas = this.element.querySelector("canvas");
    this.element.dataset.steps = run.steps;
    this.write("h2", run.label);
    const figures = [`${count(run.steps)} expanded`];
    for (const [name, path] of [["grid path", run.unsmoothed], ["smoothed", run.path]]) {
      if (path) figures.push(`${name}: cost ${path.cost.toFixed(2)}, ${path.length.toFixed(2)} m`);
    }
    this.write(".figures", figures.join(" · "));
    const notes = [
      run.failure,
      run.showsReach && "The robot can reach the green region.",
      run.every > 1 && `Thinned: one cell is shown for each ${run.every} × ${run.every}.`,
      run.ignoresSoftCost && "It ignores soft cost, so its path is shorter and dearer.",
      run.isShaped && run.steps && "A 2D search comes first, and then any in x, y and heading.",
      !run.steps && !run.failure && "The direct way is free and cheapest, so nothing was searched.",
    ];
    this.write(".note", notes.filter(Boolean).join(" "));
    this.canvas.onkeydown = (event) => this.onKey(event);
    const sheet = Object.assign(document.createElement("canvas"), { width: 1, height: 1 });
    this.sampler = sheet.getContext("2d", { willReadFrequently: true });
  }

  write(selector, text) {
    this.element.querySelector(selector).textContent = text;
  }

  onKey(event) {
    const way = ARROWS[event.key];
    if (!way || event.ctrlKey || event.metaKey || event.altKey) return view.onKey(event);
    const cells = event.shiftKey ? 10 : 1;
    view.pointer = (view.pointer ?? data.ends[0]).map((at, axis) => Math.floor(at) + 0.5 + way[axis] * cells);
    view.hasMouse = false;
    view.reveal(view.pointer);
    event.preventDefault();
    draw();
  }

  kindAt(column, row) {
    const [x, y] = [column, row].map((cells) => Math.floor(cells / this.run.cellsPerPixel));
    if (x < 0 || y < 0 || x >= this.map.width || y >= this.map.height) return "off the map";
    this.sampler.drawImage(this.map, x, y, 1, 1, 0, 0, 1, 1);
    const colour = this.sampler.getImageData(0, 0, 1, 1).data;
    return Object.keys(data.kinds).find((name) => data.kinds[name].every((part, n) => part === colour[n]));
  }

  describe(column, row) {
    const { every } = this.run;
    const kind = this.kindAt(column, row);
    const told = this.trace.describe(column, row);
    if (told || !["floor", "soft cost", "slow in the speed mask", "reachable"].includes(kind)) return told ?? kind;
    if (column % every === 0 && row % every === 0) return "not reached, or leapt over";
    const shown = this.trace.describe(column - (column % every), row - (row % every));
    return `left out by thinning${shown ? `; the cell shown here is ${shown}` : ""}`;
  }

  tell() {
    if (!view.pointer) return this.write(".pointer", "");
    const [u, v] = view.pointer;
    const [x, y] = view.toMetres(view.pointer);
    const what = this.describe(Math.floor(u), Math.floor(v));
    this.write(".pointer", `(${x.toFixed(2)}, ${y.toFixed(2)}) m: ${what}`);
  }

  draw() {
    const { canvas, run, trace } = this;
    const pen = view.penFor(canvas);
    const stroke = (...line) => view.stroke(pen, ...line);
    view.place(pen, this.map, run.cellsPerPixel);
    trace.paintUpTo(step);
    if (trace.length) view.place(pen, trace.canvas, trace.side, trace.left, trace.bottom);
    for (const { outline, arrow, colour } of data.zones) {
      stroke([...outline, outline[0]], colour, 1);
      pen.fillStyle = `${colour}26`;
      pen.fill();
      stroke(arrow, colour, 2);
    }
    for (const { text, colour, middle, slant, arrow } of data.zones) {
      view.write(pen, text, middle, colour, { slant, textBaseline: arrow.length ? "bottom" : "middle" });
    }
    if (step >= run.steps) stroke(run.unsmoothed?.corners, "#b3246b", 1.5);
    if (step === lastStep) {
      run.path?.bodies.forEach((body) => stroke(body, "#0550c880", 1));
      stroke(run.path?.corners, "#0550c8", 2.5);
    }
    data.ends.forEach((end, index) => view.dot(pen, end, index ? "#d1242f" : "#1a9e4b", 5));
    if (view.pointer && !view.hasMouse) {
      const half = Math.max(0.5, 5 / view.scale);
      const [u, v] = view.pointer.map((position) => Math.floor(position) + 0.5 - half);
      Object.assign(pen, { strokeStyle: "#1f2328", lineWidth: 1.5 / view.scale });
      pen.strokeRect(u, v, 2 * half, 2 * half);
    }
    this.tell();
  }
}

function draw() {
  control("scrub").value = step;
  control("play").textContent = playing ? "Pause" : "Play";
  control("position").value = `step ${count(Math.min(step, longest))} of ${count(longest)}`;
  panels.forEach((panel) => panel.draw());
}

function pauseAt(wanted) {
  [playing, step] = [false, Math.max(0, Math.min(wanted, lastStep))];
  draw();
}

function play() {
  // In a comparison, time goes by the logarithm of the step, so that a short search is seen too.
  const [toTime, toStep] = panels.length > 1 ? [Math.log1p, Math.expm1] : [Number, Number];
  const whole = toTime(longest) || 1;
  let [share, before, held] = [step < lastStep ? toTime(step) / whole : 0, performance.now(), 0];
  const turn = (playing = {});
  requestAnimationFrame(function frame() {
    if (playing !== turn) return;
    const now = performance.now();
    const seconds = Math.min((now - before) / 1000, HOLD_SECONDS / 4);
    if (share >= 1 && (held += seconds) > HOLD_SECONDS) return pauseAt(lastStep);
    share += (control("speed").value * seconds) / PLAY_SECONDS;
    [step, before] = [share >= 1 ? longest : Math.round(toStep(share * whole)), now];
    draw();
    requestAnimationFrame(frame);
  });
}

const panels = await Promise.all(data.runs.map(Panel.of));
const main = document.querySelector("main");
main.style.setProperty("--columns", Math.ceil(Math.sqrt(panels.length)));
main.append(...panels.map((panel) => panel.element));
for (const [kind, colour] of new Map(data.zones.map((zone) => [zone.kind, zone.colour]))) {
  const [entry, swatch] = ["span", "i"].map((tag) => document.createElement(tag));
  swatch.style.background = colour;
  entry.append(swatch, kind);
  control("legend").lastElementChild.before(entry);
}
control("scrub").max = lastStep;
control("scrub").oninput = (event) => pauseAt(event.target.valueAsNumber);
control("play").onclick = () => (playing ? pauseAt(step) : play());
control("back").onclick = () => pauseAt(step - 1);
control("forward").onclick = () => pauseAt(step + 1);
control("fit").onclick = () => view.fit();
const canvases = panels.map((panel) => panel.canvas);
const view = new MapView(data.frame, canvases, draw, () => panels.forEach((panel) => panel.tell()));
draw();
