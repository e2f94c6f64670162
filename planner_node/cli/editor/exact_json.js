// JSON that is written again as it was read. JSON.parse would round a long id, turn 1.0 into 1,
// and drop a repeated key in silence.

// A number that JavaScript would spell otherwise. Like the planner, this takes NaN and Infinity.
class Numeral {
  constructor(text) {
    this.text = text;
  }

  toString() {
    return this.text;
  }
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[-+.\w]+|\S/g;
const NUMERAL = /^(-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?|-?Infinity|NaN)$/;

const isNumber = (value) => typeof value === "number" || value instanceof Numeral;
const isObject = (value) => value instanceof Object && Object.getPrototypeOf(value) === Object.prototype;
const numberIn = (value) => (isNumber(value) ? Number(value) : NaN);

// Of a repeated key the last counts, and `onRepeat` is told.
function parseJson(text, onRepeat) {
  const tokens = text.matchAll(TOKEN);
  let token = tokens.next().value;
  const fail = () => {
    const where = token ? `on line ${text.slice(0, token.index).split("\n").length}` : "at its end";
    throw new Error(`not valid JSON ${where}`);
  };
  const take = () => [token?.[0] ?? fail(), (token = tokens.next().value)][0];
  const skip = (mark) => token?.[0] === mark && take();

  function listUpTo(end, item) {
    const items = [];
    while (!skip(end)) items.push(!items.length || skip(",") ? item() : fail());
    return items;
  }

  function value() {
    if (skip("[")) return listUpTo("]", value);
    if (skip("{")) {
      const keys = new Set();
      const pair = () => {
        const key = token?.[0].startsWith('"') ? value() : fail();
        keys.has(key) ? onRepeat(key) : keys.add(key);
        return [key, skip(":") ? value() : fail()];
      };
      return Object.fromEntries(listUpTo("}", pair));
    }
    if (!NUMERAL.test(token?.[0])) return /^(".*"|true|false|null)$/s.test(token?.[0]) ? JSON.parse(take()) : fail();
    const numeral = take();
    return String(Number(numeral)) === numeral ? Number(numeral) : new Numeral(numeral);
  }

  const whole = value();
  return token ? fail() : whole;
}

// A list or an object that holds no other takes one line.
function jsonText(value, indent = "") {
  if (isNumber(value)) return String(value);
  if (!(value instanceof Object)) return JSON.stringify(value);
  const [[open, close], inner] = [Array.isArray(value) ? "[]" : "{}", `${indent}  `];
  const label = (key) => (isObject(value) ? `${JSON.stringify(key)}: ` : "");
  const items = Object.entries(value).map(([key, item]) => label(key) + jsonText(item, inner));
  if (!Object.values(value).some((item) => isObject(item) || Array.isArray(item))) {
    return open + items.join(", ") + close;
  }
  return `${open}\n${inner}${items.join(`,\n${inner}`)}\n${indent}${close}`;
}
