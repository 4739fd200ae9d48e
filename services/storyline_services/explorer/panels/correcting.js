// An entity's names, and the ways to correct them. A correction holds for everyone, so each asks first.

import { show } from "../core/address.js";
import { button, fill, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { nameBox } from "../question/names.js";
import { hide, merge, split } from "../service/corrections.js";
import { bareName, isSense } from "../story/entity.js";

const ALIASES_SHOWN = 8;

export function namesSection(entity, aliases) {
  const account = entity.kind !== "account" && entity.handle && `@${entity.handle}`;
  const names = [...new Set([account, ...aliases].filter((name) => name && name !== bareName(entity)))];
  const [list, asking] = [h("div.row"), h("div.asking")];
  const chip = (alias) => button(".chip", h("span", null, alias), () =>
    confirm(asking, `Make ${alias} an entity of its own, apart from ${entity.name}?`, "Split", () => split(entity, alias)),
    { "aria-label": `Split ${alias}` });
  const rest = names.length - ALIASES_SHOWN;
  fill(list, names.slice(0, ALIASES_SHOWN).map(chip),
    rest > 0 && button(".link", `${count(rest)} more`, () => fill(list, names.map(chip)).children[ALIASES_SHOWN].focus()));
  return names.length > 0 && h("section.stack", null,
    h("h3", null, "Also written as ", h("small.muted", null, "Choose one to split it off")), list, asking);
}

export function correctingSection(entity, more) {
  const asking = h("div.asking");
  const other = nameBox("Merge with", "Another name for the same one", (picked) => {
    if (picked.id === entity.id) fill(asking, h("p.error", null, "Those are one entity already."));
    else if (isSense(picked)) fill(asking, h("p.error", null, `${picked.name} is one sense of a name. Join its senses first.`));
    else confirm(asking, `Treat ${picked.name} as ${entity.name}, in past and future posts?`, "Merge", () => merge(entity, picked));
  });
  const askToHide = () => confirm(asking, `Leave ${entity.name} out of every story? The posts stay.`, "Hide", () => {
    hide(entity);
    show({});
  });
  return h("section.stack", null,
    h("h3", null, "Correct"), h("div.search", null, other.element, button("", "Hide…", askToHide)), asking, more);
}

export function confirm(place, message, verb, act) {
  const yes = button(".primary.small", verb, () => fill(place) && act());
  fill(place, h("div.callout.stack", null,
    h("p", null, `${message} This holds for everyone who uses these posts.`),
    h("div.row", null, yes, button(".small", "Cancel", () => fill(place)))));
  yes.focus();
}
