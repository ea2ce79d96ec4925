/* The page of a mutation campaign. Its JSON is the results file. */

const SPREADS = { none: "no signal", signal: "a signal", output: "an output or text" };
const caught = (sums) => sums.Killed + sums.Timeout;

function mutantFigures(json, mutants) {
  const { summary: sums, thresholds } = json;
  const tone =
    sums.score === null
      ? ""
      : 100 * sums.score >= thresholds.high
        ? "good"
        : 100 * sums.score >= thresholds.low
          ? "warn"
          : "bad";
  const loud = mutants.filter((each) => each.spread === "output").length;
  return el(
    "div.figures",
    figure(
      "Mutation score",
      percent(sums.score, 2),
      interval(sums, "score") ||
        `${grouped(sums.Killed)} killed, ${grouped(sums.Timeout)} timed out`,
      tone,
    ),
    figure(
      "Mutants",
      grouped(sums.mutants),
      sampleNote(json) || `under ${counted(json.references.length, "run")}`,
    ),
    figure("Survived", grouped(sums.Survived), `${grouped(loud)} changed an output or text`),
    figure("Not covered", grouped(sums.NoCoverage), "no test reaches them"),
  );
}

function filesPanel(files, show) {
  const sums = (row) => files[row].summary;
  const pathOf = (row) => files[row].path;
  const list = new List({
    count: files.length,
    noun: "file",
    hint: "file",
    most: 10,
    matcher: byText(pathOf),
    sort: "survived",
    choose: (row) => show(files[row]),
    columns: [
      pathColumn("file", pathOf),
      numberColumn("mutants", (row) => sums(row).mutants),
      ...STATUSES.map((status) =>
        numberColumn(LABELS[status], (row) => sums(row)[status], { width: 105 }),
      ),
      shareColumn(
        "score",
        (row) => caught(sums(row)),
        (row) => sums(row).mutants,
      ),
      { title: "", width: 160, cell: (row) => bar(STATUSES.toReversed(), sums(row)) },
    ],
  });
  return panel("Files", null, list.nodes);
}

function mutantsPanel(mutants, show) {
  const status = menu("any status", Object.values(LABELS), () => list.filter());
  status.value = mutants.some((each) => each.status === "Survived")
    ? STATUSES.indexOf("Survived")
    : -1;
  const place = (row) => `${mutants[row].file.path}:${mutants[row].location.start.line}`;
  const textOf = (row) =>
    [place(row), mutants[row].mutatorName, mutants[row].original, mutants[row].replacement].join(
      "\n",
    );
  const spreadOf = (row) => SPREADS[mutants[row].spread] ?? "";
  const list = new List({
    count: mutants.length,
    noun: "mutant",
    hint: "file, kind or edit",
    most: 14,
    controls: status,
    matcher(text) {
      const [wanted, named] = [STATUSES[status.value], byText(textOf)(text)];
      return (row) => (!wanted || mutants[row].status === wanted) && named(row);
    },
    choose: (row) => show(mutants[row].file, mutants[row]),
    columns: [
      numberColumn("id", (row) => Number(mutants[row].id), { width: 65, format: String }),
      { ...pathColumn("place", place, 280), key: (row) => row },
      { title: "edit", cell: (row) => edit(mutants[row]) },
      {
        title: "kind",
        width: 170,
        key: (row) => mutants[row].mutatorName,
        cell: (row) => mutants[row].mutatorName,
      },
      {
        title: "status",
        width: 120,
        key: (row) => mutants[row].status,
        cell: (row) => badge(mutants[row].status, LABELS[mutants[row].status]),
      },
      { title: "changed", width: 140, key: spreadOf, cell: spreadOf },
    ],
  });
  return panel("Mutants", "click one to see it in the source", list.nodes);
}

showPage("mutation campaign", ({ json }, open) => {
  const files = Object.entries(json.files).map(([path, file]) => ({ ...file, path }));
  const mutants = files.flatMap((file) =>
    file.mutants.map((mutant) => Object.assign(mutant, { file })),
  );
  const show = (file, mutant) => open("Source").show(file, mutant);
  return {
    Overview: () => ({
      nodes: [mutantFigures(json, mutants), filesPanel(files, show), mutantsPanel(mutants, show)],
    }),
    Source: files.length && (() => sourceTab(json, files)),
  };
});
