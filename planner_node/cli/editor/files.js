// Opening and saving, and the command that checks what was saved.

const FORMATS = {
  zones: { read: readZones, write: zonesText, type: "application/json" },
  stops: { read: readStops, write: stopsText, type: "text/csv" },
};

const paths = new WeakMap(); // of each state of a file that is on disk
const takenNames = new Set();
const blank = site.now;

const isUnsaved = (kind) => site.now[kind] !== blank[kind] && !paths.has(site.now[kind]);

function notify(text) {
  control("notice").append(element("p", {}, text));
}

function opened(kind, { name, path = name, text }) {
  const file = { ...FORMATS[kind].read(text, (notice) => notify(`${name}: ${notice}`)), name };
  paths.set(file, path);
  takenNames.add(name); // it may have been downloaded too
  return file;
}

async function textOf(file) {
  if (file.size > MAX_BYTES) throw new Error(`it has over ${count(MAX_BYTES)} bytes`);
  if (/\.ya?ml$/i.test(file.name)) throw new Error("give a YAML to the edit command, as its map or its --stops");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Error("this is not UTF-8 text; save it as UTF-8");
  }
}

async function openFiles(files) {
  control("notice").replaceChildren();
  for (const file of files) {
    try {
      const text = await textOf(file);
      const kind = /\.json$/i.test(file.name) || /^\s*\{/.test(text) ? "zones" : "stops";
      const read = opened(kind, { name: file.name, text });
      if (isUnsaved(kind) && !confirm(`Open ${file.name} in place of what you have not saved?`)) continue;
      site.change({ [kind]: read });
      site.select(undefined);
    } catch (error) {
      notify(`${file.name} was not opened: ${error.message}`);
    }
  }
  refresh();
}

// A browser does not replace a download, but renames the new one. `check` would then read the old.
function nextName(kind) {
  const { name } = site.now[kind];
  let next = name;
  for (let number = 2; takenNames.has(next); number++) next = name.replace(/(\.\w+)?$/, `-${number}$1`);
  return next;
}

function save(kind) {
  control("notice").replaceChildren();
  const file = site.now[kind];
  const blob = new Blob([FORMATS[kind].write(file)], { type: FORMATS[kind].type });
  const index = refusalsOf(kind).findIndex(Boolean);
  const why = blob.size > MAX_BYTES ? `it has over ${count(MAX_BYTES)} bytes` : refusalsOf(kind)[index];
  if (index >= 0) control(kind).children[index].click();
  // A name is soon mended, but a set of zones may have to be put aside half mended.
  if (why && kind === "stops") return notify(`The stations were not saved: ${why}`);
  if (why && !confirm(`The planner will refuse these zones: ${why}.\n\nSave them all the same?`)) return;
  const link = element("a", { href: URL.createObjectURL(blob), download: nextName(kind) });
  link.click();
  takenNames.add(link.download);
  paths.set(file, link.download);
  site.select(site.selection);
  refresh();
}

function shellWord(word) {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}

function checkCommand() {
  const path = (kind) => (paths.get(site.now[kind]) ?? nextName(kind)).replace(/^-/, "./-");
  const zones = site.now.zones === blank.zones ? [] : ["--zones", path("zones")];
  const words = ["python", "-m", "planner_node", "check", data.mapPath, path("stops"), ...zones, ...data.options];
  return words.map(shellWord).join(" ");
}

function showFiles() {
  for (const kind of Object.keys(FORMATS)) {
    control(`save-${kind}`).classList.toggle("due", isUnsaved(kind));
    control(`save-${kind}`).disabled = site.now[kind] === blank[kind];
  }
  const refused = Object.keys(FORMATS).flatMap(refusalsOf).filter(Boolean).length;
  const advice = [
    [refused, `Mend the ${refused} marked in red first.`],
    [!site.now.stops.items.length, "Place the stations first. Each is checked from the first, and back."],
    [Object.keys(FORMATS).some(isUnsaved), "Save, and then run this in the folder that you saved to."],
    [true, "Run this in the folder of the files. If the browser renamed one, use that name."],
  ];
  control("advice").textContent = advice.find(([applies]) => applies)[1];
  if (control("command").textContent !== checkCommand()) control("command").textContent = checkCommand();
}

function wireFiles() {
  for (const [kind, file] of Object.entries(data.files)) {
    try {
      site.now = { ...site.now, [kind]: opened(kind, file) };
    } catch (error) {
      notify(`${file.name} was not opened: ${error.message}`);
    }
  }
  for (const kind of Object.keys(FORMATS)) control(`save-${kind}`).onclick = () => save(kind);
  control("open").onclick = () => control("chooser").click();
  control("chooser").onchange = ({ target }) => {
    openFiles([...target.files]);
    target.value = ""; // so that the same file can be chosen again
  };
  control("copy").onclick = () => {
    getSelection().selectAllChildren(control("command"));
    navigator.clipboard.writeText(checkCommand());
  };
  window.ondragover = (event) => event.preventDefault();
  window.ondrop = (event) => {
    event.preventDefault();
    openFiles([...event.dataTransfer.files]);
  };
  window.onbeforeunload = (event) => {
    if (tools.draft.length || Object.keys(FORMATS).some(isUnsaved)) event.preventDefault();
  };
}
