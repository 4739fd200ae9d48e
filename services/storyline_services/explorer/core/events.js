// What the page's parts tell each other.
//
//   question   the request or the screen in the address changed
//   view       what the address opens in the panel changed
//   answer     a reply came, with its words; null on the first screen
//   data       the page should read the service's newest snapshot
//   failure    a call could not reach the service

const bus = new EventTarget();

export function announce(name, detail) {
  bus.dispatchEvent(new CustomEvent(name, { detail }));
}

export function on(names, listener) {
  for (const name of names.split(" ")) bus.addEventListener(name, (event) => listener(event.detail));
}
