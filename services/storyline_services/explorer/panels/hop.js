// A hop's evidence, largest share first, and all the posts behind it.

import { button, h, meter, webLink } from "../core/dom.js";
import { percent } from "../core/format.js";
import { icon } from "../core/icons.js";
import { postsOf } from "../core/navigation.js";
import { entityButton } from "../story/entity.js";
import { hopsOf, hopTags, inferredTag, keyOf } from "../story/hop.js";
import { quoteCard } from "../story/quote.js";
import { topicButton } from "../story/topics.js";
import { postList } from "./posts.js";

export function hopPanel(ids, answer) {
  const hops = answer?.stories.flatMap((words) => hopsOf(answer.reply.stories[words.story], words));
  const hop = hops?.find((each) => keyOf(each) === JSON.stringify(ids));
  if (!hop) return null;
  const slight = hop.other_share >= 0.005 && `Slighter things make up the other ${percent(hop.other_share)}.`;
  const { search, about } = postsOf(hop.ends);
  const shared = !search && hop.evidence.length > 1 && hop.evidence.some(({ kind }) => kind === "tweet");
  return {
    title: hop.relation,
    content: [
      h("p.row", null, hopTags(hop), hop.topic && topicButton(hop.topic)),
      hop.evidence.map((evidence, at) => evidenceSection(evidence, hop.reasons[at], hop.ends)),
      slight && h("p.muted", null, slight),
      shared && unfolding("All the posts that name both", { entities: about }, hop.ends),
      unfolding("All the posts behind this hop", search ? { text: search, entities: about } : { hop: about }, hop.ends),
    ],
  };
}

function evidenceSection({ kind, value, share, posts, followers = [], inferred }, reason, ends) {
  const words = { hashtag: [`#${value}`], mention: [`@${value}`] }[kind];
  return h("section.evidence.stack", null,
    h("h3", null, icon(kind), h("span", null, reason), inferredTag({ inferred })),
    meter(share),
    kind === "link" && h("p", null, webLink(value, value)),
    followers.length > 0 && h("div.row", null, followers.map((follower) => entityButton(".chip", follower))),
    posts.map((quote) => quoteCard(quote, ends, words)));
}

function unfolding(title, query, ends) {
  const opener = button("", title, () => {
    const list = h("section.stack", { tabindex: -1 }, h("h3", null, title), postList(query, ends));
    opener.replaceWith(list);
    list.focus();
  });
  return opener;
}
