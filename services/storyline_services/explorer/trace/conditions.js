// A selection's conditions in words, as chips or as a line.

import { isGiven } from "../core/address.js";
import { button, h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { LIMITS, nameOf } from "../question/limits.js";
import { speaker } from "../story/quote.js";

const CONDITIONS = {
  ...LIMITS,
  text: (words) => ["With the words ", h("b", null, words)],
  entities: (id) => ["With ", nameOf(id)],
  hop: ([left, right]) => ["Linking ", nameOf(left), " and ", nameOf(right)],
  evidence: (piece) => (piece === "all" ? "By any evidence" : `By ${piece.replace(":", " ")}`),
  authors: (handles) => ["By ", accounts(handles)],
  reposters: (handles) => ["Reposted by ", accounts(handles)],
  copies_of: () => "Copies of one text",
};
const ONE_CHIP = ["hop", "authors", "reposters"];
const HANDLES_SHOWN = 3;

/** A chip for each condition. `onChange` gets the selection without the one that was clicked. */
export function conditionChips(selection, onChange) {
  return conditions(selection).map(({ label, without }) =>
    button(".chip", [h("span", null, label), icon("close")], () => onChange(without), { title: "Remove this condition" }));
}

export function conditionLine(selection) {
  return h("p.muted", null, conditions(selection).map(({ label }, at) => [at > 0 && " · ", label]));
}

function conditions(selection) {
  return Object.entries(selection).filter(([, value]) => isGiven(value)).flatMap(([field, given]) => {
    const values = Array.isArray(given) && !ONE_CHIP.includes(field) ? given : [given];
    return values.map((value) => ({
      label: CONDITIONS[field](value),
      without: {
        ...selection,
        [field]: values.length > 1 ? values.filter((each) => each !== value) : undefined,
        ...(field === "hop" && { evidence: undefined }),
      },
    }));
  });
}

function accounts(handles) {
  if (handles.length > HANDLES_SHOWN) return h("b", null, `${handles.length} accounts`);
  return h("b", null, handles.map((handle) => speaker(handle.replace(/^@/, ""))).join(", "));
}
