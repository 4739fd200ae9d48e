import { button, h, svg } from "./dom.js";

const PATHS = {
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M20 20l-4.8-4.8",
  upload: "M12 16V4M7 9l5-5 5 5M4 16v4h16v-4",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5",
  swap: "M4 8h15M15 4l4 4-4 4M20 16H5M9 12l-4 4 4 4",
  close: "M6 6l12 12M18 6 6 18",
  topic: "M4 6h16M4 12h10M4 18h13",
  trace: "M3 20h18M6 20v-5M10 20V5M14 20v-9M18 20v-3",
  // The kinds of evidence
  tweet: "M4 5h16v11h-9l-4 4v-4H4z",
  hashtag: "M10 4 8 20M16 4l-2 16M4.5 9h16M3.5 15h16",
  mention: "M16 12a4 4 0 1 0-8 0 4 4 0 0 0 8 0v1.5a2.5 2.5 0 0 0 5 0V12a9 9 0 1 0-4 7.5",
  link: "M10 14a4 4 0 0 0 6 0l3-3a4 4 0 0 0-6-6l-1 1M14 10a4 4 0 0 0-6 0l-3 3a4 4 0 0 0 6 6l1-1",
  follower: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M4.5 20a8 6 0 0 1 15 0",
  place: "M12 21s7-6 7-11a7 7 0 0 0-14 0c0 5 7 11 7 11M12 8a2 2 0 1 0 0 4 2 2 0 0 0 0-4",
  repost: "M4 11V7h15M16 4l3 3-3 3M20 13v4H5M8 14l-3 3 3 3",
  other: "M12 4l8 8-8 8-8-8z",
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] ?? PATHS.other }));
}

/** With `labelled`, the label shows beside the icon where there is room. */
export function iconButton(name, label, onclick, { labelled = false } = {}) {
  const content = [icon(name), labelled && h("span.roomy", null, label)];
  return button(".quiet", content, onclick, { "aria-label": label, title: !labelled && label });
}
