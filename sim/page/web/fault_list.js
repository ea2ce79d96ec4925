/* The list of all faults, with the commands that replay the chosen one. */

const CLASSES = ["detected", "hung", "silent", "masked"];
const KINDS = ["flip", "stuck0", "stuck1"];

/* As fault_name_bit. */
function bitName(site, bit) {
  const word = site.kind === "memory" ? `[${site.base + Math.floor(bit / site.width)}]` : "";
  const step = site.left < site.right ? -1 : 1;
  return site.path + word + ("left" in site ? `[${site.right + step * (bit % site.width)}]` : "");
}

function faultDetail(json, faults, row) {
  const site = json.sites[faults.site[row]];
  const reference = json.references[faults.reference[row]];
  const when = faults.kind[row] ? "" : `@${faults.cycle[row]}`;
  const name = `${bitName(site, faults.bit[row])}:${KINDS[faults.kind[row]]}${when}`;
  const place = site.file ? ` at ${site.file}:${site.line}` : "";
  return [
    el("p", badge(CLASSES[faults.status[row]]), " ", el("code", visible(name))),
    el(
      "p.dim",
      `A ${site.kind}${place}. `,
      `Without the fault, the lane ran ${counted(reference.cycles, "cycle")}.`,
    ),
    replayCommands(json.replay, reference, [`--cycles=${reference.limit}`, "--fault", name]),
  ];
}

/* A test of rows by the name of their bit. It makes that name only where the site's own leaves the
 * answer open. */
function bitMatcher(sites, faults, text) {
  const [NO, YES, OPEN] = [0, 1, 2];
  const stem = text.replace(/(\[-?\d*\]?){0,2}$/, "");
  const answers = Uint8Array.from(sites, ({ path }) => {
    const lower = path.toLowerCase();
    return lower.includes(text) ? YES : stem !== text && lower.endsWith(stem) ? OPEN : NO;
  });
  return (row) => {
    const site = faults.site[row];
    return answers[site] === OPEN
      ? bitName(sites[site], faults.bit[row]).toLowerCase().includes(text)
      : answers[site];
  };
}

/* Its narrow(label, holds) keeps only the faults of the sites of which `holds` is true. */
function faultList({ json, rows }, faults) {
  const { sites, references } = json;
  const referenceOf = (row) => references[faults.reference[row]];
  const ranks = new Uint32Array(sites.length);
  [...sites.keys()]
    .sort((a, b) => (sites[a].path < sites[b].path ? -1 : 1))
    .forEach((site, rank) => (ranks[site] = rank));
  const mostBits = sites.reduce((most, site) => Math.max(most, site.width * (site.depth ?? 1)), 1);
  const cycleColumn = (title, cycles) =>
    numberColumn(title, (row) => (cycles[row] ? cycles[row] - 1 : null), { width: 110 });

  const refilter = () => list.filter();
  const tests = [...new Set(references.map((each) => each.test))];
  const menus = [
    menu("any status", CLASSES, refilter),
    menu("any kind", KINDS, refilter),
    menu("any test", tests, refilter),
  ];
  menus[2].hidden = tests.length < 2;
  const chip = el("button.chip", {
    hidden: true,
    title: "show all sites",
    onclick: () => narrow(),
  });
  let within;

  function narrow(label, holds) {
    within = holds && Uint8Array.from(sites, holds);
    chip.hidden = !holds;
    fill(chip, holds && `${visible(label)} ×`);
    list.search.value = "";
    refilter();
  }

  function matcher(text) {
    const [status, kind, test] = menus.map((each) => Number(each.value));
    const named = text && bitMatcher(sites, faults, text);
    return (row) =>
      (status < 0 || faults.status[row] === status) &&
      (kind < 0 || faults.kind[row] === kind) &&
      (test < 0 || referenceOf(row).test === tests[test]) &&
      (!within || within[faults.site[row]]) &&
      (!named || named(row));
  }

  const list = new List({
    count: rows,
    noun: "fault",
    hint: "site or bit",
    most: 16,
    matcher,
    controls: [menus, chip],
    choose: (row) => faultDetail(json, faults, row),
    columns: [
      {
        ...pathColumn("site", (row) => bitName(sites[faults.site[row]], faults.bit[row])),
        key: (row) => ranks[faults.site[row]] * mostBits + faults.bit[row],
      },
      {
        title: "kind",
        width: 80,
        key: (row) => faults.kind[row],
        cell: (row) => KINDS[faults.kind[row]],
      },
      numberColumn("cycle", (row) => (faults.kind[row] ? null : faults.cycle[row])),
      {
        title: "status",
        width: 120,
        key: (row) => faults.status[row],
        cell: (row) => badge(CLASSES[faults.status[row]]),
      },
      cycleColumn("observed at", faults.observed),
      cycleColumn("detected at", faults.detected),
      nameColumn("test", (row) => referenceOf(row).test, 150),
      numberColumn("seed", (row) => referenceOf(row).seed, { format: String }),
    ],
  });
  return { nodes: panel(null, null, list.nodes), narrow };
}
