// The box that finds a target which the linker did not offer.

import { get } from "./api.js";
import { byId, counted, element, fill, focusPage } from "./dom.js";

const PAUSE = 120;

/** Return a candidate's name, and a line about it. */
export function named({ id, label, detail, fields = [], linked, holders }) {
  const about = fields.find((field) => ["description", "definition"].includes(field.name))?.value;
  const details = detail ?? [linked && "linked", holders > 0 && !linked && "has a link", id, about].filter(Boolean).join(" · ");
  return element("span.name", {}, element("bdi", {}, label), element("small", {}, details));
}

/** Wire up the box, and return a function that empties it. `pick` is given the chosen target. */
export function startSearch(sourceId, pick) {
  const box = byId("search");
  let found = [], chosen = 0, asked = 0, answered = Promise.resolve();

  function show(note) {
    fill("results", found.map((target, place) =>
      element("li.row",
        { id: `result-${place}`, role: "option", "aria-selected": place === chosen, onclick: () => take(target) },
        named(target))));
    box.setAttribute("aria-expanded", found.length > 0);
    box.setAttribute("aria-activedescendant", found.length ? `result-${chosen}` : "");
    byId("results").children[chosen]?.scrollIntoView({ block: "nearest" });
    if (note != null) fill("search-note", note);
  }

  function clear() {
    [found, box.value] = [[], ""];
    asked += 1;
    show("");
    if (document.activeElement === box) focusPage();
  }

  function take(target) {
    clear();
    pick(target);
  }

  async function ask() {
    const mine = ++asked, query = box.value.trim();
    await new Promise((resume) => setTimeout(resume, PAUSE));
    if (mine !== asked) return;
    let targets = [], note = "";
    try {
      if (query) {
        targets = await get("search", { query, id: sourceId() });
        note = targets.length ? `${counted(targets.length, "result")}: ↑ ↓ move, Enter picks` : "Nothing found.";
      }
    } catch (error) {
      note = `No search: ${error.message}.`;
    }
    if (mine !== asked) return;
    [found, chosen] = [targets, 0];
    show(note);
  }

  box.addEventListener("input", () => (answered = ask()));
  box.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Escape") clear();
    if (step && found.length) {
      event.preventDefault();
      chosen = (chosen + step + found.length) % found.length;
      show();
    }
    if (event.key === "Enter") {
      await answered;
      if (found.length) take(found[chosen]);
    }
  });
  return clear;
}
