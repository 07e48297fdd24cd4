// Draws each figure that parts/chart.html put on the page.

for (const chart of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(document.getElementById(chart.dataset.figure).textContent);
  const { fontFamily, color } = getComputedStyle(chart);
  const look = { font: { family: fontFamily, color }, paper_bgcolor: "rgba(0,0,0,0)" };
  Plotly.newPlot(chart, data, { ...look, ...layout }, { responsive: true, displayModeBar: false });
}
