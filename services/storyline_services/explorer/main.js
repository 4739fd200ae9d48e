// Puts the page's parts together. Each part listens for the changes that concern it.

import { followAddress, openScreen } from "./core/address.js";
import { iconButton } from "./core/icons.js";
import { openPanel } from "./core/navigation.js";
import { themeButton } from "./core/theme.js";
import { mountPanel } from "./panels/panel.js";
import { endsForm } from "./question/ends.js";
import { limitsBar } from "./question/limits.js";
import { timeline } from "./question/timeline.js";
import { mountLive } from "./service/live.js";
import { acceptDrops, chooseFiles } from "./service/upload.js";
import { mountAnswer } from "./story/answer.js";

const part = (id) => document.getElementById(id);

part("tools").append(
  iconButton("trace", "Trace", () => openScreen("trace"), { labelled: true }),
  iconButton("topic", "Topics", () => openPanel({ topics: true }), { labelled: true }),
  iconButton("search", "Search posts", () => openPanel({ search: "" }), { labelled: true }),
  iconButton("upload", "Add posts", chooseFiles, { labelled: true }),
  themeButton(),
);
part("question").append(endsForm(), timeline(), ...limitsBar());
mountAnswer(part("answer"));
mountPanel(part("panel"), part("shade"));
mountLive(part("live"), part("lost"));
acceptDrops();
followAddress();
