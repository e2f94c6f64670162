// A CSV of stations, read as cli/stops/ reads it. A station keeps the `cells` of its row, and only
// those whose meaning has changed are written anew, in the file's own units.

const { QUATERNION, YAW_WORDS, OTHER_YAW_WORDS, NAME_WORDS, NOT_OF_A_STOP } = data.planner;
const { POSITION_WORDS, LETTER_OF_PREFIX, UNITS, SEPARATORS } = data.planner;
const [NUMBER, REMARK, NEEDS_APOSTROPHE] = ["NUMBER", "REMARK", "NEEDS_APOSTROPHE"].map(
  (name) => new RegExp(`^(?:${data.planner[name]})`, "i"),
);
const PLAIN_HEADER = ["name", "x", "y", "yaw"];

const looksNumeric = (cell) => NUMBER.test(cell.trim());
const isComment = (cells) => cells[0].startsWith("#") && (cells[0].trim() === "#" || !cells.some(looksNumeric));
const isFilled = (cell) => Boolean(cell.trim());

function refuse(row, why) {
  throw new Error(`line ${row.line}: ${why}`);
}

function separatorOf(text) {
  const bare = text.replace(new RegExp(data.planner.QUOTED, "g"), (cell) => (/\d/.test(cell) ? "0" : ""));
  const lines = bare.split("\n").filter((line) => /\d/.test(line) && !line.startsWith("# "));
  const has = (mark) => 2 * lines.filter((line) => line.includes(mark)).length > lines.length;
  return [...SEPARATORS].find(has) ?? ",";
}

function rowsOf(text, separator) {
  const cell = new RegExp(` *(?:"([^"]*(?:""[^"]*)*)"?)?([^${separator}\n]*)(${separator}|\n)`, "g");
  const rows = [];
  let [line, cells, raw] = [0, [], ""];
  for (const [all, quoted = "", plain, end] of text.replace(/\n?$/, "\n").matchAll(cell)) {
    cells.push(quoted.replaceAll('""', '"') + plain);
    raw += all;
    if (end !== "\n") continue;
    line += raw.split("\n").length - 1;
    rows.push({ line, cells, raw: raw.slice(0, -1) });
    [cells, raw] = [[], ""];
  }
  return rows;
}

// Its quantity, and then its unit.
function wordsOf(heading) {
  const words = heading.replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().replace(/ in (?=\w)/g, " ").match(/[a-z°θ]+/g) ?? [""];
  while (words.length > 1 && POSITION_WORDS.includes(words[0])) words.shift();
  if (words.length > 1 && Object.hasOwn(LETTER_OF_PREFIX, words[0])) {
    if (YAW_WORDS.includes(words[1])) words.shift();
    else if (/^[wxyz]$/.test(words[1])) words.splice(0, 2, LETTER_OF_PREFIX[words[0]] + words[1]);
  }
  return words;
}

// The index and the unit of each column that is read. Nothing, unless the row names x and y.
function columnsUnder(header) {
  const headings = header.cells.map(wordsOf);
  const has = (...quantities) => headings.some(([word]) => quantities.includes(word));
  if (!has("x") || !has("y")) return undefined;
  const isQuaternion = !has(...YAW_WORDS) && has("rw", "ow", ...QUATERNION);
  if (!has(...YAW_WORDS) && !isQuaternion && has("z", "rz") && headings.some((words) => words.join() === "w")) {
    refuse(header, "if z and w are a quaternion's, head them qz and qw");
  }
  const columnOf = (word) => {
    if (word === "x" || word === "y") return word;
    if (isQuaternion) return /^[qro][wxyz]$/.test(word) && `q${word[1]}`;
    return (has(...YAW_WORDS) ? YAW_WORDS : OTHER_YAW_WORDS).includes(word) && "yaw";
  };
  const [columns, labels] = [{}, []];
  headings.forEach((words, index) => {
    const [column, unit] = [columnOf(words[0]), words.slice(1).join(" ")];
    if (column in columns) refuse(header, `two columns give ${column}`);
    if (column && !Object.hasOwn(UNITS[column], unit)) {
      refuse(header, `the unit of '${header.cells[index]}' is not known; use m, rad or deg`);
    }
    if (column) columns[column] = { index, unit: UNITS[column][unit] };
    else if (NAME_WORDS.includes(words.at(-1)) && !words.some((word) => NOT_OF_A_STOP.includes(word))) labels.push(index);
  });
  if (isQuaternion && !(columns.qw && columns.qz)) refuse(header, "a quaternion needs at least its z and its w");
  if (labels.length) columns.name = { index: least(labels, (index) => NAME_WORDS.indexOf(headings[index].at(-1))) };
  return columns;
}

// numpy's: the comment just above the numbers, if it has a plain heading for each column.
function headerInAComment(every, first) {
  const comment = every.findLast((row) => row.line < first?.line && isComment(row.cells));
  const cells = comment?.cells.map((cell, n) => (n ? cell : cell.replace(/^[# ]+/, ""))).filter((cell, n) => n || cell);
  if (!cells || cells.length !== first.cells.length) return [];
  const beginsWell = [...Object.keys(UNITS), ...YAW_WORDS, ...NAME_WORDS].includes(wordsOf(cells[0])[0]);
  return beginsWell && cells.every((cell) => /^\S*( ?[([]\S+)?$/.test(cell.trim())) ? [{ ...comment, cells }] : [];
}

// A row of a file that has no header, with its cells moved to stand under PLAIN_HEADER.
function inPlainOrder(row) {
  const [first, last] = [row.cells.findIndex(looksNumeric), row.cells.findLastIndex(looksNumeric)];
  const numbers = row.cells.slice(first, last + 1);
  if (![2, 3].includes(numbers.length) || !numbers.every(looksNumeric)) {
    refuse(row, "expected x, y and perhaps yaw, or a header");
  }
  const [name = "", ...others] = [...row.cells.slice(0, first), ...row.cells.slice(last + 1)];
  return { ...row, cells: [name, numbers[0], numbers[1], numbers[2] ?? "", ...others] };
}

function stopIn(row, columns, separator) {
  const text = (name) => row.cells[columns[name]?.index]?.trim() ?? "";
  const number = (name) => {
    const plain = text(name).replace("\u2212", "-").replace(separator === "," ? "." : ",", ".");
    const value = /^[-+.\de]+$/i.test(plain) ? plain * columns[name].unit : NaN;
    return Number.isFinite(value) ? value : refuse(row, `${name} must be a number, not '${text(name).slice(0, 40)}'`);
  };
  const name = text("name").replace(/^'/, (mark) => (NEEDS_APOSTROPHE.test(text("name")) ? "" : mark));
  const stop = { name, x: number("x"), y: number("y"), cells: row.cells };
  if (text("yaw")) {
    stop.yaw = number("yaw");
    if (Math.abs(stop.yaw) > 2 * Math.PI + 0.01) refuse(row, "a yaw is in radians; for degrees, head it `yaw (deg)`");
  } else if (QUATERNION.some(text)) {
    const [w, x, y, z] = QUATERNION.map((part) => (part in columns ? number(part) : 0));
    stop.yaw = Math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z);
  }
  return stop;
}

// `items` are the stations. `rest` has the header, and the lines that are no station's.
function readStops(given) {
  const text = given.replace(/\r\n?/g, "\n");
  const separator = separatorOf(text);
  const every = rowsOf(text, separator);
  const rows = every.filter(({ cells }) => cells.some(isFilled) && !isComment(cells) && !REMARK.test(cells[0].trim()));
  const named = [...rows, ...headerInAComment(every, rows[0])].find(columnsUnder);
  const body = named ? rows.filter((row) => row.line > named.line) : rows.map(inPlainOrder);
  const header = named ?? { line: (body[0]?.line ?? Infinity) - 0.5, cells: PLAIN_HEADER };
  const columns = columnsUnder(header);
  const items = body.map((row, n) => {
    const filled = row.cells.filter(isFilled);
    if (named && row.cells.slice(named.cells.length).some(isFilled)) refuse(row, "there are more cells than the header has");
    if (separator === " " && !filled.every(looksNumeric)) refuse(row, "with names, put commas between the columns");
    if (separator === " " && named && filled.length < named.cells.filter(isFilled).length) {
      refuse(row, "there are fewer cells than the header has");
    }
    const stop = stopIn(row, columns, separator);
    return { ...stop, name: stop.name || String(n), asRead: stop };
  });
  const countsUp = [0, 1].includes(items[0]?.x) && items.every((stop, n) => "yaw" in stop && stop.x === items[0].x + n);
  if (!named && items.length > 1 && countsUp) {
    throw new Error("the first column may be x or a row number; add a header such as id,x,y");
  }
  const used = new Set([header, ...body].map((row) => row.line));
  const remarks = every.filter((row) => !used.has(row.line)).map(({ line, raw }) => {
    const before = body.findIndex((row) => row.line > line); // the station that it stands above
    return { raw, before: line < header.line ? -1 : before < 0 ? Infinity : before };
  });
  const hasDecimalComma = separator !== " " && items.some(({ cells }) => cells.some((cell) => /^\s*-?\d+,\d+\s*$/.test(cell)));
  const marks = { separator: separator === " " ? "," : separator, decimal: hasDecimalComma && separator !== "," ? "," : "." };
  return { items, rest: { header: header.cells, remarks, ...marks } };
}

function cellsOf(stop, columns, decimal) {
  const [cells, { asRead = {}, yaw }] = [[...(stop.cells ?? [])], stop];
  const put = (name, value) => {
    if (!columns[name]) return;
    const text = value === undefined ? "" : String(rounded(value / columns[name].unit, name[0] === "q" ? 6 : 4));
    cells[columns[name].index] = text.replace(".", decimal);
  };
  cells[columns.name.index] = (NEEDS_APOSTROPHE.test(stop.name) ? "'" : "") + stop.name;
  for (const name of ["x", "y", "yaw"]) if (stop[name] !== asRead[name]) put(name, stop[name]);
  if (yaw !== asRead.yaw) {
    const parts = yaw === undefined ? [] : [Math.cos(yaw / 2), 0, 0, Math.sin(yaw / 2)];
    QUATERNION.forEach((name, n) => put(name, parts[n]));
  }
  return cells;
}

function stopsText({ items, rest = {} }) {
  const { header: given = PLAIN_HEADER, remarks = [], separator = ",", decimal = "." } = rest;
  const [header, had] = [[...given], columnsUnder({ cells: given })];
  if (!had.name) header.push("name");
  if (!had.yaw && !had.qw && items.some((stop) => stop.yaw !== undefined)) header.push("yaw");
  const columns = columnsUnder({ cells: header });
  const rows = items.map((stop) => cellsOf(stop, columns, decimal));
  const width = rows.reduce((most, cells) => Math.max(most, cells.findLastIndex(Boolean) + 1), header.length);
  const needsQuotes = (cell) => cell.includes(separator) || /[";\s\p{Cc}]/u.test(cell);
  const quoted = (cell) => (needsQuotes(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const lines = [header, ...rows].map((cells) => Array.from({ length: width }, (_, n) => quoted(cells[n] ?? "")).join(separator));
  for (const { raw, before } of [...remarks].reverse()) {
    // The separator is told by most lines with a digit having it, and few stations may be left.
    const hidesSeparator = /\d/.test(raw) && !raw.startsWith("#") && !raw.includes(separator);
    lines.splice(Math.min(before, rows.length) + 1, 0, hidesSeparator ? raw + separator : raw);
  }
  const text = `${lines.join("\n")}\n`;
  return /[^\0-\x7f]/.test(text) ? `\ufeff${text}` : text; // by which a spreadsheet knows UTF-8
}
