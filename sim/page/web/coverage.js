/* A regression's coverage, from the text of its coverage.dat: see
 * sim/regress/report/cover_file.c. */

const COVER_KINDS = ["line", "branch", "user", "toggle"];

/* The file writes each byte that is not printable ASCII as %XX. */
function unescapeField(text) {
  const bytes = (run) => Uint8Array.from(run.slice(1).split("%"), (digits) => parseInt(digits, 16));
  return text.replace(/(%[0-9A-F]{2})+/g, (run) => decoder.decode(bytes(run)));
}

/* Gives the points, and counts of those that were `hit` and `missed`: by kind, and by file and
 * kind. The `bins` of covergroups are kept apart. */
function readCoverage(bytes) {
  const tally = () => Object.fromEntries(COVER_KINDS.map((kind) => [kind, { hit: 0, missed: 0 }]));
  const [points, bins, files, all] = [[], [], new Map(), tally()];
  for (const [, fields, count] of decoder.decode(bytes).matchAll(/^C '(.*)' (\d+)$/gm)) {
    const field = (key) => {
      const at = fields.indexOf(`\x01${key}\x02`);
      return at < 0 ? "" : unescapeField(fields.slice(at + key.length + 2).split("\x01", 1)[0]);
    };
    const point = {
      file: field("f"),
      line: Number(field("l")),
      kind: field("t"),
      name: field("o"),
      scope: field("h"),
      count: Number(count),
    };
    if (point.kind === "covergroup") bins.push(readBin(field, point));
    if (!COVER_KINDS.includes(point.kind)) continue;
    if (!files.has(point.file)) files.set(point.file, { path: point.file, kinds: tally() });
    for (const kinds of [all, files.get(point.file).kinds])
      kinds[point.kind][point.count ? "hit" : "missed"]++;
    points.push(point);
  }
  points.sort((a, b) => (a.file === b.file ? a.line - b.line : a.file < b.file ? -1 : 1));
  return {
    points,
    bins,
    all,
    files: [...files.values()],
    kinds: COVER_KINDS.filter((kind) => all[kind].hit + all[kind].missed),
  };
}

function coverageFigures({ all, kinds, bins }) {
  const one = (kind) => {
    const { hit, missed } = all[kind];
    const label = `${kind[0].toUpperCase()}${kind.slice(1)} coverage`;
    return figure(
      label,
      percent(hit / (hit + missed)),
      `${grouped(hit)} of ${counted(hit + missed, "point")}`,
    );
  };
  const ofBins = ({ hit, missed }) =>
    figure(
      "Covergroups",
      percent(hit / (hit + missed)),
      `${grouped(hit)} of ${counted(hit + missed, "bin")}`,
    );
  return el("div.figures", kinds.map(one), sumBins(bins, () => "").map(ofBins));
}

function pointList({ points, kinds }) {
  const menus = [
    menu("hit or missed", ["missed", "hit"], () => list.filter()),
    menu("any kind", kinds, () => list.filter()),
  ];
  menus[0].value = points.some((point) => !point.count) ? 0 : -1;
  const place = (row) => `${points[row].file}:${points[row].line}`;
  const list = new List({
    count: points.length,
    noun: "point",
    hint: "file, point or scope",
    most: 14,
    controls: menus,
    matcher(text) {
      const [hit, kind] = menus.map((each) => Number(each.value));
      const named = byText((row) => `${place(row)}\n${points[row].name}\n${points[row].scope}`)(
        text,
      );
      return (row) =>
        (hit < 0 || Math.sign(points[row].count) === hit) &&
        (kind < 0 || points[row].kind === kinds[kind]) &&
        named(row);
    },
    columns: [
      { ...pathColumn("place", place), key: (row) => row },
      {
        title: "kind",
        width: 100,
        key: (row) => points[row].kind,
        cell: (row) => badge(points[row].count ? "good" : "bad", points[row].kind),
      },
      nameColumn("point", (row) => points[row].name),
      pathColumn("scope", (row) => points[row].scope),
      numberColumn("count", (row) => points[row].count, { width: 130 }),
    ],
  });
  return list;
}

function coverageTab(coverage) {
  const { files, kinds } = coverage;
  const points = pointList(coverage);
  const kindColumns = (kind) => {
    const sums = (row) => files[row].kinds[kind];
    return [
      shareColumn(
        kind,
        (row) => sums(row).hit,
        (row) => sums(row).hit + sums(row).missed,
      ),
      {
        title: "",
        width: 110,
        cell: (row) => bar(["good", "bad"], { good: sums(row).hit, bad: sums(row).missed }),
      },
    ];
  };
  const list = new List({
    count: files.length,
    noun: "file",
    hint: "file",
    most: 8,
    matcher: byText((row) => files[row].path),
    sort: "file",
    choose(row) {
      points.search.value = `${files[row].path}:`;
      points.filter();
    },
    columns: [pathColumn("file", (row) => files[row].path), ...kinds.flatMap(kindColumns)],
  });
  return {
    nodes: [
      coverageFigures(coverage),
      panel("Files", null, list.nodes),
      panel("Points", "by line", points.nodes),
    ],
  };
}
