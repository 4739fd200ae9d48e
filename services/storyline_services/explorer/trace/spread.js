// How a selection spread: its first post, its timeline with the bursts, its copies and its authors.

import { ask } from "../core/address.js";
import { button, h, onWidth, svg } from "../core/dom.js";
import { count, day, duration, minute, plural, span } from "../core/format.js";
import { drawHistogram } from "../core/histogram.js";
import { openList } from "../core/navigation.js";
import { noticeCard } from "../core/notices.js";
import { brush } from "../question/brush.js";
import { get } from "../service/api.js";
import { quoteCard } from "../story/quote.js";
import { refusalCard } from "../story/refusals.js";
import { authorsSection, AUTHORS_SHOWN } from "./authors.js";

const CHART_HEIGHT = 110;
const MARK_HEIGHT = 16;

export async function spreadView(selection, by) {
  const trace = await get("trace", { ...selection, by, bins: 90, limit: AUTHORS_SHOWN });
  if (trace.status !== "ok") return refusalCard(trace);
  if (!trace.count) return noticeCard("No post meets these conditions", h("p", null, "Remove one, or widen the period."));
  const when = trace.dates_only ? day : minute;
  const posts = (label, narrower) => button(".link", label, () => openList({ ...selection, ...narrower }));
  return [
    trace.warnings?.map((warning) => h("p.callout", null, warning)),
    h("section.card.stack", { "aria-label": "Timeline" }, figures(trace, posts), timeline(trace, selection)),
    trace.first && firstSection(trace),
    trace.bursts.length > 0 && section("Bursts", trace.bursts.length, trace.burst_count, trace.bursts.map((burst, at) =>
      finding([h("span.tag.weak", null, at + 1), ` ${plural(burst.accounts, "account")} ${span(burst.first, burst.last)}, from ${when(burst.first)}`],
        burst.post, posts(plural(burst.posts, "post"), { since: burst.first, until: burst.until }),
        burst.reposts > 0 && ` and ${plural(burst.reposts, "repost")}`,
        burst.same_text > 1 && `; ${count(burst.same_text)} of the accounts had this text`))),
    trace.copies.length > 0 && section("Copies", trace.copies.length, trace.copy_count, trace.copies.map((group) =>
      finding([plural(group.accounts, "account"), group.first && ` ${span(group.first, group.last)}, from ${when(group.first)}`],
        group.post, posts(plural(group.posts, "post"), { copies_of: group.post.id }), " with nearly the same text"))),
    trace.author_count > 0 && authorsSection(trace, selection, by),
    h("p.caution", null, "“First” means first among these posts: the text may have begun elsewhere. Times are UTC."),
  ];
}

function figures({ count: total, reposts, author_count: accounts, undated, authorless }, posts) {
  const figure = (number, label) => number > 0 && h("span", null, h("b", null, count(number)), label);
  return h("div.spread", null,
    h("div.figures", null, figure(total, "posts"), figure(reposts, "reposts"), figure(accounts, "accounts"),
      figure(undated, "without a date"), figure(authorless, "without an author")),
    posts("Read the posts"));
}

function firstSection({ first, tied, dates_only: datesOnly }) {
  const doubt = `${plural(tied, "other post")} ${tied === 1 ? "has" : "have"} the same ${datesOnly ? "date" : "time"}, so any may be the first.`;
  return h("section.card.stack", { "aria-label": "First post" },
    h("h2", null, "First in these posts"), quoteCard(first, [], [], null), tied > 0 && h("p.muted", null, doubt));
}

function section(title, shown, all, findings) {
  return h("section.card.findings", { "aria-label": title },
    h("h2", null, title, all > shown && h("small.muted", null, ` the ${count(shown)} largest of ${count(all)}`)), findings);
}

function finding(heading, quote, ...details) {
  return h("article.stack", null, h("h3", null, heading), quoteCard(quote, [], [], null), h("p.muted", null, details));
}

/** Dragging chooses a period, and a click opens one bar's posts. */
function timeline(trace, selection) {
  const bins = trace.timeline.filter(({ outlying }) => !outlying);
  if (!bins.length) return null;
  const open = ({ since, until }) => openList({ ...selection, since, until });
  const edges = [...bins.map(({ since }) => since), bins.at(-1).until];
  const element = h("div.chart.own.timeline");
  onWidth(element, (width) => {
    const counts = bins.map(({ posts, reposts }) => posts + reposts);
    const { chart, x, times } = drawHistogram(element, { edges, counts, width, height: CHART_HEIGHT, below: MARK_HEIGHT });
    const binAt = (left) => bins[Math.max(times.slice(0, -1).findLastIndex((time) => x(time) <= left), 0)];
    const onEnd = (range, left) => (range ? ask({ since: binAt(range[0]).since, until: binAt(range[1]).until }) : open(binAt(left)));
    chart.append(burstMarks(trace.bursts.map(({ first }) => x(new Date(first))), width),
      brush({ width, height: CHART_HEIGHT, range: null, onChange() {}, onEnd }));
  });
  const outlying = trace.timeline.filter((bin) => bin.outlying && bin.posts).map((bin) =>
    button(".link", plural(bin.posts, bin === trace.timeline[0] ? "earlier post" : "later post"), () => open(bin)));
  return [element, h("p.legend", null, outlying, h("span.hint", null,
    `A bar is ${duration((new Date(edges[1]) - new Date(edges[0])) / 1000)} of posts${trace.reposts ? " and reposts" : ""}. Click it to read them, or drag to look closer.`))];
}

/** Each burst's number under its place. Where several would overlap, the first stands for them. */
function burstMarks(lefts, width) {
  let taken = -Infinity;
  return svg("g.marks", null, lefts.map((left, at) => {
    if (left < 0 || left > width || left - taken < MARK_HEIGHT) return null;
    taken = left;
    return svg("text", { x: left, y: CHART_HEIGHT + MARK_HEIGHT - 4 }, at + 1);
  }));
}
