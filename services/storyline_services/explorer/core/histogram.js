// Posts over time, as bars over a time axis.

import { h, onWidth, svg } from "./dom.js";
import { tickLabel, timeTicks } from "./ticks.js";

const AXIS_HEIGHT = 20;
const TICK_SPACING = 110;

/** Replaces what the element holds. Returns the svg, its time scale and its bars, to draw more on. */
export function drawHistogram(element, { edges, counts, width, height, below = 0 }) {
  const times = edges.map((edge) => new Date(edge));
  const x = (time) => ((time - times[0]) / (times.at(-1) - times[0])) * width;
  const most = Math.max(...counts);
  const column = (bin, attributes) =>
    svg("rect", { x: x(times[bin]), width: Math.max(width / counts.length - 1, 1), ...attributes });
  const bars = counts.map((posts, bin) => {
    const tall = posts && Math.max((posts / most) * (height - 2), 1.5);
    return column(bin, { y: height - tall, height: tall });
  });
  const axis = timeAxis(+times[0], +times.at(-1), width, height + below);
  const chart = svg("svg.histogram", { "aria-hidden": "true", viewBox: `0 0 ${width} ${axis.bottom}` }, svg("g.bars", null, bars), axis.element);
  element.replaceChildren(chart);
  return { chart, x, times, bars, column };
}

/** An axis from `start` to `end`, in milliseconds, whose line lies at `top`. */
export function timeAxis(start, end, width, top) {
  const x = (time) => ((time - start) / (end - start)) * width;
  const ticks = timeTicks(start, end, Math.max(width / TICK_SPACING, 4)).filter((tick) => x(tick) > 40 && x(tick) < width - 22);
  const element = svg("g.axis", { transform: `translate(0.5, ${top + 0.5})` },
    svg("path", { d: `M0,0H${width}${ticks.map((tick) => `M${x(tick)},0v3`).join("")}` }),
    ticks.map((tick, at) => svg("text", { x: x(tick), y: 5.5, dy: "0.71em" }, tickLabel(tick, at))));
  return { element, bottom: top + AXIS_HEIGHT };
}

/** The histogram of one entity or topic, as wide as its place. */
export function ownChart(edges, counts) {
  const chart = h("div.chart.own");
  onWidth(chart, (width) => drawHistogram(chart, { edges, counts, width, height: 56 }));
  return chart;
}

/** A histogram without an axis, which stretches to any size. */
export function sparkline(counts) {
  const most = Math.max(...counts);
  const bars = counts.map((posts, bin) => (posts ? `M${bin},1v${-0.06 - (0.94 * posts) / most}h0.8V1z` : ""));
  return svg("svg.sparkline", { "aria-hidden": "true", viewBox: `0 0 ${counts.length} 1`, preserveAspectRatio: "none" },
    svg("path", { d: bars.join("") }));
}
