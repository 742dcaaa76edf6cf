// Live and committed bytes over the last minute.

const WINDOW_SECONDS = 60;
const LINES = [
  { figure: "liveBytes", label: "Live", colour: "full" },
  { figure: "committedBytes", label: "Committed", colour: "free" },
  { figure: "residentBytes", label: "RSS", colour: "faint", dash: [4, 4] },
];
let points = [];
let plot;

function newPlot(lines) {
  const ink = { stroke: () => colour("faint"), grid: { stroke: () => colour("line"), width: 1 } };
  const clock = (seconds) => new Date(1000 * seconds).toLocaleTimeString("en-GB");
  // The legend has the values under the pointer, and otherwise the latest.
  const shown = (format) => (chart, pointed, line, index) => {
    const value = index == null ? chart.data?.[line]?.at(-1) : pointed;
    return value == null ? "" : format(value);
  };
  return new uPlot({
    width: byId("chart").clientWidth,
    height: 160,
    cursor: { drag: { x: false }, y: false },
    scales: {
      x: { range: (_, first, last) => [first, Math.max(last, first + WINDOW_SECONDS / 3)] },
      y: { range: (_, __, most) => [0, 1.1 * Math.max(most, 1 << 20)] },
    },
    axes: [
      { ...ink, size: 32, space: 80, values: (_, ticks) => ticks.map(clock) },
      {
        ...ink,
        size: 72,
        space: 22,
        incrs: Array.from({ length: 50 }, (_, power) => 2 ** power),
        values: (_, ticks) => ticks.map(size),
      },
    ],
    series: [
      { label: "Time", value: shown(clock) },
      ...lines.map((line) => ({
        label: line.label,
        stroke: () => colour(line.colour),
        dash: line.dash,
        width: 2,
        points: { show: false },
        value: shown(size),
      })),
    ],
  }, undefined, byId("chart"));
}

/** With no figures it leaves a gap: nothing is known of that time. */
function addPoint(figures = {}) {
  const time = Date.now() / 1000;
  points = [...points.filter((each) => each.time > time - WINDOW_SECONDS), { time, ...figures }];
  const lines = plot?.lines ?? LINES.filter((line) => line.figure in figures);
  plot ??= byId("chart").plot = Object.assign(newPlot(lines), { lines });
  const columns = ["time", ...lines.map((line) => line.figure)];
  plot.setData(columns.map((column) => points.map((each) => each[column] ?? null)));
  plot.setLegend({ idx: plot.cursor.idx ?? null });
}

function redrawChart() {
  plot?.setSize({ width: byId("chart").clientWidth, height: plot.height });
}
