// Draws each canvas[data-chart] with the Chart.js that Unfold ships.
const COLOURS = ["#9333ea", "#0d9488", "#d97706", "#2563eb", "#db2777", "#65a30d", "#64748b"];
const language = document.documentElement.lang;
const DAY = 24 * 3600 * 1000;

function moodOptions({ datasets: [{ data }] }) {
  const [min, max] = [data[0].x, data.at(-1).x];
  const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  const written = (time, parts) => new Date(time).toLocaleString(language, parts);
  const day = { month: "short", day: "numeric" };
  return {
    elements: { point: { radius: 0 }, line: { borderWidth: 2 } },
    plugins: { tooltip: { callbacks: { title: ([item]) => written(item.parsed.x, { ...day, ...clock }) } } },
    scales: {
      x: { type: "linear", min, max, grid: { display: false }, ticks: { count: 6, callback: (time) => written(time, max - min > 3 * DAY ? day : clock) } },
      y: { min: -1, max: 1, ticks: { stepSize: 0.5 } },
    },
  };
}

const OPTIONS = {
  mood: moodOptions,
  days: () => ({ scales: { x: { stacked: true, grid: { display: false } }, y: { stacked: true } } }),
  bars: () => ({ indexAxis: "y", interaction: { axis: "y" }, plugins: { legend: { display: false } }, scales: { y: { grid: { display: false } } } }),
};

Chart.defaults.set({ animation: false, maintainAspectRatio: false, locale: language, borderColor: "#8884" });
Chart.defaults.set("interaction", { mode: "index", intersect: false });
Chart.defaults.set("plugins.legend", { position: "bottom", labels: { boxWidth: 10, boxHeight: 10 } });
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;

function draw() {
  Chart.defaults.color = document.documentElement.classList.contains("dark") ? "#9ca3af" : "#6b7280";
  for (const canvas of document.querySelectorAll("canvas[data-chart]")) {
    const { kind, ...data } = JSON.parse(canvas.dataset.chart);
    data.datasets.forEach((each, index) => {
      each.backgroundColor = each.borderColor = COLOURS[index % COLOURS.length];
      each.maxBarThickness = kind === "bars" ? 22 : 56;
    });
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, { type: kind === "mood" ? "line" : "bar", data, options: OPTIONS[kind](data) });
  }
}

draw();
new MutationObserver(draw).observe(document.documentElement, { attributeFilter: ["class"] }); // the theme
