// The posts that link two ends directly, as episodes in time. Each count opens its posts.

import { openScreen } from "../core/address.js";
import { button, h } from "../core/dom.js";
import { openPanel } from "../core/navigation.js";
import { withLimits } from "../panels/posts.js";
import { quoteCard } from "./quote.js";

export function directCard({ reply: { direct, ends }, directness, passages }) {
  const between = ends.map((end) => end.id);
  const read = (text, label, during) => button(".link", text, () => openPanel({ between, during }), { "aria-label": label });
  const trace = button(".small", "Trace", () => openScreen("trace", withLimits({ hop: between })), { title: "Who posted them, and when" });
  const passage = ({ heading, quotes, episode }) => {
    const { since, until } = direct.episodes[episode] ?? {};
    return [
      heading && h("header.spread.episode", null, h("h3", null, heading), since && read("Read these", `Read these: ${heading}`, [since, until])),
      quotes.map(([label, quote]) => {
        const card = quoteCard(quote, ends);
        if (label) card.querySelector("figcaption").prepend(h("span.tag", null, label));
        return card;
      }),
    ];
  };
  return h("section.card.direct.stack", null,
    h("header.spread", null, h("h2", null, directness), h("div.row", null, read("Read them"), trace)),
    passages.map(passage));
}
