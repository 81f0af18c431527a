// A source beside one candidate, and the evidence for the two.

import { bar, byId, element, figure, fill, percent } from "./dom.js";

/** Return `text` with its spans marked. The server counts code points, not UTF-16 units. */
export function marked(text, spans) {
  const points = [...text], parts = [];
  let done = 0;
  for (const [start, end] of spans) {
    parts.push(points.slice(done, start).join(""));
    parts.push(element("mark", {}, points.slice(start, end).join("")));
    done = end;
  }
  return [...parts, points.slice(done).join("")];
}

function side(role, entity, fields, namesOnly) {
  const [name, ...rest] = fields[0]?.value === entity.label ? fields : [null, ...fields];
  const value = (field) => marked(field.value, namesOnly && field !== name ? [] : field.differences);
  const entry = (field) =>
    element("div", {}, element("dt", {}, field.name), element("dd", { dir: "auto" }, value(field)));
  return element("div.side", {},
    element("p.eyebrow", {}, `${role} · `, element("bdi", {}, entity.id)),
    element("h3", { dir: "auto" }, name ? value(name) : entity.label),
    element("dl", {}, rest.map(entry)));
}

/** Return the words and the tone for where a pair stands. */
export function standing(item, candidate) {
  if (candidate?.decision === "accepted") return ["accepted", "good"];
  if (item.decision?.status === "no match") return ["no match", "warn"];
  if (candidate?.decision === "rejected") return ["rejected", "bad"];
  return candidate?.linked ? ["linked", ""] : ["not linked", "plain"];
}

/** Say who else has a target. That is a warning where targets are not shared. */
function holders({ held_by, holders: count }, exclusive) {
  const each = held_by.map(({ id, label, confirmed }, place) =>
    [place > 0 && ", ", element("bdi", {}, label), ` (${id}${confirmed ? ", confirmed" : ""})`]);
  return element(exclusive ? "p.holders.warn" : "p.holders.plain", {},
    "This target is linked to ", each, count > held_by.length && ` and ${figure(count - held_by.length)} more`, ".");
}

export function showPair(item, candidate, exclusive) {
  const [words, tone] = standing(item, candidate), { sentence } = item;
  const nobody = element("div.side", {},
    element("p.eyebrow", {}, "Target"),
    element("p.muted", {}, "No candidates. Search the target, or say that there is no match."));
  fill("pair",
    element("div.verdict", {},
      element("h2", {}, sentence ? "Is this what it means?" : "Are these the same?"),
      element("p", {},
        element(`span.badge.${tone}`, {}, words),
        candidate?.probability != null &&
          element("span.muted", {}, " probability ", element("b", {}, percent(candidate.probability))))),
    candidate?.holders > 0 && holders(candidate, exclusive),
    sentence &&
      element("blockquote", { dir: "auto" }, marked(sentence.text, [[sentence.start, sentence.end]])),
    // A mention has no description, so all of its candidate's would be marked.
    element("div.sides", {},
      side("Source", item, candidate?.source_fields ?? item.fields, sentence),
      candidate ? side("Target", candidate, candidate.fields, sentence) : nobody),
    candidate && !sentence &&
      element("small.legend", {}, element("mark", {}, "Marked"), " words are missing on the other side."));
  showEvidence(candidate ?? {});
}

export function showNothing(title, advice) {
  fill("pair", element("div.empty", {}, element("h2", {}, title), element("p.muted", {}, advice)));
  showEvidence({});
}

export function showEvidence({ evidence = [], contender, note }, title) {
  const most = Math.max(1e-9, ...evidence.map(({ amount }) => Math.abs(amount ?? 0)));
  const row = ({ name, detail, amount }) => {
    const reach = 0.5 + amount / most / 2;
    const signed = amount != null && `${amount < 0 ? "−" : "+"}${Math.abs(amount).toFixed(2)}`;
    return element(amount < 0 ? "tr.bad" : "tr.good", {},
      element("th", { scope: "row" }, name),
      element("td.muted", {}, detail),
      element("td.gauge", {}, signed && bar(Math.min(0.5, reach), Math.max(0.5, reach))),
      element("td.number", {}, signed));
  };
  byId("evidence").hidden = !evidence.length && !note;
  fill("evidence",
    element("h2", { id: "evidence-title" }, title || "Evidence"),
    element("table", { "aria-labelledby": "evidence-title" }, element("tbody", {}, evidence.map(row))),
    contender && !contender.linked && element("p", {},
      element("span.muted", {}, "The target's next best source is "),
      element("bdi", {}, contender.label || contender.id),
      contender.probability != null && element("span.muted", {}, ` (${percent(contender.probability)})`)),
    note && element("p.muted", {}, note));
}
