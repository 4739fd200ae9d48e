// Posts over time, as bars over a time axis.

import { h, onWidth } from "./dom.js";

const AXIS_HEIGHT = 20;
const TICK_SPACING = 110;

/** Replaces what the element holds. Returns the svg, its time scale and its bars, to draw more on. */
export function drawHistogram(element, { edges, counts, width, height, below = 0 }) {
  const times = edges.map((edge) => new Date(edge));
  const x = d3.scaleUtc([times[0], times.at(-1)], [0, width]);
  const y = d3.scaleLinear([0, d3.max(counts) || 1], [0, height - 2]);
  const tall = (posts) => (posts ? Math.max(y(posts), 1.5) : 0);
  const svg = d3.create("svg").attr("class", "histogram").attr("aria-hidden", true)
    .attr("viewBox", [0, 0, width, height + below + AXIS_HEIGHT]);
  const columns = (group, values) => group.selectAll("rect").data(values).join("rect")
    .attr("x", (_, bin) => x(times[bin]))
    .attr("width", Math.max(width / counts.length - 1, 1));
  const bars = columns(svg.append("g").attr("class", "bars"), counts)
    .attr("y", (posts) => height - tall(posts)).attr("height", tall);
  const ticks = x.ticks(Math.max(width / TICK_SPACING, 4)).filter((tick) => x(tick) > 40 && x(tick) < width - 22);
  svg.append("g").attr("class", "axis").attr("transform", `translate(0, ${height + below})`)
    .call(d3.axisBottom(x).tickValues(ticks).tickFormat(tickLabel).tickSize(3).tickSizeOuter(0))
    .attr("font-family", null);
  element.replaceChildren(svg.node());
  return { svg, x, times, bars, columns };
}

/** Of one entity or topic, as wide as its place. */
export function ownChart(edges, counts) {
  const chart = h("div.chart.own");
  onWidth(chart, (width) => drawHistogram(chart, { edges, counts, width, height: 56 }));
  return chart;
}

/** Just the bars, which stretch to any size. */
export function sparkline(counts) {
  const y = d3.scaleLinear([0, d3.max(counts)], [0.06, 1]);
  const svg = d3.create("svg").attr("class", "sparkline").attr("aria-hidden", true)
    .attr("viewBox", [0, 0, counts.length, 1]).attr("preserveAspectRatio", "none");
  svg.append("path").attr("d", counts.map((posts, bin) => (posts ? `M${bin},1v${-y(posts)}h0.8V1z` : "")).join(""));
  return svg.node();
}

/** The first says the day or year too. */
function tickLabel(time, at) {
  if (d3.utcDay(time) < time) return d3.utcFormat(at ? "%H:%M" : "%-d %b, %H:%M")(time);
  if (d3.utcMonth(time) < time) return d3.utcFormat(at ? "%-d %b" : "%-d %b %Y")(time);
  return d3.utcFormat(d3.utcYear(time) < time ? (at ? "%b" : "%b %Y") : "%Y")(time);
}
