// The only way that anything gets into the page. Strings become text, never markup.

const DIRECTION_OVERRIDES = /[\u202a-\u202e\u2066-\u2069]/g;

/** `h("p.note", { hidden: true, onclick }, "text", node)`. Children that are false or null are left out. */
export const h = (...parts) => create("http://www.w3.org/1999/xhtml", ...parts);

/** Like `h`, for an SVG element. */
export const svg = (...parts) => create("http://www.w3.org/2000/svg", ...parts);

function create(namespace, selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElementNS(namespace, tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  const shown = children.flat(Infinity).filter((child) => child || child === 0);
  element.replaceChildren(...shown.map((each) => (each instanceof Node ? each : plain(each))));
  return element;
}

export function button(selector, label, onclick, attributes) {
  return h(`button${selector}`, { type: "button", onclick, ...attributes }, label);
}

/** A link if the address is on the web, and otherwise just the label. */
export function webLink(address, label) {
  if (!/^https?:\/\//i.test(address ?? "")) return h("span", null, label);
  return h("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, label);
}

/** A bar that is `share` of the way full. */
export function meter(share) {
  const bar = h("span");
  bar.style.width = `${Math.max(share * 100, 2)}%`;
  return h("span.meter", { "aria-hidden": "true" }, bar);
}

/** Calls `draw(width)` once the element is laid out, and whenever its width changes. */
export function onWidth(element, draw) {
  let drawn = 0;
  new ResizeObserver(([{ contentRect: { width } }]) => {
    if (width && width !== drawn) requestAnimationFrame(() => draw((drawn = width)));
  }).observe(element);
}

const plain = (text) => String(text).replace(DIRECTION_OVERRIDES, "");
