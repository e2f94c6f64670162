// Puts the panels on the page, and joins the controls and the keys to them.

const RESULT = { name: "Result", about: "What the planner returned." };

function draw() {
  const { chapter, step, steps, isOver, playing } = timeline;
  control("scrub").value = timeline.notch;
  control("play").textContent = playing ? "Pause" : "Play";
  control("position").value = isOver ? "the result" : `step ${count(step)} of ${count(steps)}`;
  for (const list of [control("phases"), control("about")]) {
    [...list.children].forEach((child, index) => (child.ariaCurrent = index === chapter));
  }
  for (const panel of panels) {
    panel.moveTo(timeline);
    panel.draw();
  }
}

function movePointer(way, cells) {
  const from = view.pointer ?? data.ends[0].slice(0, 2);
  view.pointer = from.map((at, axis) => Math.floor(at) + 0.5 + way[axis] * cells);
  view.hasMouse = false;
  view.reveal(view.pointer);
  draw();
}

// Wherever the focus is, but for the keys that the control with the focus has a use for.
function onKey(event) {
  const { key, target } = event;
  const way = ARROWS[key];
  const isTaken = target.matches("select") ? way || key === " " : target.matches("button, summary") && key === " ";
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  if (way && target === control("scrub")) timeline.stepBy(way[0] + way[1]);
  else if (way) movePointer(way, event.shiftKey ? 10 : 1);
  else if (key in KEYS) KEYS[key]();
  else return view.onKey(event);
  event.preventDefault();
}

const KEYS = {
  " ": () => timeline.playOrPause(() => control("speed").value),
  ",": () => timeline.stepBy(-1),
  ".": () => timeline.stepBy(1),
  "[": () => timeline.pauseAt(timeline.chapter - 1),
  "]": () => timeline.pauseAt(timeline.chapter + (timeline.step === timeline.steps)),
};

const panels = await Promise.all(data.runs.map(Panel.of));
const timeline = new Timeline(data.chapters, panels.length > 1, draw);
const main = document.querySelector("main");
main.style.setProperty("--columns", Math.ceil(Math.sqrt(panels.length)));
main.append(...panels.map((panel) => panel.element));
[...data.chapters, RESULT].forEach(({ name, about }, chapter) => {
  const button = Object.assign(document.createElement("button"), { textContent: name, title: name });
  button.onclick = (event) => {
    timeline.pauseAt(chapter);
    if (event.detail) button.blur(); // after a click, so that the space bar plays
  };
  control("phases").append(button);
  control("about").append(Object.assign(document.createElement("p"), { textContent: `${name}. ${about}` }));
});
control("about").hidden = panels.length > 1;
writeLegend(control("legend"), [
  ...(data.runs.some((run) => run.isBest) ? [ink(data.whyBest, "#1a7f37", "box")] : []),
  INKS.start,
  INKS.goal,
  ...panels.flatMap((panel) => panel.inks),
  ...data.zones.map((zone) => ink(zone.kind, zone.colour, "zone")),
  ink("unknown", "#c9ced4", "area"), // as is all that lies off the map
]);
for (const id of ["play", "back", "forward", "scrub"]) control(id).disabled = !data.chapters.length;
control("scrub").max = timeline.end;
control("scrub").oninput = (event) => timeline.pauseAtNotch(event.target.valueAsNumber);
control("play").onclick = KEYS[" "];
control("back").onclick = KEYS[","];
control("forward").onclick = KEYS["."];
control("fit").onclick = () => view.fit();
document.onkeydown = onKey;
const view = new MapView(data.frame, panels.map((panel) => panel.canvas), draw, draw);
draw();
