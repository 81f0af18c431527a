// Puts the page together for the kind of review that the server has.

import { get } from "./api.js";
import { startKeys } from "./keys.js";
import { commonActions, startSession, warn } from "./session.js";

try {
  const { kind: name } = await get("run");
  for (const part of document.querySelectorAll("[data-for]")) {
    if (part.dataset.for === name) part.removeAttribute("data-for");
    else part.remove();
  }
  const kind = await import(`./${name}.js`);
  startKeys(kind.KEYS, { ...commonActions, ...kind.actions });
  startSession(kind);
} catch (error) {
  warn(`The page cannot start: ${error.message}.`);
}
