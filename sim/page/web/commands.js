/* Commands for a user to copy, quoted as sim/base/quote.c quotes those of the terminal. */

function shellWord(word) {
  if (/^[\w\-+=:,./%@]+$/.test(word)) return word;
  if (!/[\0-\x1f\x7f]/.test(word)) return `'${word.replaceAll("'", "'\\''")}'`;
  const octal = (c) => `\\${c.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `$'${word.replace(/[\0-\x1f\x7f'\\]/g, octal)}'`;
}

/* Without a clipboard, as on a plain http server, the command is left selected. */
function command(label, words) {
  const code = el("code", words.map(shellWord).join(" "));
  const onclick = () => {
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent).then(
      () => fill(button, "copied"),
      () => {},
    );
  };
  const button = el("button", { onclick }, "copy");
  return el("div.command", el("span", label), code, button);
}

/* The commands that run one lane again, with `more` words. `replay` is the results' member. */
function replayCommands(replay, { test, seed }, more = []) {
  if (!replay?.words.length) return [];
  const [program, ...words] = replay.words;
  if (replay.lists_tests) words.push(`--test=${test.replace(/[*?[\\]/g, "\\$&")}`);
  words.push(`--seed=${seed}`, "--lanes=1", ...more);
  return [
    command("replay", [program, ...words]),
    replay.compares && command("Verilator", [program, "compare", ...words]),
  ];
}
