// The list on the left: finding, filtering and paging.

import { byId, element, figure, fill, focusPage, percent, sign } from "./dom.js";

const PAUSE = 150;
const share = (id, blank) => (byId(id).value === "" ? blank : Math.min(1, Math.max(0, byId(id).value / 100)));

/** Return what the controls ask for. */
export function filters() {
  return { query: byId("find").value.trim(), state: byId("state").value, least: share("least", 0), most: share("most", 1) };
}

export const isFiltered = ({ query, state, least, most } = filters()) => Boolean(query) || state !== "open" || least > 0 || most < 1;

/** In a narrow window the list is a drawer. */
export function openDrawer(open) {
  document.body.classList.toggle("drawer", open);
  document.querySelector("[data-action=list]").setAttribute("aria-expanded", open);
}

/** Call `changed` whenever the controls ask for another list. */
export function startList(changed) {
  const form = byId("filters");
  let timer = null;
  function now() {
    clearTimeout(timer);
    timer = null;
    changed();
  }
  form.addEventListener("input", ({ target }) => {
    if (target !== byId("find")) byId("find").value = "";
    if (target === byId("state")) return now();
    clearTimeout(timer);
    timer = setTimeout(now, PAUSE);
  });
  // With the mouse, a choice is the end of it; with the arrows, there may be more steps to take.
  byId("state").addEventListener("change", ({ target }) => target.matches(":hover") && focusPage());
  form.addEventListener("keydown", ({ key, target, isComposing }) => {
    if (isComposing || (key !== "Enter" && key !== "Escape")) return;
    const cleared = key === "Escape" && target === byId("find") && target.value;
    if (cleared) target.value = "";
    if (cleared || timer) now();
    openDrawer(false);
    focusPage();
  });
}

export function showList({ lines, first, listed, item, rules }, auditing, open) {
  const row = ({ id, label, detail, probability, decision }) =>
    element("li", {},
      element("button.row", { onclick: () => open({ id }), "aria-current": id === item?.id, title: label },
        decision && sign(decision),
        element("span.name", {}, element("bdi", {}, label), detail && element("small", {}, detail)),
        probability != null && element("span.muted", {}, percent(probability))));
  const turn = (words, symbol, position) =>
    position >= 0 && position < listed &&
      element("button", { onclick: () => open({ position }), "aria-label": words }, symbol);
  const last = first + lines.length;
  fill("queue", lines.map(row));
  fill("pages",
    element("span.muted", {}, listed ? `${figure(first + 1)}–${figure(last)} of ${figure(listed)}` : "None"),
    turn("Previous page", "‹", first - 1),
    turn("Next page", "›", last));
  byId("filters").hidden = auditing;
  document.querySelector("[data-action=list]").textContent = isFiltered() ? "List (filtered)" : "List";
  byId("sample-title").hidden = !auditing;
  byId("range").hidden = !rules.probabilities;
  byId("filters").classList.toggle("searching", Boolean(filters().query));
  byId("queue").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}
