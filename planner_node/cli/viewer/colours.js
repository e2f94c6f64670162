// What is drawn over the map: each thing's colour, and its name in the legend.

const ink = (name, colour, shape = "line") => ({ name, colour, shape });

// Keys of 1 and -1 are a sense: from the start or from the goal. A tree's inner keys are gears.
const INKS = {
  start: ink("start", "#1a9e4b", "dot"),
  goal: ink("goal", "#d1242f", "dot"),
  open: ink("open", "#20b8a6", "area"),
  closed: {
    1: { ...ink("closed, early to late", "#8cc4f5", "area"), late: "#2f74d0" },
    [-1]: { ...ink("closed, from the goal", "#b5d66b", "area"), late: "#5c8a14" },
  },
  flood: {
    1: ink("flood from the start", "#8cc4f5", "area"),
    [-1]: ink("flood from the goal", "#b5d66b", "area"),
  },
  tree: {
    1: { 1: ink("start's tree, forwards", "#008a7c"), [-1]: ink("start's tree, in reverse", "#6f42d6") },
    [-1]: { 1: ink("goal's tree, forwards", "#e07000"), [-1]: ink("goal's tree, in reverse", "#8f1d21") },
  },
  found: ink("what the phase found", "#111111"),
  toBeat: ink("the path to beat", "#0550c8", "dashes"),
  gridPath: ink("grid path", "#b3246b"),
  path: ink("path", "#0550c8"),
  reversing: ink("reversing", "#bf3989"),
  cusp: ink("cusp", "#bf3989", "diamond"),
  body: ink("body, with a line to its front", "#0550c8", "box"),
  stop: ink("stopped here", "#d1242f", "ring"),
};

const partsOf = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

// Fills a list with one entry for each name.
function writeLegend(list, inks) {
  for (const { name, colour, late, shape } of new Map(inks.map((each) => [each.name, each])).values()) {
    const [entry, swatch] = ["span", "i"].map((tag) => document.createElement(tag));
    swatch.className = shape;
    swatch.style.color = colour;
    if (late) swatch.style.background = `linear-gradient(90deg, ${colour}, ${late})`;
    entry.append(swatch, name);
    list.append(entry);
  }
}
