/* A histogram of cycles, whose bars are stacked by outcome. */

const MOST_BARS = 60;

/* `cycleOf(row)` is negative for a row that is left out, and `outcomeOf(row)` indexes `outcomes`.
 * `stack` lists those from the bottom up. Gives null if all rows are left out. */
function histogram({ rows, cycleOf, outcomeOf, outcomes, stack, unit }) {
  let [low, high] = [Infinity, -1];
  for (let row = 0; row < rows; row++) {
    const cycle = cycleOf(row);
    if (cycle >= 0 && cycle < low) low = cycle;
    if (cycle > high) high = cycle;
  }
  if (high < 0) return null;
  const step = Math.ceil((high - low + 1) / MOST_BARS);
  const bins = Array.from({ length: Math.floor((high - low) / step) + 1 }, () =>
    outcomes.map(() => 0),
  );
  for (let row = 0; row < rows; row++) {
    const cycle = cycleOf(row);
    if (cycle >= 0) bins[Math.floor((cycle - low) / step)][outcomeOf(row)]++;
  }
  const tallest = Math.max(...bins.map(total));

  const column = (bin, index) => {
    const from = low + index * step;
    const span =
      step > 1 ? `${grouped(from)} to ${grouped(Math.min(from + step - 1, high))}` : grouped(from);
    const parts = stack
      .map((name) => [name, bin[outcomes.indexOf(name)]])
      .filter(([, count]) => count);
    const title = [span, ...parts.map(([name, count]) => `${grouped(count)} ${name}`)].join("\n");
    const block = ([name, count]) =>
      el(`i.${name}`, { style: `height: max(1px, ${(100 * count) / tallest}%)` });
    return el("div", { title }, parts.map(block));
  };
  const labels = (...texts) => texts.map((text) => el("span", text));
  return el(
    "div.chart",
    el("div.scale", labels(grouped(tallest), "0")),
    el("div.plot", bins.map(column)),
    el(
      "div.axis",
      labels(grouped(low), step > 1 ? `${unit}, ${grouped(step)} to a bar` : unit, grouped(high)),
    ),
  );
}
