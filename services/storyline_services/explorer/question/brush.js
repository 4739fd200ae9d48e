// A range of a chart, chosen with the pointer. Drag to draw it, or drag its middle or an edge. A click beside it clears it.

import { svg } from "../core/dom.js";

const HANDLE_WIDTH = 6;

/** Returns the brush's SVG group. A range is `[left, right]` in the chart's units, or null. `onEnd` also gets the pointer's x. */
export function brush({ width, height, range, onChange, onEnd }) {
  const rect = (kind) => svg(`rect.${kind}`, { height, width: kind === "overlay" ? width : HANDLE_WIDTH });
  const [overlay, selection, ...handles] = ["overlay", "selection", "handle", "handle"].map(rect);
  const group = svg("g.brush", null, overlay, selection, handles);
  const clamp = (x, least, most) => Math.min(Math.max(x, least), most);
  const pointerX = (event) => new DOMPoint(event.clientX, event.clientY).matrixTransform(group.getScreenCTM().inverse()).x;
  let drag = null;

  function select(chosen) {
    range = chosen;
    group.classList.toggle("empty", !range);
    const [left, right] = range ?? [0, 0];
    selection.setAttribute("x", left);
    selection.setAttribute("width", Math.max(right - left, 0));
    [left, right].forEach((edge, side) => handles[side].setAttribute("x", edge - HANDLE_WIDTH / 2));
    onChange(range);
  }

  function dragTo(x) {
    const { target, from, before } = drag;
    if (target === selection) return before.map((edge) => edge + clamp(x - from, -before[0], width - before[1]));
    const fixed = target === overlay ? from : before[1 - handles.indexOf(target)];
    const moved = clamp(x, 0, width);
    return moved === fixed ? null : [Math.min(fixed, moved), Math.max(fixed, moved)];
  }

  group.addEventListener("pointerdown", (event) => {
    if (event.button || event.ctrlKey || drag) return;
    event.preventDefault(); // or the drag would select text
    drag = { target: event.target, pointer: event.pointerId, from: pointerX(event), before: range };
    event.target.setPointerCapture(event.pointerId);
    if (event.target === overlay) select(null);
  });
  const during = (type, handle) => group.addEventListener(type, (event) => event.pointerId === drag?.pointer && handle(event));
  during("pointermove", (event) => select(dragTo(pointerX(event))));
  during("pointerup", (event) => onEnd(range, pointerX(event)));
  during("pointercancel", () => select(drag.before));
  during("lostpointercapture", () => (drag = null));
  select(range);
  return group;
}
