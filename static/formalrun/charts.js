// Draws each figure that parts/chart.html put on the page.

// Returns ticks with TEAM-NN alone for each run whose label would take over half of the width.
function shortTicks(names, width) {
  const isLong = (name) => 14 * name.length > width;
  const short = (name) => (isLong(name) ? name.replace(/(-\d\d+) \(.*\)/, "$1") : name);
  if (!names.some(isLong)) return {};
  return { tickvals: names, ticktext: names.map((name) => `${short(name)} `) };
}

for (const chart of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(document.getElementById(chart.dataset.figure).textContent);
  const { fontFamily, color } = getComputedStyle(chart);
  const look = { font: { family: fontFamily, color }, paper_bgcolor: "rgba(0,0,0,0)" };
  if (layout.yaxis?.type === "category") {
    const names = new Set(data.flatMap((trace) => trace.y).filter(Boolean));
    Object.assign(layout.yaxis, shortTicks([...names], chart.clientWidth));
  }
  Plotly.newPlot(chart, data, { ...look, ...layout }, { responsive: true, displayModeBar: false });
}
