/* Reads the sections that sim/page/page.c wrote. */

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

const decoder = new TextDecoder();

/* Gives the page's JSON, its sections by name, and the rows and columns of its long table. */
async function loadData() {
  const sections = new Map();
  const load = async (node) => {
    sections.set(node.dataset.section, await inflate(node.textContent));
    node.remove();
  };
  await Promise.all([...document.querySelectorAll("script[data-section]")].map(load));
  const rows = Number(document.getElementById("table")?.dataset.rows ?? 0);

  function column(name) {
    if (!sections.has(`${name}/1`)) return sections.get(`${name}/0`) ?? new Uint8Array(rows);
    const values = new (sections.has(`${name}/4`) ? Float64Array : Uint32Array)(rows);
    for (let byte = 0, plane; (plane = sections.get(`${name}/${byte}`)); byte++) {
      const weight = 256 ** byte;
      for (let row = 0; row < rows; row++) values[row] += plane[row] * weight;
    }
    return values;
  }

  const columns = (...names) => Object.fromEntries(names.map((name) => [name, column(name)]));
  return { json: JSON.parse(decoder.decode(sections.get("json"))), sections, rows, columns };
}
