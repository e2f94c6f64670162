// Replays recorded events; nothing is searched here. Positions are grid coordinates, in cells.

const data = JSON.parse(document.getElementById("data").textContent);
const control = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en");

const WORDS_IN_EVENT = 5; // KEPT in recording.py
const PLAY_SECONDS = 8;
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

  describe(u, v) {
    const { every } = this.run;
    const [column, row] = [u, v].map((position) => Math.floor(position / every) * every);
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
    if (!closedAt) return "not reached";
    return `closed at step ${count(closedAt)}, g ${g.toFixed(3)}, expanded without needing h`;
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
    for (const [name, path] of [["unsmoothed", run.unsmoothed], ["smoothed", run.path]]) {
      if (path) figures.push(`${name}: cost ${path.cost.toFixed(2)}, ${path.length.toFixed(2)} m`);
    }
    this.write(".figures", figures.join(" · "));
    const notes = [
      run.failure,
      run.showsReach && "The robot can reach the green region.",
      run.every > 1 && `Thinned: one cell is shown for each ${run.every} × ${run.every}.`,
      !run.steps && !run.failure && "The straight line is free and cheapest, so nothing was searched.",
    ];
    this.write(".note", notes.filter(Boolean).join(" "));
    this.canvas.onpointermove = (event) => this.onMove(event);
    this.canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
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

  onMove(event) {
    if (event.buttons) {
      view.u -= event.movementX / view.scale;
      view.v += event.movementY / view.scale;
    }
    view.pointer = this.under(event);
    event.buttons ? draw() : panels.forEach((panel) => panel.tell());
  }

  onWheel(event) {
    event.preventDefault();
    const [u, v] = this.under(event);
    const zoom = event.deltaY < 0 ? 1.25 : 0.8;
    Object.assign(view, { u: u + (view.u - u) / zoom, v: v + (view.v - v) / zoom });
    view.scale *= zoom;
    draw();
  }

  tell() {
    if (!view.pointer) return;
    const [u, v] = view.pointer;
    const [x0, y0, yaw] = data.origin;
    const x = x0 + data.resolution * (u * Math.cos(yaw) - v * Math.sin(yaw));
    const y = y0 + data.resolution * (u * Math.sin(yaw) + v * Math.cos(yaw));
    this.write(".pointer", `(${x.toFixed(2)}, ${y.toFixed(2)}) m: ${this.trace.describe(u, v)}`);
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
    const stroke = (path, colour, width) => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: width / view.scale, lineJoin: "round" });
      pen.beginPath();
      path?.corners.forEach((corner) => pen.lineTo(...corner));
      pen.stroke();
    };
    place(this.map, 0, 0, run.cellsPerPixel);
    trace.paintUpTo(step);
    if (trace.length) place(trace.canvas, trace.left, trace.bottom, trace.side);
    if (step >= run.steps) stroke(run.unsmoothed, "#b3246b", 1.5);
    if (step > run.steps) stroke(run.path, "#0550c8", 2.5);
    data.ends.forEach((end, index) => {
      pen.fillStyle = index ? "#d1242f" : "#1a9e4b";
      pen.beginPath();
      pen.arc(...end, 5 / view.scale, 0, 2 * Math.PI);
      pen.fill();
    });
    this.tell();
  }
}

function draw() {
  control("scrub").value = step;
  control("play").textContent = playing ? "Pause" : "Play";
  control("position").value = `step ${count(Math.min(step, longest))} of ${count(longest)}`;
  panels.forEach((panel) => panel.draw());
}

function fit() {
  const [left, bottom, right, top] = data.home;
  const { clientWidth, clientHeight } = panels[0].canvas;
  const scale = 0.97 * Math.min(clientWidth / (right - left), clientHeight / (top - bottom));
  view = { u: (left + right) / 2, v: (bottom + top) / 2, scale };
  draw();
}

function pauseAt(wanted) {
  [playing, step] = [false, Math.max(0, Math.min(wanted, lastStep))];
  draw();
}

function play() {
  let [position, before] = [step < lastStep ? step : 0, performance.now()];
  const turn = (playing = {});
  requestAnimationFrame(function frame() {
    if (playing !== turn) return;
    const now = performance.now();
    position += (control("speed").value * lastStep * (now - before)) / 1000 / PLAY_SECONDS;
    [step, before] = [Math.floor(position), now];
    if (step >= lastStep) return pauseAt(lastStep);
    draw();
    requestAnimationFrame(frame);
  });
}

const panels = await Promise.all(data.runs.map(Panel.of));
const main = document.querySelector("main");
main.style.gridTemplateColumns = `repeat(${Math.ceil(Math.sqrt(panels.length))}, 1fr)`;
main.append(...panels.map((panel) => panel.element));
control("scrub").max = lastStep;
control("scrub").oninput = (event) => pauseAt(event.target.valueAsNumber);
control("play").onclick = () => (playing ? pauseAt(step) : play());
control("back").onclick = () => pauseAt(step - 1);
control("forward").onclick = () => pauseAt(step + 1);
control("fit").onclick = window.onresize = fit;
fit();
