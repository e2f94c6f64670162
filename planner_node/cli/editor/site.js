// The site, its history, and what is selected. A state is replaced and never changed.

const site = {
  // Each is a file: its `items`, the `rest` of what it holds, and the `name` to save it under.
  now: { zones: { items: [], name: "zones.json" }, stops: { items: [], name: "stations.csv" } },
  past: [],
  future: [],
  selection: undefined, // { kind: "zones" or "stops", index }
  step: undefined, // changes in a row that have the same one are undone together

  get selected() {
    return this.now[this.selection?.kind]?.items[this.selection.index];
  },

  select(selection) {
    [this.selection, this.step] = [selection, undefined];
  },

  change(files, step = {}) {
    if (step !== this.step) this.past.push({ now: this.now, selection: this.selection });
    Object.assign(this, { now: { ...this.now, ...files }, future: [], step });
  },

  setItems(kind, items, step) {
    this.change({ [kind]: { ...this.now[kind], items } }, step);
  },

  add(kind, item, step) {
    this.setItems(kind, [...this.now[kind].items, item], step);
    this.selection = { kind, index: this.now[kind].items.length - 1 };
  },

  replace(item, step) {
    const { kind, index } = this.selection;
    this.setItems(kind, this.now[kind].items.with(index, item), step);
  },

  remove() {
    const { kind, index } = this.selection;
    this.setItems(kind, this.now[kind].items.toSpliced(index, 1));
    this.select(undefined);
  },

  travel(from, to) {
    if (!from.length) return;
    to.push({ now: this.now, selection: this.selection });
    Object.assign(this, from.pop(), { step: undefined });
  },

  undo() {
    this.travel(this.past, this.future);
  },

  redo() {
    this.travel(this.future, this.past);
  },

  // As if it had never been taken.
  abandon(step) {
    if (step === this.step) this.travel(this.past, []);
  },
};

const nameOf = (kind, item) => (kind === "zones" ? idOf(item) : item.name);
const refusalsOf = (kind) => (kind === "zones" ? zoneRefusals : stopRefusals)(site.now[kind].items);

function freshName(kind, word) {
  const taken = new Set(site.now[kind].items.map((item) => nameOf(kind, item)));
  let number = 1;
  while (taken.has(`${word} ${number}`)) number++;
  return `${word} ${number}`;
}
