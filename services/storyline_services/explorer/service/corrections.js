// Merges, splits and hides, as the records that `storyline merge` and its like publish.

import { toast } from "../core/notices.js";
import { post } from "./api.js";
import { awaitSnapshot } from "./live.js";
import { bareName, isSense } from "../story/entity.js";

export function merge(entity, other) {
  return correct("merge", [entity, other].map(mainName), `Merged ${other.name} into ${entity.name}.`);
}

export function split(entity, alias) {
  return correct("split", [alias, mainName(entity)], `Split ${alias} from ${entity.name}.`);
}

export function hide(entity) {
  return correct("hide", [mainName(entity)], `Hid ${entity.name}.`);
}

/** `examples` has some posts' ids by the label of their sense. */
export function tellApart(entity, examples) {
  const name = mainName(entity);
  return correct("split", { name, examples }, `Split ${name} by your examples.`);
}

/** Merging any two senses of a name makes it whole, and keeps it so. */
export function rejoin(entity, labels) {
  const whole = isSense(entity) ? entity.id.replace(/~[^~]*$/, "") : entity.id;
  const senses = labels.map((label) => `${whole}~${label.replaceAll(" ", "-")}`);
  return correct("merge", senses, `${mainName(entity)} is one entity.`);
}

/** Resolves to true if it was published. */
async function correct(action, names, done) {
  const id = [...crypto.getRandomValues(new Uint8Array(5))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const { status, message, rejected } = await post("posts?origin=explorer", { [action]: names, time: new Date(), id });
  if (status !== "ok" || rejected) return toast(message ?? "The correction was rejected. `storyline rejected` says why.");
  toast(done, action !== "undo" && { label: "Undo", run: () => correct("undo", [id], "That is undone.") });
  awaitSnapshot();
  return true;
}

const mainName = (entity) => (entity.kind === "account" ? entity.id.split("~")[0] : bareName(entity));
