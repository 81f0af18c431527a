// What is on show, and how it follows the server. Nothing is shown as done before the server says so.

import { get, Lost, post, speakTo } from "./api.js";
import { answerOf, byId, counted, figure, fill, focusPage } from "./dom.js";
import { filters, openDrawer, showList, startList } from "./list.js";

const HEARTBEAT = 1000;
const UNCONFIRMED = "Not confirmed: the server does not answer.";
const UNSEEN = "That was not counted, as the next item was not on show yet. Decide it again.";
const LOST = "The server does not answer, so nothing can be saved. Every confirmed decision is safe. " +
  "Run the same command again, and this page goes on.";
const STRANGER = "Another review is now served here. Open the address that its command printed.";

const main = document.querySelector("main");
/** `screen` is the server's last reply. `trail` has the ids that were on show before. */
export const state = { screen: null, auditing: false };
let kind, trail = [], turn = Promise.resolve(), pending = 0, moving = 0, started = 0, shownAt = 0, lost = false;

export function say(text, tone = "") {
  Object.assign(byId("status"), { textContent: text, title: text, className: tone });
}

export function warn(text) {
  Object.assign(byId("alert"), { hidden: !text, textContent: text });
}

function enableButtons() {
  const { screen } = state;
  const usable = screen && {
    next: screen.listed, back: trail.length || screen.listed, undo: screen.progress.decisions, ...kind.usable(),
  };
  for (const button of document.querySelectorAll("[data-action]:not([data-local])")) {
    const { action } = button.dataset;
    button.setAttribute("aria-disabled", lost || !usable || (action in usable && !usable[action]));
  }
}

export function render() {
  const { progress } = state.screen, { finished, remaining } = progress, focused = document.activeElement;
  const [title, ...counts] = kind.summary(progress);
  fill("title", title);
  document.title = `${byId("title").textContent} · Linkwright review`;
  fill("counts", [
    ...counts,
    progress.since_relink > 0 && `${counted(progress.since_relink, "step")} to learn from`,
    progress.set_aside > 0 && `${figure(progress.set_aside)} set aside, as their rows changed`,
  ].filter(Boolean).join(" · "));
  Object.assign(byId("progress"), { max: finished + remaining || 1, value: finished });
  showList(state.screen, state.auditing, (where) => {
    if (where.id != null) openDrawer(false);
    act(() => load(where));
  });
  kind.render();
  enableButtons();
  if (!focused.isConnected) focusPage();
}

const fetchScreen = (where) =>
  get("screen", { position: state.screen?.position, auditing: state.auditing, ...filters(), ...where });

function show(fresh, keepChoice) {
  const before = state.screen;
  if (before?.run !== fresh.run) trail = [];
  state.screen = fresh;
  state.auditing &&= Boolean(fresh.audit);
  speakTo(fresh.run);
  kind.arrive(keepChoice);
  render();
}

/** Show the item with `where.id`, or else the one at a position of the list. */
export async function load(where = {}, { retracing = false } = {}) {
  const fresh = await fetchScreen(where), before = state.screen?.item?.id;
  if (!retracing && before != null && before !== fresh.item?.id) trail.push(before);
  show(fresh, false);
  for (const part of [main, main.parentElement, document.querySelector("aside")]) part.scrollTop = 0;
  if (!document.hidden) await new Promise(requestAnimationFrame);
  shownAt = performance.now();
}

/** Run actions in the order in which they were asked for. Most move on from what is on show. */
export function act(action, { moves = true } = {}) {
  if (lost) return say(UNCONFIRMED, "bad");
  if (!pending++) warn("");
  started += 1;
  moving += moves;
  main.setAttribute("aria-busy", true);
  turn = turn.then(action).catch((error) => {
    if (error instanceof Lost) lose(LOST);
    else warn(`That did not work: ${error.message}.`);
  }).finally(() => {
    moving -= moves;
    main.setAttribute("aria-busy", --pending > 0);
  });
}

/** Return the item that a key or a click is about, unless it came before that item was on show. */
export function seen(event) {
  if (moving === 0 && event.timeStamp >= shownAt) return state.screen?.item;
  warn(UNSEEN);
  return null;
}

export async function change(route, body, doing = "Saving…") {
  say(doing);
  try {
    return await post(route, body);
  } catch (error) {
    say(error instanceof Lost ? UNCONFIRMED : "Not done.", "bad");
    throw error;
  }
}

function lose(why) {
  if (!lost || byId("alert").textContent !== why) warn(why);
  lost = true;
  enableButtons();
}

/** Show what another tab did, without moving on, and without getting in the way of an action. */
async function catchUp() {
  const before = started, { item } = state.screen, fresh = await fetchScreen({ id: item?.id });
  if (started !== before) return;
  show(fresh, true);
  if (fresh.item?.stamp === item?.stamp) return;
  shownAt = performance.now();
  say("This was changed in another tab.", "warn");
}

async function watchServer() {
  try {
    const { run, revision } = await get("run"), { screen } = state;
    if (pending) return;
    if (lost || run !== screen?.run) {
      lost = false;
      act(async () => {
        await load({ position: 0 }, { retracing: true });
        if (screen) say("The server is back, with every confirmed decision.", "good");
      });
    } else if (revision > screen.revision) await catchUp();
  } catch (error) {
    lose(error.status === 401 ? STRANGER : LOST);
  } finally {
    setTimeout(watchServer, HEARTBEAT);
  }
}

function step(by) {
  const { listed, position, lines, item } = state.screen, isListed = lines.some(({ id }) => id === item?.id);
  if (listed) return load({ position: isListed ? (position + by + listed) % listed : position }, { retracing: by < 0 });
}

export const commonActions = {
  next: () => act(() => step(1)),
  back: () => act(() => (trail.length ? load({ id: trail.pop() }, { retracing: true }) : step(-1))),
  list: () => openDrawer(!document.body.classList.contains("drawer")),
  find() {
    if (state.auditing) {
      state.auditing = false;
      byId("filters").hidden = false;
      act(() => load({ position: 0 }));
    }
    openDrawer(true);
    byId("find").select();
    byId("find").focus();
  },
  help: () => answerOf("help"),
  undo: () => act(async () => {
    const before = state.screen.progress.decided ?? 0, { id } = await change("undo", {}, "Undoing…");
    if (id == null) return say("There is nothing to undo.");
    say("Undone.", "good");
    await load({ id });
    const { progress, item } = state.screen, freed = before - (progress.decided ?? 0);
    say(`Undone: the last step, on ${item.label}${freed > 1 ? ` and ${figure(freed - 1)} more` : ""}`, "good");
  }),
  relink: () => act(async () => {
    const result = await change("relink", {}, "Relinking, which takes as long as linking did…");
    say(`Relinked: ${kind.relinked(result)}.`, "good");
    await load({ position: 0 });
  }),
  export: () => act(async () => {
    const { wrote } = await change("export", {}, "Exporting…");
    say(`Exported ${wrote}`, "good");
  }, { moves: false }),
};

/** Start following the server. `chosen` is the module for this kind of review. */
export function startSession(chosen) {
  kind = chosen;
  startList(() => act(() => load({ position: 0 }, { retracing: true })));
  watchServer();
}
