// A review of clusters: one cluster's rows at a time, above those of a cluster that is near it.

import { get } from "./api.js";
import { candidateList } from "./candidates.js";
import { byId, counted, element, figure, fill, percent } from "./dom.js";
import { filters, isFiltered } from "./list.js";
import { marked, showEvidence, showNothing } from "./pair.js";
import { act, change, load, render as renderAll, say, seen, state } from "./session.js";

export const KEYS = [
  [["A"], "confirm", "Confirm: these rows are one thing, or this row has no duplicate"],
  [["1–9"], "tick", "Tick that row. Two ticks show why those rows are together"],
  [["X"], "split", "Take the ticked row out, or split the ticked rows off as a cluster"],
  [["M"], "merge", "Merge with the other cluster on show"],
  [["R"], "keepApart", "Keep the other cluster apart"],
  [["J", "↓"], "down", "Show the next near cluster"],
  [["K", "↑"], "up", "Show the previous near cluster"],
  [["/"], "search", "Search for another cluster"],
];

const SHORT = 11; // such as a date, which is not wrapped

const near = candidateList({ numbered: false });
let ticked = [], asked = "";

export const summary = ({ name, finished, remaining, clusters, rows }) => [
  element("bdi", {}, `Duplicates in ${name}`),
  `${figure(finished)} confirmed`, `${figure(remaining)} to go`, `${counted(clusters, "cluster")} of ${counted(rows, "row")}`,
];
export const relinked = ({ before, after }) => `${counted(after, "cluster")}, where there were ${figure(before)}`;
const canSplit = () => ticked.length > 0 && ticked.length < state.screen.item.size;
export const usable = () => ({ confirm: state.screen.item, split: canSplit(), merge: near.chosen, keepApart: near.chosen });

export function arrive(keepChoice) {
  near.arrive(keepChoice);
  ticked = keepChoice ? ticked.filter((id) => state.screen.item?.rows.some((row) => row.id === id)) : [];
  asked = "";
}

function tick(place) {
  act(() => {
    const id = state.screen.item?.rows[place]?.id;
    if (id != null) ticked = ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id];
    renderAll();
  }, { moves: false });
}

function rowsOf({ rows, size }, width, own) {
  const row = ({ id, probability, cells }, place) =>
    element(own && ticked.includes(id) ? "tr.ticked" : "tr", own ? { onclick: () => tick(place) } : {},
      element("td.tick", {}, own && [
        element("input", { type: "checkbox", "aria-label": `Tick ${id}`, ...(ticked.includes(id) && { checked: "" }) }),
        place < 9 && element("kbd", {}, place + 1),
      ]),
      element("th", { scope: "row" }, element("bdi", {}, id), own && element("small", {}, percent(probability))),
      cells.map(({ value, differences }) =>
        element("td", { dir: "auto" }, element(value.length > SHORT ? "div" : "div.short", {}, marked(value, differences)))));
  const more = size > rows.length &&
    element("tr", {}, element("td.muted", { colspan: width }, `and ${counted(size - rows.length, "surer row")}`));
  return [rows.map(row), more];
}

function showCluster(item, other) {
  const width = item.columns.length + 2, confirmed = item.decision === "accepted";
  const about = other?.decision ? "kept apart" : other?.probability != null && `closest rows ${percent(other.probability)}`;
  const scrolled = byId("pair").querySelector(".scroll")?.scrollLeft ?? 0;
  fill("pair",
    element("div.verdict", {},
      element("h2", {}, item.size > 1 ? `Are these ${figure(item.size)} rows one thing?` : "Is this row alone?"),
      element("p", {},
        element(confirmed ? "span.badge.good" : "span.badge", {}, confirmed ? "confirmed" : `cluster ${item.cluster}`),
        !confirmed && element("span.muted", {}, " probability ", element("b", {}, percent(item.probability))))),
    element("div.scroll", {}, element("table.cluster", {},
      element("thead", {}, element("tr", {}, ["", "id", ...item.columns].map((name) => element("th", { scope: "col" }, name)))),
      element("tbody", { id: "own-rows" }, rowsOf(item, width, true)),
      other && element("tbody.other", {},
        element("tr", {}, element("th.eyebrow", { colspan: width }, [`Not in it: cluster ${other.cluster}`, about].filter(Boolean).join(" · "))),
        rowsOf(other, width, false)))),
    element("small.legend", {}, element("mark", {}, "Marked"), " words are missing from the first row."));
  byId("pair").querySelector(".scroll").scrollLeft = scrolled;
}

/** Explain two ticked rows; or else the ticked or least sure row; or else the other cluster. */
async function showWhy(item, other) {
  const [id, other_id] = ticked.length ? ticked.slice(-2) : item.size > 1 ? [item.rows.at(-1).id] : other?.nearest ?? [item.id];
  const mine = JSON.stringify([id, other_id]);
  if (mine === asked) return;
  asked = mine;
  showEvidence({});
  const why = await get("why", { id, other_id }).catch((error) => ({ note: `No evidence: ${error.message}.` }));
  if (asked === mine) showEvidence(why, why.other_id && `Why ${id} and ${why.other_id} are ${why.together ? "together" : "apart"}`);
}

export function render() {
  const { item } = state.screen;
  near.render();
  byId("confirm-words").textContent = item?.size === 1 ? "No duplicate" : "Confirm";
  byId("split-words").textContent = ticked.length > 1 ? `Split off ${ticked.length} rows` : "Take out";
  fill("spoken", item && `${item.label}; ${item.detail}`);
  if (item) {
    showCluster(item, near.chosen);
    showWhy(item, near.chosen);
  } else if (isFiltered()) showNothing("No cluster fits", "Change the search or the filters of the list.");
  else showNothing("Nothing is left to review", "Press L to cluster again and look for more, or E to export.");
}

/** Save a decision, and then show the cluster of the row `stay`, or else the next one. */
function decide(item, route, body, words, stay) {
  act(async () => {
    await change(route, { id: item.id, stamp: item.stamp, ...body });
    say(`Saved. ${words}`, "good");
    const { query, state: list } = filters();
    await load({ id: stay ?? (query || list !== "open" ? item.id : null) });
  });
}

function withOther(event, route, words) {
  const item = seen(event), other = near.chosen;
  if (item && other) decide(item, route, { other_id: other.id }, `${words}: ${item.label} and ${other.label}`, item.id);
}

export const actions = {
  ...near.actions,
  tick: ({ key }) => tick(key - 1),
  confirm(event) {
    const item = seen(event);
    if (item) decide(item, "confirm", {}, `Confirmed: ${item.label}, ${counted(item.size, "row")}`);
  },
  split(event) {
    const item = seen(event);
    if (!item) return;
    if (!canSplit()) return say("First tick the rows that do not belong, and not all of them.", "warn");
    const rest = item.rows.find(({ id }) => !ticked.includes(id));
    decide(item, "split", { rows: ticked }, `${ticked.length > 1 ? "Split off" : "Taken out"}: ${ticked.join(", ")}`, rest?.id);
  },
  merge: (event) => withOther(event, "merge", "Merged"),
  keepApart: (event) => withOther(event, "keep-apart", "Kept apart"),
};
