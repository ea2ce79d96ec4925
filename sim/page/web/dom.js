/* Making elements, and writing numbers. A string always becomes a text node, never markup. */

/* el("td.number.dim", {title: "..."}, child...), where the properties may be left out. A child is a
 * node, a string, a list of children, or null or false for none. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.className = classes.join(" ").trim();
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  return fill(node, children);
}

function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

const grouped = new Intl.NumberFormat("en-US").format;
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);

/* Only all is 100%, and only none is 0%. */
function percent(fraction, digits = 1) {
  if (fraction === null || Number.isNaN(fraction)) return "–";
  const least = fraction > 0 && fraction < 1 ? 10 ** -digits : 0;
  return `${Math.min(Math.max(100 * fraction, least), 100 - least).toFixed(digits)}%`;
}

/* Control characters are shown as the terminal's summary shows them. */
function visible(text) {
  const escape = (c) => `\\x${c.charCodeAt(0).toString(16).padStart(2, "0")}`;
  return text.replace(/[\0-\x08\x0b-\x1f\x7f]/g, escape);
}

const badge = (outcome, label = outcome) => el(`span.status.${outcome}`, label);

/* One bar, split by counts[outcome]. */
function bar(outcomes, counts) {
  const part = (each) => el(`i.${each}`, { style: `flex: ${counts[each]}` });
  return el("div.bar", outcomes.filter((each) => counts[each]).map(part));
}

/* A menu whose value is -1 for its first entry, `any`, and otherwise the index of a label. */
function menu(any, labels, onchange) {
  const options = labels.map((label, value) => el("option", { value }, label));
  return el("select", { onchange, ariaLabel: any }, el("option", { value: -1 }, any), options);
}
