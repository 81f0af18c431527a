// The keyboard and the buttons, and the table that explains them.

import { byId, element, fill, focusPage } from "./dom.js";

const COMMON = [
  [["U"], "undo", "Undo the last step"],
  [["S", "→"], "next", "Skip"],
  [["B", "←"], "back", "Go back to what you saw before"],
  [["F"], "find", "Find by name or id, decided or not"],
  [["L"], "relink", "Relink, learning from the decisions"],
  [["E"], "export", "Export"],
  [["?"], "help", "Show this table"],
];
const ARROWS = { ArrowDown: "↓", ArrowUp: "↑", ArrowRight: "→", ArrowLeft: "←" };

function nameOf({ key, shiftKey }) {
  if (/^[1-9]$/.test(key)) return "1–9";
  if (/^[a-z]$/i.test(key)) return (shiftKey ? "Shift " : "") + key.toUpperCase();
  return ARROWS[key] ?? key;
}

/** Call `actions[name](event)` for each key and button. `own` are rows like those of COMMON. */
export function startKeys(own, actions) {
  const table = [...own, ...COMMON];
  fill("keys", table.map(([keys, , meaning]) =>
    element("tr", {},
      element("th", { scope: "row" }, keys.map((key) => [element("kbd", {}, key), " "])),
      element("td", {}, meaning))));
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    // A click made with the keyboard has no count, and keeps its focus.
    if (button && event.detail > 0 && !button.closest("dialog")) focusPage();
    if (button?.dataset.action) actions[button.dataset.action](event);
  }, { capture: true });
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || !byId("shortcuts").checked) return;
    if (event.target.matches("input:not([type=checkbox]), select") || document.querySelector("dialog[open]")) return;
    const name = nameOf(event), action = table.find(([keys]) => keys.includes(name))?.[1];
    if (!action) return;
    event.preventDefault();
    // A key that is held down must not decide what comes next.
    if (!event.repeat || event.key in ARROWS) actions[action](event);
  });
}
