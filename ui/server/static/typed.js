// What the user types outlasts a change of view and a reload, and is never cut short.
// It is kept in sessionStorage, which ends with the tab: Footnote could not erase anything more lasting.

const PREFIX = "footnote-typed:";

export const recall = (key) => JSON.parse(sessionStorage.getItem(PREFIX + key));

/** Keep any value that JSON can hold. Null drops it. */
export function remember(key, value) {
  if (value == null) sessionStorage.removeItem(PREFIX + key);
  else sessionStorage.setItem(PREFIX + key, JSON.stringify(value));
}

/**
 * Have a field keep its value under the name `keep`, and stop its form if it is blank or past `limit` characters.
 * The attribute maxlength is no use for that, since it cuts a paste in silence.
 */
export function typed(field, { keep, limit = Infinity } = {}) {
  const property = field.type === "checkbox" ? "checked" : "value";
  const check = () => {
    const length = [...field.value].length;
    const problem = `This has ${length.toLocaleString("en")} characters, and the limit is ${limit.toLocaleString("en")}.`;
    const isBlank = field.required && length > 0 && !field.value.trim();
    field.setCustomValidity(length > limit ? problem : isBlank ? "This has only spaces." : "");
    field.ariaInvalid = length > limit ? "true" : null;
    return length <= limit;
  };
  field[property] = (keep ? recall(keep) : null) ?? field[property];
  check();
  field.addEventListener("input", () => {
    if (!check()) field.reportValidity();
    if (keep) remember(keep, field[property] === "" ? null : field[property]);
  });
  return field;
}

/** Set a field's text as if it had been typed. */
export function put(field, text) {
  field.value = text;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}
