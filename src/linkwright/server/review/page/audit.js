// The audit's progress, and in the end what it shows.

import { bar, byId, counted, element, figure, fill, percent } from "./dom.js";

const exact = (share) => `${(share * 100).toFixed(1)}%`;

function finding({ size, right, population, interval, confidence, outdated }) {
  const pool = counted(population, "undecided link"), unchecked = population - size;
  const [most, fewest] = interval.map((share) => population - Math.round(share * population) - (size - right));
  const checked = unchecked ? `${figure(size)} of the ${pool}, picked at random` : `all ${pool}`;
  return [
    element("b", {}, `You checked ${checked}, and ${figure(right)} ${right === 1 ? "was" : "were"} right.`),
    unchecked > 0 &&
      ` So with ${percent(confidence)} confidence, ${interval.map(exact).join(" to ")} of those links are right:` +
      ` of the ${figure(unchecked)} that you did not check, ${fewest ? `${figure(fewest)} to` : "at most"} ${figure(most)}` +
      " are wrong. If that is good enough, export. If not, review more, or check a larger sample.",
    " Links that were missed are not counted.",
    outdated && " The links have changed since the draw, so draw again for a current figure.",
  ];
}

export function showAudit(audit) {
  byId("audit").hidden = !audit;
  document.querySelector("[data-action=audit]").setAttribute("aria-pressed", Boolean(audit));
  if (!audit) return;
  const { interval, judged, size, population } = audit;
  fill("audit-text", interval ? finding(audit) : [
    element("b", {}, `Audit: ${judged} of ${size} judged.`),
    ` They are picked at random from ${counted(population, "undecided link")}. Judge them all to see the result.`,
  ]);
  fill("audit-bar", !interval && bar(0, judged / size));
}
