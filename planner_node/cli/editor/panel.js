// The fields of the selected item, and the list of all of them. Users' text goes in as text only.

// Each type in plain words, and what it does.
const PLAIN_TYPES = {
  BLOCKED: ["Keep out", "No part of the robot enters."],
  DIRECTED: ["One way", "Drag the yellow handle to turn the arrow. Draw an aisle from wall to wall."],
  BIDIRECTED: ["Along a line, either way", "Drag the yellow handle to turn the line."],
  SPEED_LIMIT: ["Slow down", "Paths go round it when that is quicker."],
  PENALTY: ["Avoid if possible", "At 0.5 a metre costs double, and 1 is a last resort."],
  PRIORITY: ["Prefer", "Everywhere else costs more."],
  RELEASE: ["Enter only with permission", "It needs a fleet manager, so the planner keeps out."],
  LINE_GUIDED: ["Follow a guide line", "It needs a fleet manager, so the planner keeps out."],
  COORDINATED_REPLANNING: ["Replan only with permission", "It needs a fleet manager, so the planner keeps out."],
  ACTION: ["Run actions", "The planner ignores it."],
};
const PLAIN_LIMITATIONS = {
  DIRECTED: { SOFT: "Soft: any way, at a cost", RESTRICTED: "Never against the arrow", STRICT: "Strict: within 45° of it" },
  BIDIRECTED: { SOFT: "Soft: any way, at a cost", RESTRICTED: "Within 45° of the line" },
};
// The label of each number, and its slider's least and greatest.
const AMOUNTS = {
  maximumSpeed: ["Top speed, m/s", 0.05, 2],
  penaltyFactor: ["How much to avoid it", 0, 1],
  priorityFactor: ["How much to prefer it", 0, 1],
};

const amountKey = (zone) => Object.keys(FIELDS[typeOf(zone)] ?? {}).find((key) => key in AMOUNTS);
const limitationKey = (zone) => `${zone.zoneType.toLowerCase()}Limitation`;
const degrees = (angle) => `${rounded((wrapped(angle) * 180) / Math.PI, 1)}°`.replace("-180", "180");

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// What is being typed is left as it is.
function show(id, value) {
  if (control(id) !== document.activeElement || !site.step) control(id).value = value;
}

function showZone(zone) {
  const [type, key] = [typeOf(zone), amountKey(zone)];
  control("type").value = type ?? "";
  control("meaning").textContent = PLAIN_TYPES[type]?.[1] ?? "";
  control("arrow-fields").hidden = !isDirected(zone);
  control("amount-fields").hidden = !key;
  if (isDirected(zone)) {
    const choices = Object.entries(PLAIN_LIMITATIONS[type]).map(([value, words]) => new Option(words, value));
    if (control("limitation").length !== choices.length) control("limitation").replaceChildren(...choices);
    control("limitation").value = LIMITATIONS[type].find((each) => each === zone[limitationKey(zone)]) ?? "";
    control("direction").value = Number.isFinite(numberIn(zone.direction)) ? degrees(zone.direction) : "none";
  }
  if (key) {
    const [label, min, max] = AMOUNTS[key];
    control("amount-label").textContent = label;
    Object.assign(control("slider"), { min, max, value: numberIn(zone[key]) });
    show("amount", Number.isFinite(numberIn(zone[key])) ? numberIn(zone[key]) : "");
  }
}

function showStop(stop) {
  control("pose").value = `(${stop.x.toFixed(2)}, ${stop.y.toFixed(2)}) m`;
  if (stop.yaw !== undefined) control("pose").value += `, facing ${degrees(stop.yaw)}`;
  control("any-heading").checked = stop.yaw === undefined;
  control("first").disabled = site.selection.index === 0;
}

function showSelected() {
  const [item, { kind, index } = {}] = [site.selected, site.selection];
  // A hidden field would go on taking keys.
  if (!item && control("fields").contains(document.activeElement)) canvas.focus({ preventScroll: true });
  control("welcome").hidden = Boolean(item);
  control("fields").hidden = !item;
  if (!item) return;
  control("what").textContent = kind === "zones" ? "Zone" : "Station";
  control("refusal").textContent = refusalsOf(kind)[index] ? `Refused: ${refusalsOf(kind)[index]}` : "";
  control("zone-fields").hidden = kind !== "zones";
  control("stop-fields").hidden = kind !== "stops";
  show("name", nameOf(kind, item));
  (kind === "zones" ? showZone : showStop)(item);
}

function rowFor(kind, index) {
  const parts = ["swatch", "name", "detail", "refusal"].map((className) => element("span", { className }));
  const onclick = () => {
    useTool("select");
    site.select({ kind, index });
    const item = site.selected;
    if (kind === "stops" || cornersOf(item).length) view.reveal(kind === "stops" ? placeOf(item) : centreOf(item));
    refresh();
  };
  return element("button", { onclick }, ...parts);
}

function detailOf(kind, item, index) {
  const places = kind === "zones" ? cornersOf(item) : [placeOf(item)];
  const home = [view.home.slice(0, 2), view.home.slice(2)];
  if (places.length && !boxesMeet(boxOf(places), home)) return "off the map";
  return kind === "zones" ? (PLAIN_TYPES[typeOf(item)]?.[0] ?? "") : index ? "" : "start";
}

// Within the list alone. scrollIntoView would take a narrow page away from its map.
function scrollToRow(row) {
  const [inner, outer] = [row, control("lists")].map((each) => each.getBoundingClientRect());
  control("lists").scrollTop += clamp(0, inner.bottom - outer.bottom, inner.top - outer.top);
}

// Rows are kept and filled in again, so that the keyboard's focus stays.
function showList(kind) {
  const [list, { items }] = [control(kind), site.now[kind]];
  while (list.children.length > items.length) list.lastChild.remove();
  for (let index = list.children.length; index < items.length; index++) list.append(rowFor(kind, index));
  [...list.children].forEach((row, index) => {
    const [item, refusal] = [items[index], refusalsOf(kind)[index]];
    const shown = [item, refusal, item === site.selected];
    if (shown.every((each, n) => each === row.shown?.[n])) return;
    const [swatch, name, detail, why] = row.children;
    Object.assign(row, { shown, ariaCurrent: String(item === site.selected) });
    swatch.style.background = kind === "zones" ? colourOf(item) : STATION;
    name.textContent = nameOf(kind, item);
    detail.textContent = detailOf(kind, item, index);
    why.textContent = refusal ?? "";
    if (item === site.selected) scrollToRow(row);
  });
}

// `edit` gives the selected item anew. What is entered in a field at one go is one step of the history.
function onEdit(id, edit, type = "input") {
  const field = control(id);
  field.addEventListener(type, () => {
    site.replace(edit(site.selected, field), type === "input" ? field : undefined);
    refresh();
  });
  field.addEventListener("change", () => site.select(site.selection));
}

function wirePanel() {
  control("type").append(...Object.entries(PLAIN_TYPES).map(([value, [words]]) => new Option(words, value)));
  onEdit("name", (item, { value }) => {
    // A CSV's reader drops the spaces about a cell.
    const name = value.replace(/(?![\n\t])\p{Cc}/gu, "").trim();
    return { ...item, [site.selection.kind === "zones" ? "zoneId" : "name"]: name };
  });
  control("name").onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    canvas.focus({ preventScroll: true });
  };
  onEdit("type", (zone, { value }) => withType(zone, (tools.zoneType = value)));
  onEdit("limitation", (zone, { value }) => ({ ...zone, [limitationKey(zone)]: value }));
  onEdit("reverse", (zone) => ({ ...zone, direction: rounded(wrapped((numberIn(zone.direction) || 0) + Math.PI), 6) }), "click");
  for (const id of ["slider", "amount"]) {
    onEdit(id, (zone, { value }) => ({ ...zone, [amountKey(zone)]: value ? Number(value) : null }));
  }
  onEdit("any-heading", (stop, { checked }) => ({ ...stop, yaw: checked ? undefined : wrapped(view.origin[2]) }));
  control("first").onclick = () => {
    const [{ items }, { index }] = [site.now.stops, site.selection];
    site.setItems("stops", [items[index], ...items.toSpliced(index, 1)]);
    site.select({ kind: "stops", index: 0 });
    refresh();
  };
}
