/* A list that sorts and filters any number of rows, and has elements only for those in view. */

const ROW_PIXELS = 28; /* as --row in style.css */
/* Browsers cap an element's height, Firefox at 17 million pixels. A longer list scrolls to
 * scale. */
const MOST_PIXELS = 8e6;

/* A row is a number. A column has a `title`, `cell(row)`, and perhaps a `width` in pixels, a
 * `style` and a `key(row)` to sort by. */
function numberColumn(title, key, { width = 90, format = grouped } = {}) {
  const cell = (row) => (key(row) === null ? "–" : format(key(row)));
  return { title, width, style: "number", cell, key: (row) => key(row) ?? -1 };
}

const nameColumn = (title, key, width) => ({
  title,
  width,
  style: "mono",
  key,
  cell: (row) => visible(key(row)),
});

const pathColumn = (title, key, width) => ({
  title,
  width,
  style: "mono.path",
  key,
  cell: (row) => el("bdi", { dir: "ltr" }, visible(key(row))),
});

const shareColumn = (title, part, whole) =>
  numberColumn(title, (row) => (whole(row) ? part(row) / whole(row) : null), {
    width: 135,
    format: percent,
  });

class List {
  /* matcher(text) gives a test of rows, for the lower-case text in the search box and the present
   * values of `controls`. choose(row) may give nodes to show below the list. `sort` is the title of
   * the column to sort by at first. */
  constructor({ count, noun, columns, hint, matcher, controls, choose, sort, most = 20 }) {
    Object.assign(this, { count, noun, columns, matcher, choose, most });
    this.order = new Uint32Array(count).map((_, row) => row);
    this.search = el("input", {
      type: "search",
      placeholder: `filter by ${hint}`,
      ariaLabel: hint,
      oninput: () => this.filter(),
    });
    this.tally = el("span.count");
    this.heads = columns.map((column) => this.head(column));
    this.body = el("tbody");
    this.track = el("div", el("table", el("thead", el("tr", this.heads)), this.body));
    const events = {
      tabIndex: 0,
      onscroll: () => this.draw(),
      onkeydown: (event) => this.step(event),
    };
    this.view = el(choose ? "div.list.choosable" : "div.list", events, this.track);
    this.detail = el("div.detail");
    const hidden = !controls && count <= most;
    this.nodes = [
      el("div.controls", { hidden }, this.search, controls, this.tally),
      this.view,
      this.detail,
    ];
    if (sort) this.sort(columns.find((column) => column.title === sort));
    else this.filter();
  }

  head(column) {
    const label = column.key
      ? el("button", { onclick: () => this.sort(column) }, column.title)
      : column.title;
    const style = column.width ? `width: ${column.width}px` : "";
    return el(column.style === "number" ? "th.number" : "th", { style }, label);
  }

  /* Numbers fall at first, and names rise. */
  sort(column) {
    this.falls = column === this.sorted ? !this.falls : column.style === "number";
    this.sorted = column;
    for (const head of this.heads) head.ariaSort = null;
    this.heads[this.columns.indexOf(column)].ariaSort = this.falls ? "descending" : "ascending";
    this.sortAgain();
  }

  /* Equal rows keep the order that they had. */
  sortAgain() {
    const { sorted: column, falls } = this;
    const keys = new (typeof (this.count && column.key(0)) === "number" ? Float64Array : Array)(
      this.count,
    );
    for (let row = 0; row < this.count; row++) keys[row] = column.key(row);
    const after = falls ? -1 : 1;
    this.order.sort((a, b) => (keys[a] > keys[b] ? after : keys[a] < keys[b] ? -after : 0));
    this.filter();
  }

  filter() {
    this.rows = this.order.filter(this.matcher(this.search.value.trim().toLowerCase()));
    const { length } = this.rows;
    fill(
      this.tally,
      length < this.count && `${grouped(length)} of `,
      counted(this.count, this.noun),
    );
    this.page = Math.min(length, this.most);
    const pixels = Math.min((length + 1) * ROW_PIXELS, MOST_PIXELS);
    this.track.style.height = `${pixels}px`;
    this.view.style.maxHeight = `${(this.most + 1) * ROW_PIXELS}px`;
    this.pixelsPerRow = (pixels - (this.page + 1) * ROW_PIXELS) / (length - this.page) || 1;
    this.view.scrollTop = 0;
    this.chosen = -1;
    fill(this.detail);
    this.draw();
  }

  get first() {
    return Math.min(
      Math.round(this.view.scrollTop / this.pixelsPerRow),
      this.rows.length - this.page,
    );
  }

  draw() {
    const first = Math.max(this.first, 0);
    const line = (row, offset) => {
      const cells = this.columns.map(({ cell, style = "" }) => el(`td.${style}`, cell(row)));
      for (const cell of cells) cell.title = cell.textContent;
      const place = first + offset;
      return el(
        place === this.chosen ? "tr.chosen" : "tr",
        { onclick: () => this.pick(place) },
        cells,
      );
    };
    fill(this.body, Array.from(this.rows.subarray(first, first + this.page), line));
  }

  pick(place) {
    if (!this.choose) return;
    this.chosen = place;
    this.draw();
    fill(this.detail, this.choose(this.rows[place]));
    this.detail.scrollIntoView({ block: "nearest" });
  }

  /* The arrow keys move among the rows, and Enter chooses one. */
  step(event) {
    const move = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (move === undefined || event.target !== this.view || !this.choose || !this.rows.length)
      return;
    event.preventDefault();
    const place =
      this.chosen < 0
        ? this.first
        : Math.min(Math.max(this.chosen + move, 0), this.rows.length - 1);
    this.view.scrollTop =
      Math.min(Math.max(this.first, place - this.page + 1), place) * this.pixelsPerRow;
    this.chosen = place;
    if (move && !this.detail.firstChild) this.draw();
    else this.pick(place);
  }
}

/* A matcher for rows that have one text each. */
const byText = (textOf) => (text) => (row) => !text || textOf(row).toLowerCase().includes(text);
