// Joins the parts to the page and the keyboard.

const HINTS = {
  select: "Drag the map to move it, and scroll or pinch to zoom.",
  rectangle: "Drag from one corner to the opposite one.",
  polygon: "Click each corner, and then the first again.",
  station: "Press where the robot stands, and drag the way that it faces.",
  zones: "Drag a corner, or a side's middle to add one. Double-click removes one. Shift moves one corner alone.",
  stops: "Drag the station to move it, or the yellow handle to turn it.",
};
const TOOL_KEYS = { v: "select", r: "rectangle", p: "polygon", s: "station" };

const canvas = document.querySelector("canvas");
const mapImage = await decoded(data.map);
const view = new MapView(data.frame, [canvas], redraw, redraw);
let frame; // the one that has been asked for

// However many events come between two frames, the map is drawn once.
function redraw() {
  const place = view.pointer && view.toMetres(view.pointer);
  control("pointer").value = place ? `x ${place[0].toFixed(2)} m, y ${place[1].toFixed(2)} m` : "";
  frame ??= requestAnimationFrame(() => {
    frame = undefined;
    const isSelecting = tools.current === "select";
    const under = (find) => isSelecting && view.pointer && find(view.pointer, pixels(GRIP.mouse));
    canvas.style.cursor = under(handleAt) ? "pointer" : under(itemAt) ? "move" : isSelecting ? "grab" : "";
    drawSite();
  });
}

function refresh() {
  for (const name of Object.values(TOOL_KEYS)) control(name).ariaPressed = String(name === tools.current);
  control("undo").disabled = !site.past.length && !tools.draft.length;
  control("redo").disabled = !site.future.length;
  control("hint").textContent = HINTS[(tools.current === "select" && site.selection?.kind) || tools.current];
  showSelected();
  Object.keys(FORMATS).forEach(showList);
  showFiles();
  redraw();
}

const ACTIONS = {
  undo: () => (tools.draft.length ? tools.draft.pop() : site.undo()),
  redo: () => site.redo(),
  delete: () => (tools.draft.length ? tools.draft.pop() : site.selected && site.remove()),
  fit: () => view.fit(),
  "zoom-in": () => view.zoom(1.5, [view.u, view.v]),
  "zoom-out": () => view.zoom(1 / 1.5, [view.u, view.v]),
  ...Object.fromEntries(Object.values(TOOL_KEYS).map((name) => [name, () => useTool(name)])),
};

function nudge([u, v], steps) {
  if (!site.selected) return view.pan(40 * u * steps, -40 * v * steps);
  site.replace(moved(site.selected, [u * steps * STEP, v * steps * STEP]), nudge);
}

function escape() {
  if (press) return abandonPress();
  useTool("select");
  site.select(undefined);
}

// What a key does, if anything.
function actionOf(event) {
  const key = event.key.toLowerCase();
  if (key === "escape") return escape;
  if (press) return () => {}; // the browser's own undo would change the name field
  if (event.altKey) return undefined;
  if (event.ctrlKey || event.metaKey) return { z: event.shiftKey ? ACTIONS.redo : ACTIONS.undo, y: ACTIONS.redo }[key];
  if (event.target.matches("textarea, [type=number]")) return undefined;
  if (event.key in ARROWS && event.target.matches("input, select")) return undefined;
  if (key === "delete" || key === "backspace") return ACTIONS.delete;
  if (key === "enter" && tools.draft.length) return finishPolygon;
  if (event.key in ARROWS) return () => nudge(ARROWS[event.key], event.shiftKey ? 10 : 1);
  if (key === "0" || key in ZOOMS) return () => view.onKey(event);
  return ACTIONS[TOOL_KEYS[key]];
}

function run(action) {
  action();
  refresh();
}

window.onkeydown = (event) => {
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  run(action);
};
for (const [id, action] of Object.entries(ACTIONS)) control(id).onclick = () => run(action);
window.addEventListener("pointerdown", (event) => event.target === canvas && onPress(event), { capture: true });
canvas.addEventListener("pointermove", (event) => press && run(() => onDrag(event)));
canvas.addEventListener("pointerup", onRelease);
canvas.addEventListener("pointercancel", () => run(abandonPress));
canvas.ondblclick = onDoubleClick;
canvas.oncontextmenu = (event) => event.preventDefault(); // the other buttons pan with any tool
wirePanel();
wireFiles();
refresh();
