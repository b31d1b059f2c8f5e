// Where the reader was in a report, and the same place in its next version.

const BLOCK = "p, li, .table, .headed, h2, h3";

/** Headings and sentences, each named by its words and its heading. Marks and places change between versions. */
function landmarks(page) {
  let heading = "";
  return [...page.querySelectorAll("article :is(h2, h3, [data-claim])")].map((element) => {
    const words = element.textContent.replace(/\[[^\]]*\]/g, "").trim();
    if (!element.dataset.claim) heading = words;
    return { element, heading, name: `${heading}\n${words}` };
  });
}

/** By the `removed` sentence, the edited `section`, or else what is in view. Null at the top of the page. */
export function placeIn(page, removed, section) {
  const all = landmarks(page);
  const isScrolled = page.querySelector("article")?.getBoundingClientRect().top < 0;
  const inView = isScrolled && (all.find(({ element }) => element.getBoundingClientRect().top > innerHeight / 3) ?? all.at(-1));
  const pointed = removed ?? page.querySelector(`[data-section="${section}"]`);
  const here = all.find(({ element }) => element === pointed) ?? inView;
  if (!here) return null;
  const beside = all.filter(({ element }) => element.closest(BLOCK) === here.element.closest(BLOCK));
  const place = all.indexOf(here);
  const nearest = [...beside, ...all.slice(0, place).reverse(), ...all.slice(place)];
  return { names: nearest.map(({ name }) => name), cutFrom: removed ? here.heading : null };
}

/** Put a note after the nearest thing that is still there. False if nothing is. */
export function putAt(page, { names }, note) {
  const now = new Map(landmarks(page).map(({ name, element }) => [name, element]));
  const found = now.get(names.find((name) => now.has(name)));
  const block = found?.closest(".headed, .table") ?? found?.closest(BLOCK);
  block?.[block.matches("li") ? "append" : "after"](note);
  return Boolean(block);
}
