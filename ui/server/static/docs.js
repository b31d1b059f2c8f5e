// The API's reference, drawn from /openapi.json.

import { get } from "./api.js";
import { advice, fill, h, toast } from "./dom.js";
import { applyTheme } from "./theme.js";
import { askForToken, takeTokenFromAddress } from "./token.js";

const prose = (text = "") => advice(text.replace(/(?<!\n)\n(?!\n)/g, " "));

function typeOf(schema) {
  if (schema.$ref) {
    const name = schema.$ref.split("/").pop();
    return [h("a", { href: `#${name}` }, name)];
  }
  if (schema.anyOf) return schema.anyOf.flatMap((each, n) => [n && " or ", ...typeOf(each)]);
  if (schema.enum || schema.const) return [(schema.enum ?? [schema.const]).join(" | ")];
  return schema.items ? ["list of ", ...typeOf(schema.items)] : [schema.type ?? "any"];
}

function table(fields) {
  const row = ({ name, schema, required }) =>
    h("tr", {}, h("th", { scope: "row" }, h("code", {}, name)), h("td", {}, typeOf(schema), !required && h("span.soft", {}, ", optional")),
      h("td", {}, prose(schema.description)));
  return fields.length && h("div.table", {}, h("table", {}, fields.map(row)));
}

function operation({ path, method, summary, description, parameters = [], requestBody, responses }) {
  const shape = (label, part) => {
    const schema = part?.content?.["application/json"]?.schema;
    return schema && h("p.soft", {}, label, typeOf(schema));
  };
  return h("section.card", {}, h("h3", {}, h("code", {}, `${method.toUpperCase()} ${path}`)),
    h("strong", {}, summary[0] + summary.slice(1).toLowerCase()), prose(description),
    table(parameters.filter((each) => each.in === "query")), shape("Takes ", requestBody), shape("Returns ", responses[200] ?? responses[202]));
}

function shape([id, { description, properties = {}, required = [] }]) {
  const fields = Object.entries(properties).map(([name, schema]) => ({ name, schema, required: required.includes(name) }));
  return h("section.card", { id }, h("h3", {}, id), prose(description), table(fields));
}

function reference(spec) {
  const routes = Object.entries(spec.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, each]) => ({ path, method, ...each })));
  const tags = [...new Set(routes.map((route) => route.tags[0]))];
  // A plain link to the file would not carry the token.
  const href = URL.createObjectURL(new Blob([JSON.stringify(spec)]));
  return [
    h("h1", {}, "Footnote API"),
    h("p", {}, h("a", { href: "/" }, "The page"), " · ", h("a", { href, download: "openapi.json" }, "openapi.json")),
    prose(spec.info.description),
    h("nav.row", { "aria-label": "Contents" }, [...tags, "Shapes"].map((tag) => h("a", { href: `#routes-${tag}` }, tag))),
    ...tags.flatMap((tag) => [h("h2", { id: `routes-${tag}` }, tag), ...routes.filter((route) => route.tags[0] === tag).map(operation)]),
    h("h2", { id: "routes-Shapes" }, "Shapes"), ...Object.entries(spec.components.schemas).map(shape),
  ];
}

async function show() {
  const page = document.getElementById("main");
  try {
    fill(page, ...reference(await get("/openapi.json")));
  } catch (error) {
    if (error.status === 401) askForToken(page, show);
    else toast(error.message, true);
  }
}

takeTokenFromAddress();
applyTheme();
show();
