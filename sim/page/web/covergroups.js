/* The bins of covergroups, by group and by coverpoint or cross. */

/* A bin that is no goal has a `type`: "default", "ignore" or "illegal". */
const BIN_STATES = ["hole", "hit", "illegal", "ignore", "default"];
const binState = (bin) => bin.type || (bin.count ? "hit" : "hole");
const binTone = (bin) =>
  ({ hole: "bad", hit: "good", illegal: bin.count ? "warn" : "limit" })[binState(bin)] ?? "limit";

/* `field(key)` reads a line of the file. Verilator marks the name of a group inside a class, and
 * makes one up for a coverpoint or a cross that has none. */
function readBin(field, point) {
  const [group, name] = [field("page").replace("v_covergroup/", ""), field("bin")];
  const item = point.scope.slice(group.length + 1, -name.length - 1);
  return {
    ...point,
    name,
    group: group.replace(/^__vlAnonCG_/, ""),
    item: item.replace(/^__V?(coverpoint|cross)\d+$/, `($1 at line ${point.line})`),
    id: `${point.file}\n${group}\n${item}`,
    type: field("bin_type"),
    parts: field("Cb") ? field("Cb").split(",") : null,
  };
}

/* One sum for each key(bin), with its first bin's members, its `bins`, and how many goals among
 * those were `hit` and `missed`. */
function sumBins(bins, key) {
  const sums = new Map();
  for (const bin of bins) {
    if (!sums.has(key(bin))) sums.set(key(bin), { ...bin, bins: [], hit: 0, missed: 0 });
    const sum = sums.get(key(bin));
    sum.bins.push(bin);
    if (!bin.type) sum[bin.count ? "hit" : "missed"]++;
  }
  return [...sums.values()];
}

const groupKey = (bin) => `${bin.file}\n${bin.group}`;
const MOST_CELLS = 1 << 14;

/* A cross as a grid, with a column for each bin of its last coverpoint. A hole is then seen to be a
 * whole row or column. */
function crossGrid({ bins, parts }) {
  if (!parts || parts.length < 2 || bins.length > MOST_CELLS) return null;
  const rows = sumBins(bins, (bin) => bin.parts.slice(0, -1).join(" × "));
  const columns = [...new Set(bins.map((bin) => bin.parts.at(-1)))];
  const cell = (bin) =>
    bin
      ? el(`td.${binTone(bin)}`, { title: `${visible(bin.name)}: ${counted(bin.count, "hit")}` })
      : el("td");
  const line = (row) => {
    const byColumn = new Map(row.bins.map((bin) => [bin.parts.at(-1), bin]));
    const label = el("th", visible(row.parts.slice(0, -1).join(" × ")));
    return el("tr", label, ...columns.map((name) => cell(byColumn.get(name))));
  };
  const heads = el("tr", el("th"), ...columns.map((name) => el("th", el("span", visible(name)))));
  return el("div.cross", el("table", el("thead", heads), el("tbody", rows.map(line))));
}

function sumList(sums, noun, columns, options) {
  const goals = (row) => sums[row].hit + sums[row].missed;
  return new List({
    count: sums.length,
    noun,
    hint: noun,
    most: 8,
    sort: "holes",
    ...options,
    columns: [
      ...columns,
      numberColumn("bins", goals),
      numberColumn("holes", (row) => sums[row].missed),
      shareColumn("coverage", (row) => sums[row].hit, goals),
      {
        title: "",
        width: 160,
        cell: (row) => bar(["good", "bad"], { good: sums[row].hit, bad: sums[row].missed }),
      },
    ],
  });
}

/* `isChosen(bin)` says whether the bin is of the group or the item that was last clicked. */
function binList(bins, isChosen, chip) {
  const states = menu("any state", BIN_STATES, () => list.filter());
  const preferHoles = () => {
    states.value = bins.some((bin) => isChosen(bin) && binState(bin) === "hole") ? 0 : -1;
  };
  preferHoles();
  const path = (row) => `${bins[row].group}.${bins[row].item}`;
  const list = new List({
    count: bins.length,
    noun: "bin",
    hint: "group, coverpoint or bin",
    most: 14,
    controls: [states, chip],
    matcher(text) {
      const state = BIN_STATES[states.value];
      const named = byText((row) => `${path(row)}.${bins[row].name}`)(text);
      return (row) =>
        isChosen(bins[row]) && (!state || binState(bins[row]) === state) && named(row);
    },
    columns: [
      nameColumn("coverpoint or cross", path),
      nameColumn("bin", (row) => bins[row].name),
      {
        title: "state",
        width: 100,
        key: (row) => binState(bins[row]),
        cell: (row) => badge(binTone(bins[row]), binState(bins[row])),
      },
      { ...pathColumn("place", (row) => `${bins[row].file}:${bins[row].line}`), key: (row) => row },
      numberColumn("hits", (row) => bins[row].count, { width: 130 }),
    ],
  });
  function narrow() {
    preferHoles();
    list.filter();
  }
  return { nodes: list.nodes, narrow };
}

function covergroupsTab({ bins }) {
  const [groups, items] = [sumBins(bins, groupKey), sumBins(bins, (bin) => bin.id)];
  let [group, item] = [null, null];
  const inGroup = (bin) => !group || groupKey(bin) === groupKey(group);
  const chip = el("button.chip", { hidden: true, onclick: () => narrow(null, null) });
  const listed = binList(bins, (bin) => (item ? bin.id === item.id : inGroup(bin)), chip);
  const itemList = sumList(
    items,
    "item",
    [
      nameColumn("covergroup", (row) => items[row].group),
      nameColumn("item", (row) => items[row].item),
      nameColumn("kind", (row) => (items[row].parts ? "cross" : "coverpoint"), 110),
    ],
    {
      matcher(text) {
        const named = byText((row) => `${items[row].group}.${items[row].item}`)(text);
        return (row) => inGroup(items[row]) && named(row);
      },
      choose(row) {
        narrow(group, items[row]);
        return crossGrid(items[row]);
      },
    },
  );
  const groupList = sumList(
    groups,
    "covergroup",
    [
      nameColumn("covergroup", (row) => groups[row].group),
      pathColumn("file", (row) => groups[row].file),
    ],
    { matcher: byText((row) => groups[row].group), choose: (row) => narrow(groups[row], null) },
  );

  function narrow(toGroup, toItem) {
    [group, item] = [toGroup, toItem];
    chip.hidden = !group && !item;
    fill(chip, visible(`${item ? `${item.group}.${item.item}` : group?.group} ×`));
    if (!item) itemList.filter();
    if (!group) Object.assign(groupList, { chosen: -1 }).draw();
    listed.narrow();
  }
  return {
    nodes: [
      panel("Covergroups", null, groupList.nodes),
      panel("Coverpoints and crosses", "choose a cross to see its grid", itemList.nodes),
      panel("Bins", "hits in all lanes", listed.nodes),
    ],
  };
}
