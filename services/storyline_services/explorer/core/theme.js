// Light or dark. The system decides until the reader does.

import { iconButton } from "./icons.js";

const style = document.documentElement.style;

export function themeButton() {
  style.colorScheme = localStorage.getItem("theme") ?? "";
  return iconButton("theme", "Switch between light and dark", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
    localStorage.setItem("theme", style.colorScheme);
  });
}
