// Draws what charts.py sends. `data` is JSON as bytes: plotly (its address), name, stamp, figure.

const PAPER = { ink: "rgb(29, 32, 38)", paper: "#ffffff", muted: 1, font: "sans-serif" };

function loadPlotly(address) {
  return (window.plotlyLoaded ??= new Promise((onload, onerror) =>
    document.head.append(
      Object.assign(document.createElement("script"), { src: address, onload, onerror }),
    ),
  ));
}

function themeOf(host) {
  const style = getComputedStyle(host);
  const paper = style.getPropertyValue("--st-background-color");
  return { ink: style.color, paper, muted: 0.75, font: style.fontFamily };
}

function themed(layout, { ink, paper, muted, font }) {
  const faded = (opacity) => `rgba(${ink.match(/\d+/g).slice(0, 3)}, ${opacity})`;
  const own = layout.template?.layout ?? {};
  const axis = (given) => ({
    gridcolor: faded(0.1),
    zerolinecolor: faded(0.2),
    tickcolor: faded(0.2),
    ...given,
    title: { font: { size: 13 }, ...given?.title },
  });
  const theme = {
    ...own,
    font: { color: faded(muted), family: font, size: 12 },
    paper_bgcolor: paper,
    plot_bgcolor: paper,
    legend: { font: { color: ink }, bgcolor: "transparent" },
    hoverlabel: { bgcolor: paper, bordercolor: faded(0.3), font: { color: ink, family: font } },
    modebar: { bgcolor: paper, color: faded(0.4), activecolor: ink },
    xaxis: { showgrid: false, ...axis(own.xaxis) },
    yaxis: axis(own.yaxis),
  };
  return { ...layout, template: { layout: theme } };
}

// Plotly's own camera would save a dark page's colours, and its other buttons reach its cloud.
function config(name) {
  const click = (plot) =>
    Plotly.downloadImage(
      { data: plot.data, layout: themed(plot.layout, PAPER) },
      { format: "svg", filename: name, width: plot.layout.width, height: plot.layout.height },
    );
  const camera = { name: "download", title: "Download as SVG", icon: Plotly.Icons.camera, click };
  return { displaylogo: false, modeBarButtons: [[camera, "zoom2d", "pan2d", "resetScale2d"]] };
}

function newHost(parent) {
  const host = Object.assign(document.createElement("div"), { className: "stPlotlyChart" });
  host.dataset.testid = "stPlotlyChart";
  host.style.cssText = "height: 100%; contain: size";
  host.append(document.createElement("div"));
  parent.append(host);
  const sizes = new ResizeObserver(() => {
    if (host.isConnected) return draw(host);
    sizes.disconnect();
    window.Plotly?.purge(host.firstChild);
  });
  sizes.observe(host);
  return host;
}

function draw(host) {
  if (!window.Plotly || !host.clientWidth) return;
  const { name, stamp, figure } = host.chart;
  const [plot, theme, width] = [host.firstChild, themeOf(host), host.clientWidth];
  const wanted = JSON.stringify([stamp, theme, width]);
  if (wanted === host.drawn) return;
  const isFirst = !host.drawn;
  // In a new width or theme, the same chart keeps its zoom and its selection.
  const { data, layout } = stamp === host.drawnStamp ? plot : figure;
  Object.assign(host, { drawn: wanted, drawnStamp: stamp, settings: host.settings ?? config(name) });
  const top = plot._fullLayout?._size.t;
  // When a legend loses a row, Plotly shrinks the margin but leaves the legend where it was.
  Plotly.react(plot, data, { ...themed(layout, theme), width }, host.settings).then(
    () => plot._fullLayout?._size.t < top && Plotly.redraw(plot),
  );
  if (!isFirst) return;
  const pick = (event) => host.pick(event.points?.find((point) => "customdata" in point));
  plot.on("plotly_selected", (event) => event && pick(event));
  plot.on("plotly_deselect", () => host.pick());
}

export default function ({ data, parentElement, setStateValue }) {
  const chart = JSON.parse(new TextDecoder().decode(data));
  const loaded = loadPlotly(chart.plotly);
  if (!chart.figure) return;
  const host = parentElement.querySelector(".stPlotlyChart") ?? newHost(parentElement);
  host.chart = chart;
  host.pick = (point) => setStateValue("picked", { stamp: chart.stamp, point: point?.customdata });
  loaded.then(() => draw(host));
}
