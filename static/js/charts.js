// Draws each <figure class="chart"> from the JSON inside it, in the page's light or dark theme.

const CONFIG = {
  responsive: true,
  displaylogo: false,
  showSendToCloud: false,
  modeBarButtons: [["toImage", "resetScale2d"]],
  displayModeBar: matchMedia("(hover: hover)").matches ? "hover" : false,
};

const NARROW_PIXELS = 420;

let plotly;

function loadPlotly() {
  plotly ??= window.Plotly ?? new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: "/static/plotly/plotly.min.js" });
    script.onload = () => resolve(window.Plotly);
    script.onerror = reject;
    document.head.append(script);
  });
  return plotly;
}

function theme() {
  const style = getComputedStyle(document.body);
  const [text, muted, line, edge, surface] = ["text", "muted", "line", "edge", "surface"].map((name) =>
    style.getPropertyValue(`--${name}`).trim());
  const axis = {
    gridcolor: line,
    linecolor: line,
    zerolinecolor: edge,
    automargin: true,
    // Dragging on a phone should scroll the page, not zoom the chart.
    fixedrange: !CONFIG.displayModeBar,
    ticks: "",
    ticklabelstandoff: 5,
    exponentformat: "e",
    title: { standoff: 10, font: { size: 12 } },
  };
  return {
    layout: {
      font: { family: style.fontFamily, size: 12, color: muted },
      paper_bgcolor: surface,
      plot_bgcolor: surface,
      margin: { l: 8, r: 12, t: 12, b: 8 },
      xaxis: axis,
      yaxis: axis,
      polar: { bgcolor: surface, angularaxis: { gridcolor: line, linecolor: line }, radialaxis: { gridcolor: line, linecolor: line } },
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", font: { color: text } },
      hoverlabel: { bgcolor: surface, bordercolor: edge, font: { family: style.fontFamily, color: text } },
      modebar: { bgcolor: surface, color: edge, activecolor: text },
    },
  };
}

// On a phone, long labels would leave no room for the marks. An entity such as &lt; is one character.
function shorten(label) {
  const characters = String(label).match(/&#?\w+;|./gu) ?? [];
  if (characters.length <= 18 || label.includes("<br>")) return label;
  return [...characters.slice(0, 9), "…", ...characters.slice(-8)].join("");
}

function follow({ points }) {
  const [target] = [points[0]?.customdata].flat();
  if (typeof target === "string" && /^\/(projects|links)\//.test(target)) location.assign(target);
}

// With a viewBox, print.css can fit a plot to the paper.
function makeScalable(plot) {
  for (const svg of plot.querySelectorAll(".main-svg")) {
    svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
  }
}

async function draw(chart) {
  const Plotly = await loadPlotly();
  if (!chart.isConnected) return;
  const plot = chart.querySelector(".plot");
  const source = chart.querySelector("script").textContent;
  // A chart in a closed <details> has no width yet. It is drawn when that opens.
  if (!plot.checkVisibility() || plot.drawnFrom === source) return;
  const first = !("drawnFrom" in plot);
  plot.drawnFrom = source;
  const { data, layout } = JSON.parse(source);
  if (plot.clientWidth < NARROW_PIXELS && layout.yaxis?.ticktext) layout.yaxis.ticktext = layout.yaxis.ticktext.map(shorten);
  // Beside a taller card, the plot grows to fill its own.
  const height = Math.max(layout.height, plot.clientHeight);
  await Plotly.react(plot, data, { uirevision: "kept", ...layout, height, template: theme() }, CONFIG);
  if (first) plot.on("plotly_click", follow).on("plotly_afterplot", () => makeScalable(plot));
  makeScalable(plot);
  plot.dataset.drawn = "";
}

export async function drawCharts(root = document) {
  for (const chart of root.querySelectorAll("figure.chart")) await draw(chart);
}

document.addEventListener("toggle", ({ target }) => drawCharts(target), true);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const plot of document.querySelectorAll(".plot[data-drawn]")) plot.drawnFrom = null;
  drawCharts();
});
drawCharts();
