// Making elements. Names and metadata reach the page only as text nodes and attribute values, never as markup.
const $ = selector => document.querySelector(selector);

function fill(node, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value; else node.setAttribute(name, value);
  }
  node.append(...children.filter(child => child));
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const show = (node, ...children) => node.replaceChildren(...children.filter(child => child));
const isolated = text => html("bdi", {}, text); // so that right-to-left names do not reorder what is around them
const button = (title, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, title);

const clock = seconds => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const sentence = text => text && `${text[0].toUpperCase()}${text.slice(1)}.`;
const shellWord = word => /^[\w./@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
