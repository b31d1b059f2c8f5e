// Light or dark: the system's choice, unless this browser has been told otherwise.

import { select } from "./dom.js";

const KEY = "footnote-theme";

export function applyTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(KEY) ?? "";
}

export function themeChooser(id) {
  const onchange = (event) => {
    localStorage.setItem(KEY, event.target.value);
    applyTheme();
  };
  const chooser = select({ id, onchange }, [["", "As the system"], ["light", "Light"], ["dark", "Dark"]]);
  chooser.value = localStorage.getItem(KEY) ?? "";
  return chooser;
}
