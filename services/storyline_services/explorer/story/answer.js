// Asks the question in the address, and shows the reply: direct posts first, then each story.

import { ask, question } from "../core/address.js";
import { button, fill, h } from "../core/dom.js";
import { announce, on } from "../core/events.js";
import { speak } from "../core/notices.js";
import { latestOnly, post } from "../service/api.js";
import { shareButtons } from "../service/exports.js";
import { isTracing, traceScreen } from "../trace/screen.js";
import { directCard } from "./episodes.js";
import { firstScreen } from "./home.js";
import { refusalCard } from "./refusals.js";
import { storyCard } from "./story.js";

export function mountAnswer(element) {
  const load = latestOnly(async (isLatest) => {
    element.ariaBusy = "true";
    const answer = question().from && !isTracing() ? await explain(question()) : null;
    const content = answer ? answerOf(answer) : await (isTracing() ? traceScreen() : firstScreen());
    if (!isLatest()) return;
    const hadFocus = element.contains(document.activeElement);
    fill(element, content).ariaBusy = "false";
    if (hadFocus) element.focus();
    document.title = answer?.reply.ends?.length ? `${answer.title} · Storyline` : "Storyline";
    speak(answer?.reply.message ?? answer?.title);
    announce("answer", answer);
  });
  on("question data", load);
}

async function explain(request) {
  const answer = await post("explanations", request);
  return answer.reply ? answer : { reply: answer, stories: [] };
}

function answerOf(answer) {
  const { reply, title, stories, lead, caution } = answer;
  if (!reply.ends?.length) return refusalCard(reply);
  const leading = reply.stories[0]?.route;
  const isOpen = ({ story, worthy }) =>
    worthy || reply.ends.length === 1 || Boolean(question().alternatives && reply.stories[story].route === leading);
  return [
    h("header.title", null, h("h1", null, title), shareButtons(title, reply)),
    cautions(reply),
    lead.length > 0 && h("div.lead", null, lead.map((line) => h("p", null, line))),
    verdict(answer),
    reply.direct.count > 0 && directCard(answer),
    !reply.stories.length && refusalCard(reply),
    stories.map((words) => storyCard(reply, words, isOpen(words))),
    reply.stories.length > 0 && h("p.caution", null, `${caution} Times are UTC.`),
  ];
}

/** Warnings, and a button for each entity or phrase that may be the same as an end. */
function cautions({ ends, notable, warnings }) {
  const offer = (end, field) => end.related.filter(({ posts }) => !notable || posts > end.posts).map((other) => {
    const [label, id] = other.kind === "phrase" ? [`Use ${other.name} for`, other.id] : [`Count ${other.name} as`, `${end.id} + ${other.id}`];
    return button(".small", `${label} ${end.name}`, () => ask({ [field]: id }));
  });
  const offers = ends.flatMap((end, at) => offer(end, at ? "to" : "from"));
  return warnings.length > 0 && h("div.muted.stack", null, warnings.map((line) => h("p", null, line)), offers.length > 0 && h("div.row", null, offers));
}

/** What to know before reading any chain. One that chance explains shows only on request. */
function verdict({ reply: { ends, direct, notable, summary, stories: all }, stories, verdict: words }) {
  const doubtful = all.length > 0 && !notable;
  const lines = [ends.length > 1 && !direct.count && !summary && "No post links the two directly."].filter(Boolean);
  const anyway = button(".link", "Show the strongest chain anyway", () => ask({ route: "strongest" }));
  const doubt = doubtful && h("p", null, words && h("b", null, `${words} `), stories.length ? "Chance alone could explain what follows." : anyway);
  return (doubtful || lines.length > 0) && h(doubtful ? "div.callout" : "div.muted", null, doubt, lines.map((line) => h("p", null, line)));
}
