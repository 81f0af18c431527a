// A review of links: one source at a time, beside one of its candidates.

import { get } from "./api.js";
import { showAudit } from "./audit.js";
import { candidateList } from "./candidates.js";
import { answerOf, ask, byId, counted, element, figure, fill } from "./dom.js";
import { filters, isFiltered } from "./list.js";
import { showNothing, showPair, standing } from "./pair.js";
import { act, change, load, say, seen, state } from "./session.js";

export const KEYS = [
  [["A"], "accept", "Accept the candidate on show"],
  [["Shift A"], "acceptAlso", "Accept it, and keep the source's other links"],
  [["R"], "reject", "Reject it"],
  [["N"], "noMatch", "No match: this source has no target"],
  [["1–9"], "choose", "Show that candidate"],
  [["J", "↓"], "down", "Show the next candidate"],
  [["K", "↑"], "up", "Show the previous candidate"],
  [["/"], "search", "Search the target"],
  [["P"], "above", "Accept all links above a probability"],
  [["T"], "audit", "Enter or leave the audit"],
  [["Shift T"], "draw", "Draw a new sample"],
];
const WORTH_A_LOOK = 0.05;
const UNDECIDED_LISTS = ["open", "linked", "unlinked"];

const list = candidateList({ numbered: true });
const names = (entities) => entities.map(({ label, id }) => `“${label}” (${id})`).join(", ");

export const summary = ({ source, target, decided, remaining, links }) => [
  [element("bdi", {}, source), " → ", element("bdi", {}, target)],
  `${figure(decided)} decided`, `${figure(remaining)} to go`, counted(links, "link"),
];
export const relinked = ({ added, removed }) => `${counted(added, "link")} added, ${removed} removed`;
export const usable = () =>
  ({ accept: list.chosen, reject: list.chosen, noMatch: state.screen.item, above: state.screen.rules.probabilities });

export const { arrive } = list;

export function render() {
  const { item, audit, rules } = state.screen, { chosen } = list;
  showAudit(state.auditing && audit);
  list.render();
  if (item) showPair(item, chosen, rules.exclusive);
  else if (state.auditing) showNothing("The sample is judged", "Press T to go back to the queue, or E to export.");
  else if (isFiltered()) showNothing("No source fits", "Change the search or the filters of the list.");
  else showNothing("Nothing is left to review", "Press L to relink and look for more, or E to export.");
  fill("spoken", item && `${item.label}; ${chosen?.label ?? "no candidates"}; ${standing(item, chosen)[0]}`);
}

/** Save a decision, then stay on its source if `more` is left to see there or the list keeps it. */
function decide(item, route, body, words, more = false) {
  act(async () => {
    await change(route, { id: item.id, stamp: item.stamp, ...body });
    say(`Saved. ${words}`, "good");
    const { query, state: listed } = filters();
    const stay = !state.auditing && (more || query || !UNDECIDED_LISTS.includes(listed));
    await load(stay ? { id: item.id } : {});
  });
}

const openBeside = (item, target) => item.candidates.filter((other) => other !== target && !other.decision);

/** Ask what is to become of the target's other sources. Return whether to move it, or null to stop. */
async function askToMove(target) {
  const { exclusive, one_to_one } = state.screen.rules;
  if (!exclusive || !target.holders || target.linked) return false;
  const answer = await ask("This target is taken",
    `${names([target])} is linked to ${names(target.held_by)}. Moving it rejects that link.`,
    { move: "Move it here", ...(!one_to_one && { share: "Link it to both" }) });
  return answer ? answer === "move" : null;
}

async function accept(event, also) {
  const item = seen(event), target = list.chosen;
  if (!item || !target) return;
  const move = await askToMove(target);
  if (move === null) return;
  const replaced = also || target.linked ? [] : item.candidates.filter((other) => other.linked);
  const words = `Accepted: ${item.label} → ${target.label}` +
    (replaced.length ? `, in place of ${names(replaced)}` : "") + (move ? `, moved from ${names(target.held_by)}` : "");
  const more = (target.linked || also) && openBeside(item, target).some((other) => other.linked);
  decide(item, "accept", { target_id: target.id, also, move }, words, more);
}

function reject(event) {
  const item = seen(event), target = list.chosen;
  if (!item || !target) return;
  const more = openBeside(item, target).some((other) => other.linked || other.probability >= WORTH_A_LOOK);
  decide(item, "reject", { target_id: target.id }, `Rejected: ${item.label} → ${target.label}`, more);
}

async function noMatch(event) {
  const item = seen(event);
  if (!item) return;
  const confirmed = item.candidates.filter((other) => other.confirmed);
  const answer = !confirmed.length ? "none" : await ask("This source has a confirmed link",
    `${names([item])} is linked to ${names(confirmed)}.`,
    { keep: "Keep it, and no other", none: "Remove it: no match at all" });
  const words = answer === "keep" ? `No other match: ${item.label}` : `No match: ${item.label}`;
  if (answer) decide(item, "no-match", { keep_confirmed: answer === "keep" }, words);
}

const bound = () => byId("bound").valueAsNumber / 100;

async function countAbove() {
  const probability = bound();
  const count = byId("bound").validity.valid ? await get("above", { probability }).catch(() => null) : null;
  if (Object.is(probability, bound())) fill("above-count", count != null && `That is ${counted(count, "undecided link")}.`);
}
byId("bound").addEventListener("input", countAbove);

async function above() {
  if (!state.screen?.rules.probabilities) return say("This method gives no probabilities.");
  countAbove();
  if (!await answerOf("above")) return;
  act(async () => {
    const count = await change("above", { probability: bound() });
    say(count ? `Saved. Accepted ${counted(count, "link")}; Undo takes that back.` : "No undecided link is that likely.", "good");
    await load({ position: 0 });
  });
}

async function draw() {
  if (!await answerOf("draw")) return;
  act(async () => {
    await change("audit", { size: byId("size").valueAsNumber }, "Drawing…");
    say("The sample is drawn.", "good");
    state.auditing = true;
    await load({ position: 0 });
  });
}

export const actions = {
  accept: (event) => accept(event, false),
  acceptAlso: (event) => accept(event, true),
  reject, noMatch, above, draw,
  ...list.actions,
  audit() {
    if (!state.screen?.audit) return draw();
    act(() => {
      state.auditing = !state.auditing;
      return load({ position: 0 });
    });
  },
};
