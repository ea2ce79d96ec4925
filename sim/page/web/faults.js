/* The page of a fault campaign. Its JSON is the results file without the faults, which are the
 * page's table. */

const STACK = ["silent", "hung", "detected", "masked"];
const MEANINGS = {
  silent: "something observed differed",
  hung: "it did not end in time",
  detected: "an alarm rose, or the lane failed",
  masked: "nothing observed differed",
};

const vulnerable = (sums) => sums.silent + sums.hung;
const observed = (sums) => sums.observed_diagnosed + sums.observed_undiagnosed;

function faultFigures(json) {
  const sums = json.summary;
  const delay = sums.time_to_detect;
  const coverage = observed(sums) ? percent(sums.diagnostic_coverage, 2) : "none observed";
  const delays = delay
    ? `median; 95% within ${grouped(delay.p95)}, all within ${grouped(delay.most)}`
    : "none detected";
  const ofObserved = `${grouped(sums.observed_diagnosed)} of ${grouped(observed(sums))} observed`;
  return el(
    "div.figures",
    figure(
      "Faults",
      grouped(sums.faults),
      sampleNote(json) || `in ${counted(json.sites.length, "site")}`,
    ),
    figure("Diagnostic coverage", coverage, interval(sums, "diagnostic_coverage") || ofObserved),
    figure(
      "Vulnerability",
      percent(sums.vulnerability, 2),
      interval(sums, "vulnerability") || `${grouped(vulnerable(sums))} silent or hung`,
    ),
    figure("Time to detect", delay ? counted(delay.median, "cycle") : "–", delays),
  );
}

function outcomePanel(sums) {
  const line = (name) =>
    el(
      "tr",
      el("td", { style: "width: 100px" }, badge(name)),
      el("td.number", { style: "width: 85px" }, grouped(sums[name])),
      el("td.number", { style: "width: 75px" }, percent(sums[`${name}_share`], 2)),
      el("td.dim", { title: MEANINGS[name] }, interval(sums, `${name}_share`) || MEANINGS[name]),
    );
  return panel("Outcomes", null, bar(STACK, sums), el("table.outcomes", STACK.map(line)));
}

function isoPanel(sums) {
  const cell = (key, tone) =>
    el("td.number", badge(tone, `${grouped(sums[key])} (${percent(sums[key] / sums.faults)})`));
  const table = el(
    "table.iso",
    el("tr", el("th"), el("th.number", "diagnosed"), el("th.number", "undiagnosed")),
    el(
      "tr",
      el("th", "observed"),
      cell("observed_diagnosed", "good"),
      cell("observed_undiagnosed", "bad"),
    ),
    el(
      "tr",
      el("th", "not observed"),
      cell("unobserved_diagnosed", "good"),
      cell("unobserved_undiagnosed", "masked"),
    ),
  );
  const note =
    "Diagnostic coverage is the diagnosed share of the observed faults. " +
    "A hung lane counts as observed and undiagnosed.";
  return panel("ISO 26262 classes", null, table, el("p.dim", { style: "margin-top: 10px" }, note));
}

/* Instances, with their sites as leaves, from the lowest instance that holds all the faults. */
function hierarchy(json) {
  const instances = new Map([[undefined, { name: "all", path: "", children: [] }]]);
  const add = (parent, name, path, sums, more) => {
    const node = {
      name,
      path,
      sums,
      parent: instances.get(parent),
      size: sums.faults,
      hot: vulnerable(sums),
      ...more,
    };
    if (node.size) node.parent.children.push(node);
    return node;
  };
  for (const sums of json.summary.instances) {
    const name = sums.instance.slice((sums.parent?.length ?? -1) + 1);
    instances.set(sums.instance, add(sums.parent, name, sums.instance, sums, { children: [] }));
  }
  for (const site of json.sites) add(site.instance, site.name, site.path, site.sums, { site });
  let root = Object.assign(instances.get(undefined), { size: json.summary.faults });
  while (root.children.length === 1 && root.children[0].children) root = root.children[0];
  return Object.assign(root, { name: root.path || root.name });
}

function mapPanel(json, showSite) {
  const describe = ({ path, name, size, hot, sums }) =>
    [
      visible(path ?? name),
      `${percent(hot / size)} of ${counted(size, "fault")} silent or hung`,
      ...(sums ? [STACK.map((each) => `${grouped(sums[each])} ${each}`).join(", ")] : []),
    ].join("\n");
  const note =
    "area is faults, and colour is vulnerability; " +
    "click an instance to descend, or a site for its faults";
  return panel(
    "Hierarchy",
    note,
    treemap(hierarchy(json), describe, (leaf) => showSite(leaf.site)),
  );
}

function chartPanels(rows, { kind, cycle, status, detected }) {
  const common = { rows, outcomeOf: (row) => status[row], outcomes: CLASSES, stack: STACK };
  const flips = histogram({
    ...common,
    unit: "cycle of the flip",
    cycleOf: (row) => (kind[row] ? -1 : cycle[row]),
  });
  const delayOf = (row) =>
    status[row] || !detected[row] ? -1 : Math.max(detected[row] - 1 - cycle[row], 0);
  const delays = histogram({ ...common, unit: "cycles from fault to detection", cycleOf: delayOf });
  return (
    (flips || delays) &&
    el(
      "div.beside",
      flips &&
        panel(
          "Outcome by injection cycle",
          null,
          flips,
          el(
            "div.legend",
            STACK.map((each) => badge(each)),
          ),
        ),
      delays && panel("Time to detect", null, delays),
    )
  );
}

function sumsList({ count, noun, nameOf, sumsOf, controls, choose }) {
  const classColumn = (name) => numberColumn(name, (row) => sumsOf(row)[name], { width: 85 });
  return new List({
    count,
    noun,
    hint: noun,
    matcher: byText(nameOf),
    controls,
    choose,
    sort: "vulnerability",
    columns: [
      pathColumn(noun, nameOf),
      ...["faults", ...STACK].map(classColumn),
      shareColumn(
        "vulnerability",
        (row) => vulnerable(sumsOf(row)),
        (row) => sumsOf(row).faults,
      ),
      shareColumn(
        "diag. coverage",
        (row) => sumsOf(row).observed_diagnosed,
        (row) => observed(sumsOf(row)),
      ),
      { title: "", width: 130, cell: (row) => bar(STACK, sumsOf(row)) },
    ],
  });
}

function instancesTab({ instances }, narrow) {
  const box = el("input", { type: "checkbox", checked: true, onchange: () => list.sortAgain() });
  const list = sumsList({
    count: instances.length,
    noun: "instance",
    nameOf: (row) => instances[row].instance,
    sumsOf: (row) => (box.checked ? instances[row] : instances[row].own),
    controls: el("label", box, " with their children"),
    choose(row) {
      const path = instances[row].instance;
      narrow(
        path,
        (site) => site.instance === path || (box.checked && site.instance.startsWith(`${path}.`)),
      );
    },
  });
  return { nodes: panel(null, null, list.nodes) };
}

showPage("fault campaign", (data, open) => {
  const { json, rows } = data;
  const { sites, summary } = json;
  const faults = data.columns(
    "site",
    "bit",
    "kind",
    "cycle",
    "reference",
    "status",
    "observed",
    "detected",
  );
  summary.sites.forEach((sums, index) => Object.assign(sites[index], { path: sums.site, sums }));
  const narrow = (label, holds) => open("Faults").narrow(label, holds);
  const showSite = (site) => narrow(site.path, (each) => each === site);
  return {
    Overview: () => ({
      nodes: [
        faultFigures(json),
        rows > 0 && [
          el("div.beside", outcomePanel(summary), isoPanel(summary)),
          mapPanel(json, showSite),
          chartPanels(rows, faults),
        ],
      ],
    }),
    Instances: () => instancesTab(summary, narrow),
    Sites() {
      const list = sumsList({
        count: sites.length,
        noun: "site",
        nameOf: (row) => sites[row].path,
        sumsOf: (row) => sites[row].sums,
        choose: (row) => showSite(sites[row]),
      });
      return { nodes: panel(null, null, list.nodes) };
    },
    Faults: () => faultList(data, faults),
  };
});
