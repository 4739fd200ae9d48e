// The service's token. It stays in this tab's storage, and never gets into an address.

import { h } from "../core/dom.js";

let asking = null;

export function authorization() {
  const token = sessionStorage.getItem("token");
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** Settles once there is another token to try than the one in the `refused` headers. */
export async function askForToken(refused) {
  if (refused.Authorization !== authorization().Authorization) return;
  asking ??= dialog(Boolean(refused.Authorization)).finally(() => (asking = null));
  await asking;
}

function dialog(wrong) {
  const input = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const form = h("form.stack", { method: "dialog" },
    h("h2", null, "This Storyline needs a token"),
    h("p.muted", null, "Whoever runs it has the token. It is kept in this tab only."),
    wrong && h("p.error", { role: "alert" }, "That token was refused."),
    h("label.field", null, "Token", input),
    h("button.primary", null, "Continue"));
  const element = h("dialog.card", { oncancel: (event) => event.preventDefault() }, form);
  document.body.append(element);
  element.showModal();
  return new Promise((resolve) => element.addEventListener("close", () => {
    // A header holds bytes, and the service compares UTF-8.
    sessionStorage.setItem("token", String.fromCharCode(...new TextEncoder().encode(input.value.trim())));
    element.remove();
    resolve();
  }));
}
