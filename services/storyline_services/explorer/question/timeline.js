// The period: drag over the histogram of posts, or type its ends.

import { ask, question } from "../core/address.js";
import { h, fill, onWidth, svg } from "../core/dom.js";
import { on } from "../core/events.js";
import { instant, plural } from "../core/format.js";
import { drawHistogram } from "../core/histogram.js";
import { get, latestOnly } from "../service/api.js";
import { brush } from "./brush.js";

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
    const { topic, focus, avoid } = question();
    const found = await get("activity", { entities: entities.map((end) => end.id), topic, focus, avoid, bins });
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
  const date = new Date(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
  return text && !isNaN(date) ? date : null;
}

function legendOf({ earlier, later, undated }, ends) {
  const unseen = Object.entries({ earlier, later, undated }).filter(([, posts]) => posts);
  return [
    ends.map((end, at) => h(`span.key.end-${at}`, null, end.name)),
    h("span.hint", null, "Drag to choose a period.",
      unseen.length > 0 && ` Not drawn: ${unseen.map(([which, posts]) => plural(posts, `${which} post`)).join(", ")}.`),
  ];
}

function drawTimeline(element, { edges, counts, by_entity: strips }, width) {
  const below = strips.length * STRIP_HEIGHT + 2;
  const { chart, x, times, bars, column } = drawHistogram(element, { edges, counts, width, height: BARS_HEIGHT, below });
  strips.forEach((posts, at) => {
    const [most, y] = [Math.max(...posts), BARS_HEIGHT + 2 + at * STRIP_HEIGHT];
    const shade = (each) => each && 0.15 + 0.85 * Math.sqrt(each / most);
    chart.append(svg(`g.strip.end-${at}`, null,
      posts.map((each, bin) => column(bin, { y, height: STRIP_HEIGHT - 2, opacity: shade(each) }))));
  });
  const xs = times.map(x);
  const [since, until] = [question().since, question().until].map(dateOf);
  const inside = (time) => Math.min(Math.max(x(time), 0), width);
  chart.append(brush({
    width,
    height: BARS_HEIGHT + below,
    range: (since || until) && [since ?? times[0], until ?? times.at(-1)].map(inside),
    onChange: (range) => bars.forEach((bar, bin) => bar.classList.toggle("chosen", covers(range, (xs[bin] + xs[bin + 1]) / 2))),
    onEnd: (range) => ask(periodOf(range, xs, times)),
  }));
}

const covers = (range, x) => Boolean(range) && range[0] < x && x < range[1];

/** Whole bins, and at least one. A period that reaches an end of the chart takes in what lies past it. */
function periodOf(range, xs, times) {
  if (!range) return { since: undefined, until: undefined };
  const nearest = (x) => xs.reduce((best, each, at) => (Math.abs(each - x) < Math.abs(xs[best] - x) ? at : best), 0);
  const first = Math.min(nearest(range[0]), times.length - 2);
  const last = Math.max(nearest(range[1]), first + 1);
  return { since: first > 0 && instant(times[first]), until: last < times.length - 1 && instant(times[last]) };
}
