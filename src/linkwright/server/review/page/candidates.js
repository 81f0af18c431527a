// The candidates on the right, of which one is on show, and the box that finds more.

import { byId, element, fill, percent, sign } from "./dom.js";
import { named, startSearch } from "./search.js";
import { act, render as renderAll, state } from "./session.js";

/** Return the list. `chosen` is the candidate on show; `numbered` rows show the key that picks them. */
export function candidateList({ numbered }) {
  const all = () => state.screen?.item?.candidates ?? [];
  const clearSearch = startSearch(() => state.screen.item.id, (found) => {
    if (!all().some(({ id }) => id === found.id)) all().push({ ...found, note: "You found this one by searching, so it has no score." });
    choose(() => all().findIndex(({ id }) => id === found.id));
  });

  /** Show the candidate at `place(the present place)`. It waits its turn, like any action. */
  function choose(place) {
    act(() => {
      list.chosen = all()[place(all().indexOf(list.chosen))] ?? list.chosen;
      renderAll();
      byId("candidates").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
    });
  }

  const list = {
    chosen: null,
    actions: {
      choose: ({ key }) => choose(() => key - 1),
      down: () => choose((place) => place + 1),
      up: () => choose((place) => place - 1),
      search: () => byId("search").focus(),
    },
    arrive(keepChoice) {
      if (!keepChoice) clearSearch();
      const again = keepChoice && list.chosen && (all().find(({ id }) => id === list.chosen.id) ?? list.chosen);
      if (again && !all().includes(again)) all().push(again);
      list.chosen = again || all()[0];
    },
    render() {
      byId("search").disabled = !state.screen.item;
      fill("candidates", all().map((candidate, place) =>
        element("li", {},
          element(`button.row.${candidate.decision ?? ""}`,
            { onclick: () => choose(() => place), "aria-current": candidate === list.chosen },
            numbered && place < 9 && element("kbd", {}, place + 1),
            named(candidate),
            candidate.decision && sign(candidate.decision),
            candidate.probability != null && element("span.muted", {}, percent(candidate.probability))))));
    },
  };
  return list;
}
