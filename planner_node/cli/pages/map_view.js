// The part of a map that is in sight, on one canvas or several. A place is [u, v], in cells of the
// grid, so a map with a rotated origin is shown upright.

const data = JSON.parse(document.getElementById("data").textContent);
const control = (id) => document.getElementById(id);
const clamp = (number, low, high) => Math.min(Math.max(number, low), high);

const RIM = 16; // pixels about a fitted map
const LINE_PIXELS = 30;
const [LEAST_ZOOM, MOST_PIXELS_FOR_CELL] = [0.7, 200];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOMS = { "+": 1.25, "=": 1.25, "-": 0.8 };

async function decoded(src) {
  const image = Object.assign(new Image(), { src });
  await image.decode();
  return image;
}

class MapView {
  // `onChange` must draw again. `onPoint(event)` is told when only `pointer` has moved.
  constructor({ resolution, origin, home }, canvases, onChange, onPoint) {
    Object.assign(this, { resolution, origin, home, canvases, onChange, onPoint });
    this.touches = new Map(); // where each finger, or the held mouse, last was
    Object.assign(this, this.fitted());
    const resizes = new ResizeObserver(() => {
      if (this.isFitted) Object.assign(this, this.fitted());
      onChange();
    });
    for (const canvas of canvases) {
      resizes.observe(canvas);
      canvas.onpointerdown = (event) => this.onDown(event);
      canvas.onpointermove = (event) => this.onMove(event);
      canvas.onpointerup = canvas.onpointercancel = (event) => this.touches.delete(event.pointerId);
      canvas.addEventListener("wheel", (event) => this.onWheel(event), { passive: false });
    }
    window.addEventListener("resize", () => {
      this.pointer = undefined;
      onChange();
    });
  }

  toMetres([u, v]) {
    const [x, y, yaw] = this.origin;
    const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
    return [x + this.resolution * (u * cos - v * sin), y + this.resolution * (u * sin + v * cos)];
  }

  toCells([x, y]) {
    const [east, north] = [x - this.origin[0], y - this.origin[1]].map((metres) => metres / this.resolution);
    const [cos, sin] = [Math.cos(this.origin[2]), Math.sin(this.origin[2])];
    return [cos * east + sin * north, cos * north - sin * east];
  }

  under(event) {
    const box = event.target.getBoundingClientRect();
    return [
      this.u + (event.clientX - box.left - box.width / 2) / this.scale,
      this.v - (event.clientY - box.top - box.height / 2) / this.scale,
    ];
  }

  fitted() {
    const [left, bottom, right, top] = this.home;
    const least = (side) => Math.min(...this.canvases.map((canvas) => canvas[side])) - RIM;
    const scale = Math.min(least("clientWidth") / (right - left), least("clientHeight") / (top - bottom));
    return { u: (left + right) / 2, v: (bottom + top) / 2, scale: Math.max(scale, 1e-3), isFitted: true };
  }

  fit() {
    Object.assign(this, this.fitted(), { pointer: undefined });
    this.onChange();
  }

  // By pixels of the screen. The middle of the view stays on the map.
  pan(x, y) {
    const [left, bottom, right, top] = this.home;
    this.u = clamp(this.u + x / this.scale, left, right);
    this.v = clamp(this.v - y / this.scale, bottom, top);
    this.isFitted &&= !x && !y;
  }

  zoom(factor, [u, v] = this.pointer ?? [this.u, this.v]) {
    const least = this.fitted().scale * LEAST_ZOOM;
    factor = clamp(this.scale * factor, least, Math.max(least, MOST_PIXELS_FOR_CELL)) / this.scale;
    Object.assign(this, { u: u + (this.u - u) / factor, v: v + (this.v - v) / factor, isFitted: false });
    this.scale *= factor;
  }

  // Pans by as little as brings a place into sight.
  reveal([u, v]) {
    const [x, y] = [(u - this.u) * this.scale, (this.v - v) * this.scale];
    const [width, height] = [this.canvases[0].clientWidth * 0.45, this.canvases[0].clientHeight * 0.45];
    this.pan(x - clamp(x, -width, width), y - clamp(y, -height, height));
  }

  onDown(event) {
    event.target.setPointerCapture(event.pointerId);
    this.touches.set(event.pointerId, event);
    this.onMove(event);
  }

  onMove(event) {
    const last = this.touches.get(event.pointerId);
    const other = [...this.touches.values()].find((touch) => touch !== last);
    if (last) {
      const share = 1 / this.touches.size;
      this.pan(share * (last.clientX - event.clientX), share * (last.clientY - event.clientY));
      const from = (touch) => Math.hypot(touch.clientX - other.clientX, touch.clientY - other.clientY);
      if (other && from(last)) this.zoom(from(event) / from(last), this.under(other));
      this.touches.set(event.pointerId, event);
    }
    this.pointer = this.under(event);
    this.hasMouse = event.pointerType === "mouse";
    last ? this.onChange() : this.onPoint(event);
  }

  onWheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode ? LINE_PIXELS : 1;
    if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.pan(event.deltaX * pixels, 0);
    } else {
      // A trackpad's pinch comes as small steps with the control key.
      const amount = -event.deltaY * pixels * (event.ctrlKey ? 0.01 : 0.002);
      this.zoom(Math.exp(clamp(amount, -0.3, 0.3)), this.under(event));
    }
    this.pointer = this.under(event);
    this.onChange();
  }

  // + and − zoom, and 0 fits.
  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "0") this.fit();
    else if (event.key in ZOOMS) this.zoom(ZOOMS[event.key]);
    else return;
    event.preventDefault();
    this.onChange();
  }

  // Clears a canvas, and gives a pen that draws on it in cells.
  penFor(canvas) {
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.translate(canvas.width / 2, canvas.height / 2);
    pen.scale(this.scale * devicePixelRatio, -this.scale * devicePixelRatio);
    pen.translate(-this.u, -this.v);
    return pen;
  }

  // A pixel of the image is `side` cells across. `left` and `bottom` are in its pixels.
  place(pen, image, side, left = 0, bottom = 0) {
    pen.imageSmoothingEnabled = this.scale * side < 1;
    pen.drawImage(image, left * side, bottom * side, image.width * side, image.height * side);
  }

  // The path stays in the pen, to be filled. Widths and radii are pixels of the screen.
  stroke(pen, corners, colour, width) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: width / this.scale, lineJoin: "round" });
    pen.beginPath();
    corners?.forEach((corner) => pen.lineTo(...corner));
    pen.stroke();
  }

  dot(pen, place, colour, radius) {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(...place, radius / this.scale, 0, 2 * Math.PI);
    pen.fill();
  }

  write(pen, text, place, colour, { slant = 0, textBaseline = "middle" } = {}) {
    pen.save();
    pen.translate(...place);
    pen.rotate(slant);
    pen.scale(1 / this.scale, -1 / this.scale);
    Object.assign(pen, { font: "12px system-ui", textAlign: "center", textBaseline });
    Object.assign(pen, { fillStyle: colour, strokeStyle: "#ffffffb0", lineWidth: 3 });
    pen.strokeText(text, 0, -2);
    pen.fillText(text, 0, -2);
    pen.restore();
  }
}
