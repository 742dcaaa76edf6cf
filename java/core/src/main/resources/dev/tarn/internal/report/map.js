// The regions with their chunks, and the waste in each size class. A region is a canvas, since a
// large heap has tens of thousands of chunks.

const UNIT = 64 * 1024;
const ROW_HEIGHT = 11;
const STATES = {
  full: "full",
  most: "half live or more",
  some: "less than half live",
  large: "one large live block",
  empty: "chunk with nothing live",
  free: "free, still committed",
  returned: "returned or untouched",
};
let regions = [];

/** A place, {region, offset}: whatever lies there is described, also after a refresh. */
let picked;

function stateOf({ blocks, live, committed }) {
  if (blocks === 0) return committed > 0 ? "free" : "returned";
  if (live === 0) return "empty";
  if (live === blocks) return blocks === 1 ? "large" : "full";
  return 2 * live >= blocks ? "most" : "some";
}

function describeExtent(extent) {
  const what = extent.blocks === 0
    ? "In no chunk"
    : `${extent.live} of ${extent.blocks} blocks live, ${size(extent.blockSize)} each`;
  return `${what}; ${size(extent.committed)} of ${size(extent.size)} committed`;
}

const unitsPerRow = () => (byId("map").clientWidth < 700 ? 128 : 256);
const extentAt = (place) =>
  regions[place?.region]?.extents.findLast((extent) => extent.offset <= place.offset);

function drawRegion(canvas, region) {
  const across = unitsPerRow();
  const last = region.extents.at(-1);
  const used = stateOf(last) === "returned" ? last.offset : region.size;
  const rows = Math.max(1, Math.ceil(used / UNIT / across));
  const width = canvas.clientWidth / across;
  // Browsers refuse a canvas much taller than this.
  const scale = Math.min(devicePixelRatio, 16384 / (rows * ROW_HEIGHT));
  canvas.style.height = `${rows * ROW_HEIGHT}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = rows * ROW_HEIGHT * scale;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, scale);
  const paint = (extent, draw) => {
    const end = Math.min((extent.offset + extent.size) / UNIT, rows * across);
    for (let unit = extent.offset / UNIT, run; unit < end; unit += run) {
      run = Math.min(end - unit, across - (unit % across));
      const top = Math.floor(unit / across) * ROW_HEIGHT;
      draw.call(pen, (unit % across) * width, top, run * width - 0.7, ROW_HEIGHT - 1);
    }
  };
  const colours = Object.fromEntries(Object.keys(STATES).map((state) => [state, colour(state)]));
  for (const extent of region.extents) {
    pen.fillStyle = colours[stateOf(extent)];
    paint(extent, pen.fillRect);
  }
  if (picked?.region === region.key) {
    Object.assign(pen, { strokeStyle: colour("text"), lineWidth: 2 });
    paint(extentAt(picked), pen.strokeRect);
  }
}

function placeOf(event, region) {
  const across = unitsPerRow();
  const column = Math.floor((event.offsetX / event.target.clientWidth) * across);
  const unit = Math.floor(event.offsetY / ROW_HEIGHT) * across + column;
  return { region, offset: Math.max(0, unit) * UNIT };
}

function newRegion({ key }) {
  const canvas = make("canvas");
  canvas.onclick = (event) => pick(placeOf(event, key));
  canvas.onmousemove = (event) => (canvas.title = describeExtent(extentAt(placeOf(event, key))));
  return make("div", make("span"), canvas);
}

function redrawMap() {
  const map = byId("map");
  const nameOf = (region) => `Region ${region.key + 1}`;
  setChildren(map, regions, newRegion, (element, region) =>
    setText(element.firstChild, `${nameOf(region)}: ${size(region.size)}${region.nodes ? " of nodes" : ""}`));
  for (const element of map.children) {
    if (regions[element.key]) drawRegion(element.lastChild, regions[element.key]);
  }
  const extent = extentAt(picked);
  setText(byId("picked"), extent
    ? `${nameOf(regions[picked.region])} at ${size(extent.offset)}: ${describeExtent(extent)}`
    : regions.length ? "Pick a chunk by a click, or with the arrow keys." : "Nothing has been allocated yet.");
}

function pick(place) {
  picked = place;
  redrawMap();
}

byId("map").onkeydown = (event) => {
  const row = unitsPerRow() * UNIT;
  const all = regions.flatMap((region) => region.extents);
  const at = all.indexOf(extentAt(picked));
  const rowsAway = (rows) => {
    const offset = picked.offset + rows * row;
    const there = offset >= 0 && extentAt({ region: picked.region, offset });
    return there && there !== all[at] ? there : all[at + rows];
  };
  const move = {
    ArrowLeft: () => all[at - 1],
    ArrowRight: () => all[at + 1],
    ArrowUp: () => rowsAway(-1),
    ArrowDown: () => rowsAway(1),
    Home: () => all[0],
    End: () => all.at(-1),
  }[event.key];
  if (event.key === "Escape") pick(undefined);
  if (!move) return;
  event.preventDefault();
  const next = at < 0 ? all[0] : move();
  if (!next) return;
  pick({ region: next.region, offset: next.offset });
  const map = byId("map");
  const top = map.children[next.region].lastChild.getBoundingClientRect().top;
  const down = top - map.getBoundingClientRect().top + Math.floor(next.offset / row) * ROW_HEIGHT;
  if (down < 0 || down > map.clientHeight - ROW_HEIGHT) map.scrollTop += down - map.clientHeight / 2;
};

function showWaste() {
  const classOf = ({ blocks, blockSize }) => ["free units", "large blocks"][blocks] ?? blockSize;
  const classes = [...Map.groupBy(regions.flatMap((region) => region.extents), classOf)]
    .map(([key, extents]) => {
      const committed = sum(extents, (each) => each.committed);
      const waste = sum(extents, (each) => Math.max(0, each.committed - each.live * each.blockSize));
      const cells = [
        typeof key === "number" ? size(key) : key,
        size(waste),
        percent(waste, committed),
        count(sum(extents, (each) => each.live)),
        size(sum(extents, (each) => each.live * each.blockSize)),
        size(committed),
      ];
      return { key, committed, waste, cells };
    })
    .filter((each) => each.committed > 0)
    .sort((a, b) => b.waste - a.waste);
  setRows(byId("waste"), classes, (row, { waste, committed }) => {
    row.cells[2].classList.add("share");
    row.style.setProperty("--share", percent(waste, committed));
  });
}

function showRegions(data) {
  regions = data.map((region, key) => ({
    ...region,
    key,
    extents: region.extents.map(([offset, size, committed, blockSize, blocks, live]) =>
      ({ region: key, offset, size, committed, blockSize, blocks, live })),
  }));
  redrawMap();
  showWaste();
}

byId("legend").append(...Object.entries(STATES).map(([state, text]) => {
  const swatch = make("i");
  swatch.style.background = `var(--${state})`;
  return make("span", swatch, text);
}));
