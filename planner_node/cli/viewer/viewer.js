// Replays recorded events; nothing is searched here. Positions are grid coordinates, in cells.

const data = JSON.parse(document.getElementById("data").textContent);
const control = (id) => document.getElementById(id);
const clamp = (number, low, high) => Math.min(Math.max(number, low), high);
const count = (number) => number.toLocaleString("en");

const WORDS_IN_EVENT = 5; // KEPT in recording.py
const PLAY_SECONDS = 8;
const HOLD_SECONDS = 1; // on the grid paths, before the smoothed ones
const RIM = 16; // pixels about a fitted map
const LINE_PIXELS = 30;
const [LEAST_ZOOM, MOST_PIXELS_FOR_CELL] = [0.7, 200];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOMS = { "+": 1.25, "=": 1.25, "-": 0.8 };
const OPEN = [32, 184, 166, 255];
// One step past the longest search, so that each smoothed path follows its grid path.
const longest = Math.max(...data.runs.map((run) => run.steps));
const lastStep = longest + 1;

let step = lastStep;
let playing = false;
let view;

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
    const map = Object.assign(new Image(), { src: run.map });
    await map.decode();
    return new Panel(run, map, await Trace.of(run));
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
    this.touches = new Map(); // where each finger, or the held mouse, last was
    this.canvas.onpointerdown = (event) => this.onDown(event);
    this.canvas.onpointermove = (event) => this.onMove(event);
    this.canvas.onpointerup = this.canvas.onpointercancel = (event) => this.touches.delete(event.pointerId);
    this.canvas.onkeydown = (event) => this.onKey(event);
    this.canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    const sheet = Object.assign(document.createElement("canvas"), { width: 1, height: 1 });
    this.sampler = sheet.getContext("2d", { willReadFrequently: true });
  }

  write(selector, text) {
    this.element.querySelector(selector).textContent = text;
  }

  under(event) {
    const box = this.canvas.getBoundingClientRect();
    return [
      view.u + (event.clientX - box.left - box.width / 2) / view.scale,
      view.v - (event.clientY - box.top - box.height / 2) / view.scale,
    ];
  }

  onDown(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.touches.set(event.pointerId, event);
    this.onMove(event);
  }

  onMove(event) {
    const last = this.touches.get(event.pointerId);
    const other = [...this.touches.values()].find((touch) => touch !== last);
    if (last) {
      const share = 1 / this.touches.size;
      pan(share * (last.clientX - event.clientX), share * (last.clientY - event.clientY));
      const from = (touch) => Math.hypot(touch.clientX - other.clientX, touch.clientY - other.clientY);
      if (other && from(last)) zoom(from(event) / from(last), this.under(other));
      this.touches.set(event.pointerId, event);
    }
    view.pointer = this.under(event);
    view.showsCursor = event.pointerType !== "mouse";
    last || view.showsCursor ? draw() : panels.forEach((panel) => panel.tell());
  }

  onWheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode ? LINE_PIXELS : 1;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      pan(event.deltaX * pixels, 0);
    } else {
      // A trackpad's pinch comes as small steps with the control key.
      const amount = -event.deltaY * pixels * (event.ctrlKey ? 0.01 : 0.002);
      zoom(Math.exp(clamp(amount, -0.3, 0.3)), this.under(event));
    }
    view.pointer = this.under(event);
    draw();
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [u, v] = (view.pointer ?? data.ends[0]).map((position) => Math.floor(position) + 0.5);
    const way = ARROWS[event.key];
    if (way) {
      const cells = event.shiftKey ? 10 : 1;
      view.pointer = [u + way[0] * cells, v + way[1] * cells];
      view.showsCursor = true;
      const [x, y] = [(view.pointer[0] - view.u) * view.scale, (view.v - view.pointer[1]) * view.scale];
      const [width, height] = [this.canvas.clientWidth * 0.45, this.canvas.clientHeight * 0.45];
      pan(x - clamp(x, -width, width), y - clamp(y, -height, height));
    } else if (event.key in ZOOMS) {
      zoom(ZOOMS[event.key], view.pointer ?? [view.u, view.v]);
    } else if (event.key === "0") {
      fit();
    } else {
      return;
    }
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
    const [x0, y0, yaw] = data.origin;
    const x = x0 + data.resolution * (u * Math.cos(yaw) - v * Math.sin(yaw));
    const y = y0 + data.resolution * (u * Math.sin(yaw) + v * Math.cos(yaw));
    const what = this.describe(Math.floor(u), Math.floor(v));
    this.write(".pointer", `(${x.toFixed(2)}, ${y.toFixed(2)}) m: ${what}`);
  }

  draw() {
    const { canvas, run, trace } = this;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.translate(canvas.width / 2, canvas.height / 2);
    pen.scale(view.scale * devicePixelRatio, -view.scale * devicePixelRatio);
    pen.translate(-view.u, -view.v);
    const place = (image, left, bottom, side) => {
      pen.imageSmoothingEnabled = view.scale * side < 1;
      pen.drawImage(image, left * side, bottom * side, image.width * side, image.height * side);
    };
    const stroke = (corners, colour, width) => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: width / view.scale, lineJoin: "round" });
      pen.beginPath();
      corners?.forEach((corner) => pen.lineTo(...corner));
      pen.stroke();
    };
    place(this.map, 0, 0, run.cellsPerPixel);
    trace.paintUpTo(step);
    if (trace.length) place(trace.canvas, trace.left, trace.bottom, trace.side);
    for (const { outline, arrow, colour } of data.zones) {
      stroke([...outline, outline[0]], colour, 1);
      pen.fillStyle = `${colour}26`;
      pen.fill();
      stroke(arrow, colour, 2);
    }
    data.zones.forEach((zone) => writeName(pen, zone));
    if (step >= run.steps) stroke(run.unsmoothed?.corners, "#b3246b", 1.5);
    if (step === lastStep) {
      run.path?.bodies.forEach((body) => stroke(body, "#0550c880", 1));
      stroke(run.path?.corners, "#0550c8", 2.5);
    }
    data.ends.forEach((end, index) => {
      pen.fillStyle = index ? "#d1242f" : "#1a9e4b";
      pen.beginPath();
      pen.arc(...end, 5 / view.scale, 0, 2 * Math.PI);
      pen.fill();
    });
    if (view.showsCursor && view.pointer) {
      const half = Math.max(0.5, 5 / view.scale);
      const [u, v] = view.pointer.map((position) => Math.floor(position) + 0.5 - half);
      Object.assign(pen, { strokeStyle: "#1f2328", lineWidth: 1.5 / view.scale });
      pen.strokeRect(u, v, 2 * half, 2 * half);
    }
    this.tell();
  }
}

function writeName(pen, { text, colour, middle, slant, arrow }) {
  pen.save();
  pen.translate(...middle);
  pen.rotate(slant);
  pen.scale(1 / view.scale, -1 / view.scale);
  const textBaseline = arrow.length ? "bottom" : "middle";
  Object.assign(pen, { font: "12px system-ui", textAlign: "center", textBaseline });
  Object.assign(pen, { fillStyle: colour, strokeStyle: "#ffffffb0", lineWidth: 3 });
  pen.strokeText(text, 0, -2);
  pen.fillText(text, 0, -2);
  pen.restore();
}

function draw() {
  control("scrub").value = step;
  control("play").textContent = playing ? "Pause" : "Play";
  control("position").value = `step ${count(Math.min(step, longest))} of ${count(longest)}`;
  panels.forEach((panel) => panel.draw());
}

function fittedView() {
  const [left, bottom, right, top] = data.home;
  const { clientWidth, clientHeight } = panels.reduce((a, b) =>
    b.canvas.clientHeight < a.canvas.clientHeight ? b : a,
  ).canvas;
  const scale = Math.min((clientWidth - RIM) / (right - left), (clientHeight - RIM) / (top - bottom));
  return { u: (left + right) / 2, v: (bottom + top) / 2, scale: Math.max(scale, 1e-3), isFitted: true };
}

function fit() {
  view = fittedView();
  draw();
}

// By pixels of the screen. The middle of the view stays on the map.
function pan(x, y) {
  const [left, bottom, right, top] = data.home;
  view.u = clamp(view.u + x / view.scale, left, right);
  view.v = clamp(view.v - y / view.scale, bottom, top);
  view.isFitted &&= !x && !y;
}

function zoom(factor, [u, v]) {
  const least = fittedView().scale * LEAST_ZOOM;
  factor = clamp(view.scale * factor, least, Math.max(least, MOST_PIXELS_FOR_CELL)) / view.scale;
  Object.assign(view, { u: u + (view.u - u) / factor, v: v + (view.v - v) / factor, isFitted: false });
  view.scale *= factor;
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
control("fit").onclick = fit;
fit();
const onResize = new ResizeObserver(() => {
  if (view.isFitted) Object.assign(view, fittedView());
  draw();
});
panels.forEach((panel) => onResize.observe(panel.canvas));
window.onresize = () => {
  view.pointer = undefined;
  draw();
};
