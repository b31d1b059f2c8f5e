// The versions of a report, and the difference between any two.

import { get, runPath } from "./api.js";
import { action, fill, h, rendered, select, when } from "./dom.js";
import { field } from "./sheet.js";
import { runAddress } from "./sidebar.js";

const TONES = { "Removed:": "gone", "Left out:": "gone", "Was:": "gone", "Added:": "come", "Now:": "come" };

/** An undo stands for the version that it restored, and the first has nothing to take back. */
export function canUndo(versions, id) {
  const standsFor = versions.reduceRight((at, version) => (version.id === at && version.restores) || at, id);
  const { follows } = versions.find((version) => version.id === standsFor) ?? {};
  return versions.some((version) => version.id === follows);
}

export function versionsPanel(versions, id, isOpen) {
  const place = versions.findIndex((version) => version.id === id);
  const name = (version) => `Version ${version.number}`;
  const change = ({ request, restores, number }) => {
    const restored = versions.find((version) => version.id === restores);
    return restored ? `${request}: back to version ${restored.number}` : request ?? (number > 1 ? "The earliest that is kept" : "As first written");
  };
  const gap = ({ number }, index) => {
    const first = (versions[index - 1]?.number ?? 0) + 1;
    return first < number && h("li.soft", {}, first + 1 < number ? `Versions ${first} to ${number - 1} were deleted` : `Version ${first} was deleted`);
  };
  const entry = (version) => h("li", {},
    version.id === id ? h("strong", { "aria-current": true }, name(version)) : h("a", { href: runAddress(version.id) }, name(version)),
    h("bdi", {}, change(version)), h("span.soft", {}, when(version.timestamp)));
  const others = versions.filter((version) => version.id !== id);
  const since = select({}, others.map((version) => [version.id, name(version)]));
  since.value = (others.find((version) => version.id === versions[place].follows) ?? others[0]).id;
  const shown = h("div");
  const compare = async () => {
    const chosen = since.value;
    const [earlier, later] = versions.filter((version) => [id, chosen].includes(version.id));
    const { html } = await get(`${runPath(later.id, "difference")}?since=${encodeURIComponent(earlier.id)}`);
    if (chosen === since.value) fill(shown, difference(html, `From ${name(earlier).toLowerCase()} to ${name(later).toLowerCase()}`));
  };
  since.onchange = () => action(compare)();
  const summary = h("summary", {}, `${name(versions[place])} of ${versions.at(-1).number}`, h("bdi.soft", {}, change(versions[place])));
  // An update opens with its own account of what changed.
  const open = isOpen && versions[place].kind !== "update";
  return h("details.card.versions", { open, ontoggle: action(compare) }, summary, h("ol", {}, versions.flatMap((version, index) => [gap(version, index), entry(version)])), field("Compare with", since), shown);
}

function difference(html, label) {
  const text = rendered("div.prose", html);
  for (const title of text.querySelectorAll("h1, h2")) title.replaceWith(h("h3", {}, title.textContent));
  for (const item of text.querySelectorAll("li")) item.className = TONES[item.firstChild?.textContent] ?? "";
  return h("section.difference", { tabindex: 0, "aria-label": label }, h("p.soft", {}, label), text);
}
