// Draws each figure that parts/chart.html put on the page.

// Returns TEAM-NN alone for each run whose label would take over half of the figure's width.
function shortNames(data, width) {
  const names = data.flatMap((trace) => (Array.isArray(trace.y) ? trace.y : []));
  const long = names.filter((name) => typeof name === "string" && 14 * name.length > width);
  return Object.fromEntries(long.map((name) => [name, name.replace(/(-\d\d+) \(.*\)$/, "$1")]));
}

for (const chart of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(document.getElementById(chart.dataset.figure).textContent);
  const { fontFamily, color } = getComputedStyle(chart);
  const look = { font: { family: fontFamily, color }, paper_bgcolor: "rgba(0,0,0,0)" };
  layout.yaxis = { labelalias: shortNames(data, chart.clientWidth), ...layout.yaxis };
  Plotly.newPlot(chart, data, { ...look, ...layout }, { responsive: true, displayModeBar: false });
}
