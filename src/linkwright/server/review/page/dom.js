// Building elements. Strings only ever become text nodes, so users' text cannot become markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** Return an element. `name` is a tag and its classes, as in "p.muted"; `onclick` is a listener. */
export function element(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "onclick") made.addEventListener("click", value);
    else made.setAttribute(key, value);
  }
  made.append(...present(children));
  return made;
}

export const fill = (id, ...children) => byId(id).replaceChildren(...present(children));

/** Return a bar that covers `from` to `to` of its track, both between 0 and 1. */
export function bar(from, to) {
  const covered = element("span");
  covered.style.left = `${from * 100}%`;
  covered.style.width = `${(to - from) * 100}%`;
  return element("span.track", { "aria-hidden": true }, covered);
}

/** Return a probability in words that rounding does not turn into a certainty. */
export function percent(share) {
  if (share > 0.99 && share < 1) return ">99%";
  if (share < 0.01 && share > 0) return "<1%";
  return `${Math.round(share * 100)}%`;
}

export const figure = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;

const SIGNS = { accepted: ["✓", "good"], rejected: ["✕", "bad"], "no match": ["∅", "warn"] };

export function sign(decision) {
  const [symbol, tone] = SIGNS[decision];
  return element(`span.sign.${tone}`, { role: "img", "aria-label": decision, title: decision }, symbol);
}

/** Give the keys back to the page, so that Space does not press a control again. */
export const focusPage = () => document.querySelector("main").focus({ preventScroll: true });

/** Open a dialog, and resolve to the value of the button that closed it; "" for Esc or Cancel. */
export function answerOf(id) {
  const dialog = byId(id);
  dialog.showModal();
  // Not `close`, which comes late enough for the next key to get in first.
  return new Promise((resolve) => {
    dialog.onsubmit = ({ submitter }) => resolve(submitter.value);
    dialog.oncancel = () => resolve("");
  });
}

/** Ask a question. `choices` maps each answer to its button's words, and the first is Enter's. */
export function ask(title, text, choices) {
  fill("ask-title", title);
  fill("ask-text", text);
  fill("ask-choices",
    Object.entries({ ...choices, "": "Cancel" }).map(([value, words]) => element("button", { value }, words)));
  return answerOf("ask");
}
