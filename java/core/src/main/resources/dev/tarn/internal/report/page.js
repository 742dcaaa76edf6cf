// The figures, and for a live page the refresh: it fetches its own address and takes the data from
// the answer, so a server needs one route and no more.

const PATIENCE_MILLIS = 3000;
const isLive = document.documentElement.dataset.mode === "live";
const alarm = (number) => (number > 0 ? "bad" : "");
const FIGURES = [
  { key: "liveBytes", label: "Live", format: size },
  { key: "cachedBytes", label: "Cached", format: size },
  { key: "metadataBytes", label: "Metadata", format: size },
  { key: "committedBytes", label: "Committed", format: size },
  { key: "limitBytes", label: "Limit", format: size },
  { key: "returnedBytes", label: "Returned", format: size },
  { key: "residentBytes", label: "RSS", format: size },
  {
    key: "pressure",
    label: "Pressure",
    format: (level) => level.toLowerCase(),
    tone: (level) => ({ NORMAL: "", MODERATE: "warn" })[level] ?? "bad",
  },
  { key: "failures", label: "Failures", format: count, tone: alarm },
  { key: "leaks", label: "Leaks", format: count, tone: alarm },
];

/** The latest page from the server, untouched, and its data. */
let source = document.cloneNode(true);
let data;
let paused = false;

const takenAt = () =>
  new Date(data.takenAt).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" });

function showFigures(figures) {
  const create = ({ label }) => {
    const link = Object.assign(make("a", label), { href: `#term-${label.toLowerCase()}` });
    return make("div", make("dt", link), make("dd"));
  };
  const known = FIGURES.filter(({ key }) => key in figures);
  setChildren(byId("figures"), known, create, ({ lastChild }, { key, format, tone }) => {
    setText(lastChild, format(figures[key]));
    lastChild.className = tone?.(figures[key]) ?? "";
  });
}

function showBurst(burst) {
  byId("burst").disabled = !burst || burst.running;
  setText(byId("burst-status"), burst?.running ? "A burst is under way." : "", true);
  if (burst) {
    setText(byId("burst-note"), `A burst allocates ${size(burst.bytes)} in buffers of mixed sizes, `
      + "then frees them by halves in three seconds. Watch whether committed follows live down.");
  }
}

function show(page) {
  data = JSON.parse(page.getElementById("data").textContent);
  const kind = data.regions ? "Heap" : "Netty's allocator";
  document.title = `${kind} ${data.name}`;
  document.body.classList.toggle("in-demo", "burst" in data);
  document.body.classList.toggle("on-netty", !data.regions);
  setText(byId("kind"), kind);
  setText(byId("name"), data.name);
  showFigures(data.figures);
  showBurst(data.burst);
  if (data.regions) {
    showRegions(data.regions);
    showHolders(data);
  }
  if (isLive) addPoint(data.figures);
  showStatus(isLive ? "Live." : `A saved page, taken ${takenAt()}. It does not change.`);
}

function showStatus(text, stale = false) {
  document.body.classList.toggle("stale", stale);
  setText(byId("status"), text, true);
}

/** From now until the next answer, nothing is known of the heap or of a burst. */
function interrupt(why, stale) {
  showStatus(`${why} These figures are from ${takenAt()}.`, stale);
  showBurst(undefined);
  addPoint();
}

async function refresh() {
  let problem = "The server does not answer.";
  try {
    const response = await fetch(location.href, {
      headers: { Accept: "text/html" },
      cache: "no-store",
      signal: AbortSignal.timeout(PATIENCE_MILLIS),
    });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (paused) return;
    problem = `The server answers with something else (status ${response.status}).`;
    show(page);
    source = page.cloneNode(true);
  } catch {
    if (!paused) interrupt(problem, true);
  }
}

byId("pause").onclick = () => {
  paused = !paused;
  setText(byId("pause"), paused ? "Resume" : "Pause", true);
  interrupt(paused ? "Paused." : "Resuming.", false);
};

// The next refresh tells what came of it.
byId("burst").onclick = () => fetch("/burst", { method: "POST" }).catch(() => {});

byId("save").onclick = ({ target }) => {
  source.documentElement.dataset.mode = "saved";
  URL.revokeObjectURL(target.href);
  const copy = new Blob(["<!DOCTYPE html>", source.documentElement.outerHTML], { type: "text/html" });
  target.href = URL.createObjectURL(copy);
};

function redraw() {
  redrawChart();
  redrawMap();
}
addEventListener("resize", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);

show(document);
while (isLive) {
  await new Promise((resolve) => setTimeout(resolve, data.burst ? 300 : 1000));
  // A tab that nobody sees asks nothing of the server.
  if (document.hidden) addPoint();
  else if (!paused) await refresh();
}
