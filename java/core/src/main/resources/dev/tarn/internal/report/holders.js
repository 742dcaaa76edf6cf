// The profile, as a table and as a flame graph.

const HOLDERS_SHOWN = 100;
const FRAME_HEIGHT = 20;

/** A narrower frame could be neither read nor picked. */
const LEAST_SHARE = 0.005;

let flameRoot;

/** The names that lead from the root to the frame that fills the width. */
let zoom = [];

function treeOf(holders) {
  const frame = (name) => ({ name, bytes: 0, callers: new Map() });
  const root = frame("All holders");
  for (const holder of holders) {
    for (const site of holder.sites) {
      let node = root;
      node.bytes += site.bytes;
      const frames = site.frames.slice(site.frames[0] === holder.name ? 1 : 0);
      for (const name of [holder.name, ...frames]) {
        if (!node.callers.has(name)) node.callers.set(name, frame(name));
        node = node.callers.get(name);
        node.bytes += site.bytes;
      }
    }
  }
  return root;
}

function drawFlame() {
  const frames = [];
  const place = (node, path, left, share) => {
    frames.push({ key: JSON.stringify(path), node, path, left, share });
    const zoomed = node.callers.get(zoom[path.length]);
    if (zoomed) return place(zoomed, [...path, zoomed.name], 0, 1);
    // By name, so that frames do not change places as they grow.
    for (const name of [...node.callers.keys()].sort()) {
      const caller = node.callers.get(name);
      const part = (share * caller.bytes) / node.bytes;
      if (part >= LEAST_SHARE) place(caller, [...path, name], left, part);
      left += part;
    }
  };
  if (!zoom.reduce((node, name) => node?.callers.get(name), flameRoot)) zoom = [];
  place(flameRoot, [], 0, 1);
  const depth = frames.reduce((most, each) => Math.max(most, each.path.length), 0);
  byId("flame").style.height = `${(depth + 1) * FRAME_HEIGHT}px`;
  setChildren(byId("flame"), frames, newFrame, (button, { node, left, share }) => {
    Object.assign(button.style, { left: `${100 * left}%`, width: `${100 * share}%` });
    setText(button, node.name.replace(/^([a-z_][a-z0-9_]*\.)+(?=[A-Z])/, ""));
    setTitle(button, `${node.name}\n${size(node.bytes)}, ${percent(node.bytes, flameRoot.bytes)}`);
  });
}

function newFrame({ node, path }) {
  const button = make("button");
  const hash = [...node.name].reduce((total, each) => (31 * total + each.codePointAt(0)) % 45, 0);
  button.style.top = `${path.length * FRAME_HEIGHT}px`;
  button.style.setProperty("--hue", path.length < 2 ? 207 : hash);
  button.onclick = () => {
    zoom = path;
    drawFlame();
  };
  return button;
}

function showHolders({ holders, ages }) {
  const samples = sum(holders, (each) => each.samples);
  setText(byId("estimate"), holders.length
    ? `Estimated from ${count(samples)} sampled blocks, largest first. A holder with few samples is a rough guess.`
    : "No sampled block is live: the heap holds little, or leak tracking is off.");
  const rows = holders.slice(0, HOLDERS_SHOWN).map((holder) => ({
    key: JSON.stringify([holder.name, holder.kind]),
    holder,
    cells: [
      holder.name,
      size(holder.bytes),
      count(holder.blocks),
      size(holder.leakedBytes),
      ages[holder.bytesByAge.indexOf(Math.max(...holder.bytesByAge))],
      holder.kind,
      holder.channels.join(", "),
    ],
  }));
  setRows(byId("holders"), rows, (row, { holder }) => {
    row.cells[3].classList.toggle("bad", holder.leakedBytes > 0);
    setTitle(row.cells[1], `${count(holder.samples)} samples`);
    setTitle(row.cells[4], ages.map((age, band) => `${age}: ${size(holder.bytesByAge[band])}`).join("\n"));
  });
  flameRoot = treeOf(holders);
  drawFlame();
}
