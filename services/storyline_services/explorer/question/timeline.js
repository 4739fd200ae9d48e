// The period: drag over the histogram of posts, or type its ends.

import { ask, question } from "../core/address.js";
import { h, fill, onWidth } from "../core/dom.js";
import { on } from "../core/events.js";
import { instant, plural } from "../core/format.js";
import { drawHistogram } from "../core/histogram.js";
import { get, latestOnly } from "../service/api.js";

const BARS_HEIGHT = 40;
const STRIP_HEIGHT = 6;
const TYPING_MS = 700;

export function timeline() {
  const [chart, legend] = [h("div.chart"), h("p.legend")];
  const element = h("div.timeline", { hidden: true }, chart, legend);
  let activity, width;

  const draw = () => width && activity?.counts?.length && drawTimeline(chart, activity, width);
  on("answer", latestOnly(async (isLatest, answer) => {
    const entities = (answer?.reply.ends ?? []).filter((end) => end.kind !== "phrase");
    const bins = Math.min(Math.round(innerWidth / 5), 160);
    const found = await get("activity", { entities: entities.map((end) => end.id), topic: question().topic, bins });
    if (!isLatest() || found.status === "lost") return;
    activity = found;
    element.hidden = !activity.counts?.length;
    fill(legend, legendOf(activity, entities));
    draw();
  }));
  onWidth(chart, (newWidth) => {
    width = newWidth;
    draw();
  });
  return element;
}

/** For `since` or `until`. */
export function timeField(label, field) {
  let timer, shown;
  const apply = () => input.validity.valid && ask({ [field]: input.value && instant(new Date(`${input.value}Z`)) });
  const onchange = () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_MS);
  };
  const input = h("input", { type: "datetime-local", min: "1000-01-01T00:00", max: "9999-01-01T00:00", onchange });
  on("question", () => {
    if (shown === question()[field]) return; // another field's change must not undo what is being typed here
    shown = question()[field];
    input.value = dateOf(shown)?.toISOString().slice(0, 16) ?? "";
  });
  return h("label.field", null, label, input);
}

/** Null unless it is an ISO time. One without a zone is UTC. */
export function dateOf(text) {
  return text ? d3.isoParse(/T[\d:.]+$/.test(text) ? `${text}Z` : text) : null;
}

function legendOf({ earlier, later, undated }, ends) {
  const unseen = Object.entries({ earlier, later, undated }).filter(([, posts]) => posts);
  return [
    ends.map((end, at) => h(`span.key.end-${at}`, null, end.name)),
    h("span.hint", null, "Drag to choose a period.",
      unseen.length > 0 && ` Not drawn: ${unseen.map(([which, posts]) => plural(posts, `${which} post`)).join(", ")}.`),
  ];
}

function drawTimeline(chart, { edges, counts, by_entity: strips }, width) {
  const below = strips.length * STRIP_HEIGHT + 2;
  const { svg, x, times, bars, columns } = drawHistogram(chart, { edges, counts, width, height: BARS_HEIGHT, below });
  strips.forEach((posts, at) => {
    const shade = d3.scaleSqrt([0, d3.max(posts)], [0.15, 1]);
    columns(svg.append("g").attr("class", `strip end-${at}`), posts)
      .attr("y", BARS_HEIGHT + 2 + at * STRIP_HEIGHT).attr("height", STRIP_HEIGHT - 2)
      .attr("opacity", (each) => (each ? shade(each) : 0));
  });
  const brush = d3.brushX().extent([[0, 0], [width, BARS_HEIGHT + below]])
    .on("brush end", ({ selection }) => bars.classed("chosen", (_, bin) => covers(selection, x(times[bin]), x(times[bin + 1]))))
    .on("end.ask", ({ selection, sourceEvent }) => sourceEvent && ask(periodOf(selection?.map(x.invert), times)));
  const [since, until] = [question().since, question().until].map(dateOf);
  const selection = (since || until) && [since ?? times[0], until ?? times.at(-1)].map(x.copy().clamp(true));
  svg.append("g").attr("class", "brush").call(brush).call(brush.move, selection);
}

const covers = (selection, left, right) => selection && selection[0] < (left + right) / 2 && (left + right) / 2 < selection[1];

/** Whole bins, and at least one. A period that reaches an end of the chart takes in what lies past it. */
function periodOf(selection, times) {
  if (!selection) return { since: undefined, until: undefined };
  const first = Math.min(d3.bisectCenter(times, selection[0]), times.length - 2);
  const last = Math.max(d3.bisectCenter(times, selection[1]), first + 1);
  return { since: first > 0 && instant(times[first]), until: last < times.length - 1 && instant(times[last]) };
}
