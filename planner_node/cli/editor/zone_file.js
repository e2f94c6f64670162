// A zone set of VDA 5050. A zone is its entry in the file, whatever that holds, so nothing is lost.

const { KINDS, TYPES, DIRECTED_TYPES, LIMITATIONS } = data.planner;

// The fields that the standard requires of each type, with the values that a new zone gets.
const FIELDS = {
  DIRECTED: { direction: 0, directedLimitation: "RESTRICTED" },
  BIDIRECTED: { direction: 0, bidirectedLimitation: "RESTRICTED" },
  SPEED_LIMIT: { maximumSpeed: 0.3 },
  PENALTY: { penaltyFactor: 0.5 },
  PRIORITY: { priorityFactor: 0.5 },
  RELEASE: { releaseLossBehavior: "STOP" },
  ACTION: { entryActions: [], duringActions: [], exitActions: [] },
};

// Zones are replaced and never changed, so what follows from one is worked out once.
function remembered(work) {
  const known = new WeakMap();
  return (key) => (known.has(key) ? known : known.set(key, work(key))).get(key);
}

const typeOf = (zone) => (TYPES.includes(zone.zoneType) ? zone.zoneType : undefined);
const isDirected = (zone) => DIRECTED_TYPES.includes(zone.zoneType);
const pointOf = (vertex) => [numberIn(vertex?.x), numberIn(vertex?.y)];
const isOnEarth = (vertex) => pointOf(vertex).every((each) => Math.abs(each) <= data.planner.MAX_COORDINATE);
const verticesOf = (zone) => (Array.isArray(zone.vertices) ? zone.vertices.filter(isOnEarth) : []);

// Empty if it has none that the planner takes.
function idOf({ zoneId }) {
  return typeof zoneId === "string" || (isNumber(zoneId) && /^-?\d+$/.test(zoneId)) ? String(zoneId) : "";
}

// The standard asks for it.
function anticlockwise(zone) {
  return areaOf(verticesOf(zone).map(pointOf)) < 0 ? { ...zone, vertices: verticesOf(zone).reverse() } : zone;
}

// A new arrow lies along the longest side.
function withType(zone, zoneType) {
  const [old, fields] = [FIELDS[typeOf(zone)] ?? {}, { ...FIELDS[zoneType] }];
  const longest = least(sidesOf(verticesOf(zone).map(pointOf)), (side) => -rounded(distance(...side), 3));
  if (longest && "direction" in fields) fields.direction = rounded(angleTo(...longest), 6);
  const kept = Object.entries(zone).filter(([key]) => !Object.hasOwn(old, key) || key in fields);
  return { zoneId: zone.zoneId ?? "", zoneType, ...fields, ...Object.fromEntries(kept), zoneType };
}

// `items` are the zones, and `rest` is the message about them.
function readZones(text, notify) {
  const whole = parseJson(text, (key) => notify(`${jsonText(key)} is given twice, and the last is kept.`));
  const message = isObject(whole) && Object.hasOwn(whole, "zoneSet") ? whole : { zoneSet: whole };
  if (!Array.isArray(message.zoneSet?.zones)) {
    throw new Error('expected a zone set of VDA 5050: an object with a list of "zones"');
  }
  // An entry that is no object is shown as a zone that lacks everything.
  return { items: message.zoneSet.zones.map((zone) => (isObject(zone) ? zone : { entry: zone })), rest: message };
}

// Adds what the schema requires and the planner does not.
function zonesText({ items, rest = {} }) {
  const zones = items.map((zone) => {
    const unread = ["RELEASE", "ACTION"].includes(zone.zoneType) ? FIELDS[zone.zoneType] : {};
    return { ...zone, ...unread, ...zone, ...(idOf(zone) && { zoneId: idOf(zone) }) };
  });
  const timestamp = new Date().toISOString();
  const header = { headerId: 0, timestamp, version: "3.0.0", manufacturer: "planner_node", serialNumber: "editor" };
  const zoneSet = { mapId: document.title.replace(/\.\w+$/, ""), zoneSetId: "zones", ...rest.zoneSet, zones };
  return `${jsonText({ ...header, ...rest, zoneSet })}\n`;
}
