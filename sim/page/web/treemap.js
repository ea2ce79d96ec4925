/* A map of a hierarchy. A node has a `name`, a `size`, a count `hot` of that size, and perhaps
 * `children`. Its area shows its size, and its colour the share that is hot. */

const LABEL_PIXELS = 20;
const LEAST_AREA = 150; /* in square pixels; smaller nodes are drawn as one */

/* The squarified layout: fills the box with strips along its shorter
 * side, and ends a strip once another node would make its boxes less square. Sizes must fall. */
function squarify(nodes, { x, y, w, h }) {
  const scale = (w * h) / total(nodes.map((node) => node.size));
  const boxes = [];
  for (let from = 0, to = 0; from < nodes.length; from = to) {
    const side = Math.min(w, h);
    let [area, best] = [0, Infinity];
    for (; to < nodes.length; to++) {
      const square = ((area + nodes[to].size * scale) / side) ** 2;
      const worst = Math.max(
        (nodes[from].size * scale) / square,
        square / (nodes[to].size * scale),
      );
      if (to > from && worst > best) break;
      [area, best] = [area + nodes[to].size * scale, worst];
    }
    const depth = area / side;
    let along = 0;
    for (const node of nodes.slice(from, to)) {
      const length = (node.size * scale) / depth;
      boxes.push(
        w >= h
          ? { x, y: y + along, w: depth, h: length }
          : { x: x + along, y, w: length, h: depth },
      );
      along += length;
    }
    if (w >= h) [x, w] = [x + depth, w - depth];
    else [y, h] = [y + depth, h - depth];
  }
  return boxes;
}

/* One node in place of several, whose own are drawn only once it is clicked. */
function gather(children, parent) {
  const sum = (key) => total(children.map((child) => child[key]));
  const name = counted(children.length, children.some((each) => each.children) ? "part" : "site");
  return { name, parent, children, size: sum("size"), hot: sum("hot"), isRest: true };
}

/* The children that a box has room for. The others are gathered in groups, the hottest together.
 * No group has all the children, so a click always leads to fewer. */
function fitChildren(node, box) {
  const sorted = node.children.toSorted((a, b) => b.size - a.size);
  const least = (LEAST_AREA * node.size) / (box.w * box.h);
  const large = sorted.filter((child) => child.size >= least);
  const small = sorted.slice(large.length).sort((a, b) => b.hot / b.size - a.hot / a.size);
  if (small.length < 2) return sorted;
  const groups = Math.min(
    Math.ceil(total(small.map((child) => child.size)) / least / 40),
    small.length >> 1,
  );
  const each = Math.ceil(small.length / Math.max(groups, large.length ? 1 : 2));
  for (let from = 0; from < small.length; from += each) {
    const some = small.slice(from, from + each);
    large.push(some.length > 1 ? gather(some, node) : some[0]);
  }
  return large.sort((a, b) => b.size - a.size);
}

function heat(share) {
  const [from, to, part] =
    share < 0.5 ? ["cool", "warm", 2 * share] : ["warm", "hot", 2 * share - 1];
  return `color-mix(in oklab, var(--${from}), var(--${to}) ${100 * part}%)`;
}

/* Each node must have its `parent`. describe(node) gives its tooltip, and `choose` takes a leaf. */
function treemap(root, describe, choose) {
  const map = el("div.map");
  const crumbs = el("span.crumbs");
  let shown = root;

  function place(node, box) {
    const share = node.hot / node.size;
    const opens = node.children && !node.isRest && box.w > 70 && box.h > 3 * LABEL_PIXELS;
    const hasLabel = box.w > 34 && box.h > 17;
    const cell = el(
      opens ? "button.group" : share > 0.75 ? "button.leaf.hot" : "button.leaf",
      { title: describe(node), onclick: () => (node.children ? show(node) : choose(node)) },
      hasLabel && el("span", visible(node.name), node.children && !opens && " ›"),
      hasLabel && (opens ? box.w > 130 : box.w > 48 && box.h > 35) && el("span", percent(share)),
    );
    cell.style.cssText = `left: ${box.x}px; top: ${box.y}px; width: ${box.w}px; height: ${box.h}px`;
    map.append(cell);
    if (opens)
      placeChildren(node, {
        x: box.x + 3,
        y: box.y + LABEL_PIXELS,
        w: box.w - 6,
        h: box.h - LABEL_PIXELS - 3,
      });
    else cell.style.background = heat(share);
  }

  function placeChildren(node, box) {
    const children = fitChildren(node, box);
    squarify(children, box).forEach((each, index) => place(children[index], each));
  }

  function show(node) {
    shown = node;
    const trail = [];
    for (let at = node; at; at = at === root ? null : at.parent) trail.unshift(at);
    fill(
      crumbs,
      trail.map((each) => el("button", { onclick: () => show(each) }, visible(each.name))),
    );
    fill(map);
    if (map.clientWidth)
      placeChildren(node, { x: 0, y: 0, w: map.clientWidth, h: map.clientHeight });
  }

  new ResizeObserver(() => show(shown)).observe(map);
  const key = el("span.count", "0%", el("i.ramp"), "100%");
  return [el("div.controls", crumbs, key), map];
}
