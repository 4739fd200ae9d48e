// A box that suggests entities as you type.

import { fill, h } from "../core/dom.js";
import { get, latestOnly } from "../service/api.js";
import { portrait } from "../story/entity.js";

const SHOWN = 8;
const PAUSE_MS = 200; // in the typing, before the slower search for misspelt names
let boxes = 0;

/** `onPick` gets an entity. `value()` is the id of the one that is shown, or else the text. */
export function nameBox(label, placeholder, onPick) {
  const id = `names-${++boxes}`;
  const list = h("ul.card.options", { id, role: "listbox", "aria-label": `Suggestions for ${label}`, hidden: true });
  const input = h("input", {
    role: "combobox", placeholder, autocomplete: "off", spellcheck: "false", maxlength: 1000,
    "aria-autocomplete": "list", "aria-controls": id, "aria-expanded": "false",
    oninput, onblur: () => close(), onkeydown,
  });
  let [options, active, chosen] = [[], -1, null];

  const suggest = latestOnly(async (isLatest, text) => {
    if (text === null) return offer([]);
    let { entities = [] } = await get("suggestions", { text, limit: SHOWN });
    if (!entities.length && !/^["“]/.test(text)) {
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      if (isLatest()) ({ entities = [] } = await get("entities", { text, limit: SHOWN }));
    }
    if (isLatest()) offer(entities);
  });
  const close = () => suggest(null);

  function oninput() {
    activate(-1); // the options are for the text as it was
    suggest(input.value);
  }

  function offer(entities) {
    options = entities;
    fill(list, entities.map((entity, at) => h("li.portrait", {
      id: `${id}-${at}`, role: "option",
      onmousedown: (event) => event.preventDefault(), // or the box would lose the focus, and close
      onclick: () => pick(entity),
    }, portrait(entity))));
    list.hidden = !entities.length;
    input.ariaExpanded = String(!list.hidden);
    activate(entities.length && input.value.trim() ? 0 : -1);
  }

  function activate(at) {
    active = at;
    [...list.children].forEach((option, each) => (option.ariaSelected = String(each === at)));
    list.children[at]?.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
  }

  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (step && list.hidden) suggest(input.value);
    else if (step) activate((Math.max(active, -(step > 0)) + step + options.length) % options.length);
    else if (event.key === "Enter" && options[active]) pick(options[active]);
    else if (event.key === "Escape" && !list.hidden) close();
    else return event.key === "Enter" && close();
    event.preventDefault();
    event.stopPropagation();
  }

  function pick(entity) {
    set(entity);
    close();
    onPick(entity);
  }

  function set(entity) {
    chosen = entity;
    input.value = entity?.name ?? "";
  }

  return {
    element: h("div.names", null, h("label.field", null, label, input), list),
    input,
    set,
    value: () => (chosen?.name === input.value ? chosen.id : input.value.trim()),
  };
}
