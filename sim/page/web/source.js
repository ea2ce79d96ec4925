/* A source file with its mutants marked in place. */

/* Where marks overlap, the earliest of these wins. */
const STATUSES = ["Survived", "NoCoverage", "Timeout", "Killed"];
const LABELS = {
  Survived: "survived",
  NoCoverage: "not covered",
  Timeout: "timed out",
  Killed: "killed",
};
const EDIT_CHARACTERS = 60;

const oneLine = (text) => [...visible(text.trim().replace(/\s+/g, " "))];

function edit({ original, replacement }) {
  const short = (text) => {
    const characters = oneLine(text);
    return (
      characters.slice(0, EDIT_CHARACTERS).join("") +
      (characters.length > EDIT_CHARACTERS ? "…" : "")
    );
  };
  return el(
    "code",
    el("del", short(original) || "nothing"),
    " → ",
    el("ins", short(replacement) || "nothing"),
  );
}

function mutantDetail({ references, replay }, mutant) {
  const reference = references[mutant.reference ?? mutant.coveredBy[0] ?? 0];
  const isCut = (text) => text.includes("\n") || oneLine(text).length > EDIT_CHARACTERS;
  const signed = (sign, text) => visible(text.replace(/^/gm, sign));
  const seen =
    "reference" in mutant ? ` First in test ${reference.test}, seed ${reference.seed}.` : "";
  const [program, ...design] = replay.words.slice(0, 1 + replay.design_words);
  return [
    el(
      "p.dim",
      `${mutant.mutatorName}. Reached by ${grouped(mutant.coveredBy.length)} `,
      `of ${counted(references.length, "run")}.${seen}`,
    ),
    [mutant.original, mutant.replacement].some(isCut) &&
      el("pre", signed("- ", mutant.original), "\n", signed("+ ", mutant.replacement)),
    reference &&
      replayCommands(replay, reference, [
        `--cycles=${reference.limit}`,
        "--mutant",
        mutant.id,
      ]),
    program && command("patch", [program, "mutants", ...design, "--patch", mutant.id]),
  ];
}

function mutantNote(json, mutant) {
  const summary = el(
    "summary",
    badge(mutant.status, `#${mutant.id} ${LABELS[mutant.status]}`),
    edit(mutant),
    el("span.dim", visible(mutant.statusReason)),
  );
  const ontoggle = () =>
    note.childElementCount === 1 && note.append(el("div", mutantDetail(json, mutant)));
  const note = el(
    `details.mutant.${mutant.status}`,
    { id: `mutant-${mutant.id}`, ontoggle },
    summary,
  );
  return note;
}

/* The schema's columns count characters from 1, and its ends lie just past the text. */
function markedLine(text, number, mutants) {
  const characters = [...text];
  const ranks = new Array(characters.length).fill(STATUSES.length);
  for (const {
    location: { start, end },
    status,
  } of mutants) {
    const from = start.line < number ? text.length - text.trimStart().length : start.column - 1;
    const to = Math.min(end.line > number ? Infinity : end.column - 1, characters.length);
    for (let at = from; at < to; at++) ranks[at] = Math.min(ranks[at], STATUSES.indexOf(status));
  }
  const pieces = [];
  for (let from = 0, to = 0; from < characters.length; from = to) {
    while (ranks[to] === ranks[from]) to++;
    const piece = visible(characters.slice(from, to).join(""));
    pieces.push(STATUSES[ranks[from]] ? el(`mark.${STATUSES[ranks[from]]}`, piece) : piece);
  }
  return pieces;
}

/* The file's lines, each followed by a note on each of the mutants that start in it. */
function sourceLines(json, source, mutants) {
  const lines = source.split(/\r?\n/).map((text) => ({ text, marks: [], notes: [] }));
  for (const mutant of mutants) {
    const { start, end } = mutant.location;
    lines[start.line - 1]?.notes.push(mutantNote(json, mutant));
    for (const line of lines.slice(start.line - 1, end.line)) line.marks.push(mutant);
  }
  if (!lines.at(-1).text && !lines.at(-1).notes.length) lines.pop();
  return lines.map(({ text, marks, notes }, index) => {
    const worst = STATUSES.find((status) => marks.some((each) => each.status === status)) ?? "";
    const line = el(
      `div.line.${worst}`,
      el("code", worst ? markedLine(text, index + 1, marks) : visible(text)),
    );
    line.dataset.line = index + 1;
    return [line, notes];
  });
}

/* Its show(file, mutant) turns to a file, and opens the note on a mutant if one is given. */
function sourceTab(json, files) {
  const source = el("div.source");
  const chooser = el(
    "select",
    { ariaLabel: "file", onchange: draw },
    files.map(({ path }) => el("option", visible(path))),
  );
  const boxes = STATUSES.map((status) =>
    el("input", { type: "checkbox", name: status, checked: status === "Survived", onchange: draw }),
  );
  const labels = boxes.map(() => el("span"));
  const next = el(
    "button.next",
    {
      onclick: () =>
        reveal(
          source.querySelector("details[open] ~ details:not([open])") ??
            source.querySelector("details"),
        ),
    },
    "next mutant ↓",
  );

  function draw() {
    const file = files[chooser.selectedIndex];
    STATUSES.forEach((status, index) =>
      fill(labels[index], " ", badge(status, `${grouped(file.summary[status])} ${LABELS[status]}`)),
    );
    const shown = file.mutants.filter(({ status }) => boxes[STATUSES.indexOf(status)].checked);
    fill(source, sourceLines(json, file.source, shown));
  }

  function reveal(note) {
    for (const each of source.querySelectorAll("details[open]")) each.open = false;
    if (!note) return;
    note.open = true;
    note.scrollIntoView({ block: "center" });
  }

  function show(file, mutant) {
    chooser.selectedIndex = files.indexOf(file);
    if (mutant) boxes[STATUSES.indexOf(mutant.status)].checked = true;
    draw();
    if (mutant) reveal(document.getElementById(`mutant-${mutant.id}`));
    else scrollTo(0, 0);
  }

  show(files.find((file) => file.summary.Survived) ?? files[0]);
  const controls = el(
    "div.controls.pinned",
    chooser,
    boxes.map((box, index) => el("label", box, labels[index])),
    next,
  );
  return { nodes: panel(null, null, controls, source), show };
}
