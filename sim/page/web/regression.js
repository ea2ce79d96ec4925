/* The page of a regression. sim/regress/report/report_html.c writes its data. */

/* A lane at its limit has hung if that counts as a failure. */
const OUTCOMES = ["limit", "pass", "fail", "hung"];
const SHOWN_OUTCOMES = ["pass", "fail", "hung", "limit"];
const CAUSES_AT_ONCE = 20;
const LAST_LINES = 12;

/* The columns, with each lane's `outcome` and `message`, and the counts of each test. */
function readLanes(data) {
  const lanes = data.columns("test", "seed", "verdict", "failed", "cycles", "cause", "length");
  const counts = data.json.tests.map(() => [0, 0, 0, 0]);
  const ends = new Float64Array(data.rows + 1);
  lanes.outcome = lanes.verdict.map((verdict, row) => verdict || (lanes.failed[row] ? 3 : 0));
  for (let row = 0; row < data.rows; row++) {
    ends[row + 1] = ends[row] + lanes.length[row];
    counts[lanes.test[row]][lanes.outcome[row]]++;
  }
  const messages = data.sections.get("messages");
  lanes.message = (row) =>
    lanes.length[row] ? decoder.decode(messages.subarray(ends[row], ends[row + 1])) : "";
  const named = (countOf) =>
    Object.fromEntries(OUTCOMES.map((name, index) => [name, countOf(index)]));
  lanes.tests = counts.map((each) => named((index) => each[index]));
  lanes.all = named((index) => total(counts.map((each) => each[index])));
  return lanes;
}

const failures = (counts) => counts.fail + counts.hung;

function laneDetail(json, lane, tail) {
  const lines = tail?.replace(/\n+$/, "").split("\n").slice(-LAST_LINES).join("\n");
  return [
    lines && el("pre", visible(lines)),
    replayCommands(json.replay, lane),
  ];
}

function regressionFigures({ json, rows }, { all, tests }) {
  const failed = failures(all);
  const failedTests = tests.filter(failures).length;
  return el(
    "div.figures",
    figure(
      "Lanes",
      grouped(rows),
      SHOWN_OUTCOMES.filter((name) => all[name])
        .map((name) => `${grouped(all[name])} ${name}`)
        .join(", "),
    ),
    figure(
      "Failed",
      grouped(failed),
      `${percent(failed / rows, 2)} of the lanes`,
      failed ? "bad" : json.cut ? "warn" : "good",
    ),
    figure(
      "Tests",
      grouped(tests.length),
      `${grouped(tests.length - failedTests)} ok, ${grouped(failedTests)} failed`,
    ),
    figure(
      "Causes of failure",
      grouped(json.causes.length),
      failed ? `the commonest has ${counted(json.causes[0].count, "lane")}` : "",
    ),
  );
}

function causeCards(json, narrow) {
  const card = (cause, index) =>
    el(
      "section.panel.cause",
      el("h2", visible(cause.message)),
      el(
        "p.dim",
        el("button", { onclick: () => narrow({ cause: index + 1 }) }, counted(cause.count, "lane")),
        ` · the earliest is test ${visible(cause.test)}, seed ${cause.seed}, `,
        `after ${counted(cause.cycles, "cycle")}`,
      ),
      laneDetail(json, cause, cause.tail),
    );
  const from = (first) => {
    const end = first + CAUSES_AT_ONCE;
    const more = el(
      "button",
      { onclick: () => more.replaceWith(...from(end)) },
      `${grouped(json.causes.length - end)} more`,
    );
    const cards = json.causes.slice(first, end).map((cause, offset) => card(cause, first + offset));
    return end < json.causes.length ? [...cards, more] : cards;
  };
  return from(0);
}

function testsPanel(names, counts, narrow) {
  const list = new List({
    count: names.length,
    noun: "test",
    hint: "test",
    most: 8,
    matcher: byText((row) => names[row]),
    sort: "failed",
    choose: (test) => narrow({ test }),
    columns: [
      nameColumn("test", (row) => names[row]),
      numberColumn("lanes", (row) => total(Object.values(counts[row]))),
      ...SHOWN_OUTCOMES.map((name) => numberColumn(name, (row) => counts[row][name])),
      shareColumn(
        "failed",
        (row) => failures(counts[row]),
        (row) => total(Object.values(counts[row])),
      ),
      { title: "", width: 200, cell: (row) => bar(SHOWN_OUTCOMES, counts[row]) },
    ],
  });
  return panel("Tests", null, list.nodes);
}

/* Its narrow({test, cause}) keeps the lanes of one test, or of one cause, which counts from 1. */
function laneList({ json, rows }, lanes) {
  const refilter = () => list.filter();
  const causes = json.causes.map(({ message }) => visible(message).slice(0, 100));
  const menus = [
    menu("any status", OUTCOMES, refilter),
    menu("any test", json.tests, refilter),
    menu("any cause", causes, refilter),
  ];
  const testOf = (row) => json.tests[lanes.test[row]];
  const list = new List({
    count: rows,
    noun: "lane",
    hint: "test, seed or message",
    most: 16,
    controls: menus,
    matcher(text) {
      const [outcome, test, cause] = menus.map((each) => Number(each.value));
      const named = json.tests.map((name) => name.toLowerCase().includes(text));
      const seed = Number(text);
      return (row) =>
        (outcome < 0 || lanes.outcome[row] === outcome) &&
        (test < 0 || lanes.test[row] === test) &&
        (cause < 0 || lanes.cause[row] === cause + 1) &&
        (named[lanes.test[row]] ||
          lanes.seed[row] === seed ||
          lanes.message(row).toLowerCase().includes(text));
    },
    choose: (row) => [
      el("p", badge(OUTCOMES[lanes.outcome[row]]), " ", el("code", visible(lanes.message(row)))),
      laneDetail(json, { test: testOf(row), seed: lanes.seed[row] }, json.tails[row]),
    ],
    columns: [
      nameColumn("test", testOf, 200),
      numberColumn("seed", (row) => lanes.seed[row], { width: 110, format: String }),
      {
        title: "status",
        width: 100,
        key: (row) => lanes.outcome[row],
        cell: (row) => badge(OUTCOMES[lanes.outcome[row]]),
      },
      numberColumn("cycles", (row) => lanes.cycles[row], { width: 110 }),
      { ...nameColumn("message", lanes.message), key: (row) => lanes.cause[row] || Infinity },
    ],
  });
  function narrow({ test = -1, cause = 0 }) {
    [menus[0].value, menus[1].value, menus[2].value, list.search.value] = [-1, test, cause - 1, ""];
    refilter();
  }
  return { nodes: panel(null, null, list.nodes), narrow };
}

showPage("regression", (data, open) => {
  const lanes = readLanes(data);
  const coverage = data.sections.has("coverage") && readCoverage(data.sections.get("coverage"));
  const narrow = (wanted) => open("Lanes").narrow(wanted);
  return {
    Overview: () => ({
      nodes: [
        regressionFigures(data, lanes),
        coverage && coverageFigures(coverage),
        testsPanel(data.json.tests, lanes.tests, narrow),
        causeCards(data.json, narrow),
      ],
    }),
    Coverage: coverage.points?.length && (() => coverageTab(coverage)),
    Covergroups: coverage.bins?.length && (() => covergroupsTab(coverage)),
    Lanes: () => laneList(data, lanes),
  };
});
