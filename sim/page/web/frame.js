/* What every page has: a heading, tabs, panels and headline figures. */

const panel = (title, note, ...children) =>
  el("section.panel", title && el("h2", title, note && el("small", note)), children);

const figure = (label, value, note, tone = "") =>
  el(`div.figure.${tone}`, el("span", label), el("b", value), el("span", note));

/* A sample's interval for the share `key` of a summary, or "" if it is no sample. */
function interval(summary, key) {
  const bounds = summary[`${key}_interval`];
  return bounds ? `${percent(bounds[0], 2)} to ${percent(bounds[1], 2)}` : "";
}

function sampleNote(json) {
  const isSample = json.sampled < json.population;
  const ranges = json.cut ? "" : "; ranges are 95% confidence intervals";
  return isSample ? `sampled from ${grouped(json.population)}${ranges}` : "";
}

function heading(kind, json) {
  const [shard, shards] = json.shard;
  const facts = [
    `back end ${json.backend}`,
    `${json.seconds.toFixed(json.seconds < 10 ? 2 : 0)} s`,
    json.lane_cycles && counted(json.lane_cycles, "lane-cycle"),
    shards > 1 && `shard ${shard}/${shards}`,
  ];
  document.title = `${json.top}: ${kind}`;
  return el(
    "header",
    el("h1", json.top, el("span", ` ${kind}`)),
    el("p.dim", ["taro-sim", ...facts.filter(Boolean)].join(" · ")),
    json.cut && el("p.alert", el("b", "Incomplete: "), json.cut),
  );
}

/* `describe(data, open)` gives the tabs, as an object of functions by title. Each is called when
 * its tab is first opened, and gives the tab's `nodes`. open(title) gives that same object. */
async function showPage(kind, describe) {
  try {
    const data = await loadData();
    const main = el("main");
    const nav = el("nav", { role: "tablist" });
    const made = new Map();
    const open = (title) => {
      if (!made.has(title)) {
        const tab = tabs[title]();
        made.set(title, { tab, node: main.appendChild(el("div", tab.nodes)) });
      }
      for (const [each, { node }] of made) node.hidden = each !== title;
      for (const button of nav.children) button.ariaSelected = button.textContent === title;
      return made.get(title).tab;
    };
    const tabs = describe(data, open);
    const titles = Object.keys(tabs).filter((title) => tabs[title]);
    fill(
      nav,
      titles.map((title) => el("button", { role: "tab", onclick: () => open(title) }, title)),
    );
    document.body.append(heading(kind, data.json), nav, main);
    open(titles[0]);
  } catch (error) {
    document.body.append(el("p.alert", `This report cannot be shown: ${error}`));
    throw error;
  } finally {
    document.body.ariaBusy = false;
  }
}
