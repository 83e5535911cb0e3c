const WIDE_SCREEN = "(min-width: 60rem)";
const MORE_ROWS = 100;
const SORTED_DECIMALS = 6;
const byText = new Intl.Collator("en", { numeric: true }).compare;
const withCommas = count => count.toLocaleString("en");
// A search for "muller" finds "Müller".
const folded = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
// `byText` reads the digits after a point as a whole number, and would put 0.5 before 0.054.
const withEqualDecimals = text => text.replace(/(?<=\d\.)\d+/g, digits => digits.padEnd(SORTED_DECIMALS, "0"));

// Tells the style sheet whether a table is narrow enough for the box around it.
function watchWidth(box) {
  const table = box.firstElementChild;
  const mark = () => (box.dataset.fits = table.offsetWidth <= box.offsetWidth - 2 * box.clientLeft);
  // The mark changes sizes, which an observer must not do in the frame that it reports on.
  const observer = new ResizeObserver(() => requestAnimationFrame(mark));
  observer.observe(box);
  observer.observe(table);
}

// Adds sorting, a search, filters and switches for columns to what table.html wrote.
class LiveTable {
  constructor(section) {
    const { filters, furtherRows } = JSON.parse(section.querySelector("script").textContent);
    this.headers = [...section.querySelectorAll("th")];
    this.body = section.querySelector("tbody");
    const written = [...this.body.rows].map(line => ({ line, texts: [...line.cells].map(cell => cell.textContent) }));
    this.rows = [...written, ...furtherRows.map(texts => ({ texts }))];
    this.rows.forEach((row, number) => (row.number = number));
    this.sorted = this.rows;
    this.limit = Number(section.dataset.atFirst ?? Infinity);
    this.words = [];
    this.conditions = new Map();

    const controls = [
      ...(section.dataset.search ? [this.searchBox(section.dataset.search)] : []),
      ...Object.entries(filters).flatMap(([label, values]) => this.filterMenu(label, values)),
      ...this.columnSwitches(),
    ];
    if (controls.length) section.prepend(element("div", { className: "controls" }, ...controls));
    this.count = element("span", { role: "status" });
    this.more = element("button", { type: "button", onclick: () => this.showMore() });
    section.append(element("div", { className: "more" }, this.more, this.count), ...this.meanings());
    const sortable = this.headers.filter(header => header.querySelector("button"));
    for (const header of sortable) header.addEventListener("click", () => this.sortBy(header));
    watchWidth(section.querySelector(".scroll"));
    this.show();
  }

  searchBox(hint) {
    const box = element("input", { type: "search", placeholder: hint, ariaLabel: hint });
    box.addEventListener("input", () => {
      this.words = folded(box.value).split(/\s+/).filter(Boolean);
      this.show();
    });
    return box;
  }

  filterMenu(label, values) {
    const choices = [...new Set(values)].sort(byText);
    if (choices.length < 2) return [];
    const menu = element("select", {}, ...["all", ...choices].map(choice => element("option", {}, choice)));
    menu.addEventListener("change", () => {
      const wanted = choices[menu.selectedIndex - 1];
      this.conditions.set(label, row => wanted === undefined || values[row.number] === wanted);
      this.show();
    });
    return [element("label", {}, `${label} `, menu)];
  }

  columnSwitches() {
    const grouped = this.headers.filter(header => header.dataset.group);
    const switches = [...Map.groupBy(grouped, header => header.dataset.group)].map(([group, headers]) => {
      const checked = "wideScreens" in headers[0].dataset && matchMedia(WIDE_SCREEN).matches;
      const box = element("input", { type: "checkbox", checked });
      const apply = () => headers.forEach(header => (header.hidden = !box.checked));
      box.addEventListener("change", () => {
        apply();
        this.show();
      });
      apply();
      return element("label", {}, box, group);
    });
    return switches.length ? [element("div", { className: "switches" }, "Columns", ...switches)] : [];
  }

  // A phone has no tooltips.
  meanings() {
    const explained = this.headers.filter(header => header.title);
    const entries = explained.flatMap(header => [element("dt", {}, header.firstChild.textContent), element("dd", {}, header.title)]);
    const summary = element("summary", {}, "What the columns mean");
    return entries.length ? [element("details", {}, summary, element("dl", {}, ...entries))] : [];
  }

  sortBy(header) {
    const descends = header.ariaSort ? header.ariaSort === "ascending" : "highestFirst" in header.dataset;
    const isNumber = header.matches(".n, .rank");
    const keyed = this.rows.map(row => {
      const text = row.texts[header.cellIndex].trim();
      return { row, isEmpty: !text, key: isNumber ? parseFloat(text.replaceAll(",", "")) : withEqualDecimals(text) };
    });
    const order = isNumber ? (first, second) => first - second : byText;
    // Empty cells stay last in either direction.
    keyed.sort((a, b) => a.isEmpty - b.isEmpty || (descends ? -1 : 1) * order(a.key, b.key) || 0);
    this.sorted = keyed.map(({ row }) => row);
    for (const other of this.headers) other.ariaSort = null;
    header.ariaSort = descends ? "descending" : "ascending";
    this.show();
  }

  showMore() {
    this.limit += MORE_ROWS;
    this.show();
  }

  show() {
    const conditions = [...this.conditions.values()];
    const found = this.sorted.filter(row => conditions.every(holds => holds(row)) && this.hasWords(row));
    const shown = found.slice(0, this.limit);
    this.body.replaceChildren(...shown.map(row => this.lineOf(row)));

    const left = found.length - shown.length;
    this.more.hidden = !left;
    this.more.textContent = left > MORE_ROWS ? `Show ${MORE_ROWS} more` : `Show all ${withCommas(found.length)} rows`;
    if (found.length < this.rows.length) {
      this.count.textContent = `Rows that match: ${withCommas(found.length)} of ${withCommas(this.rows.length)}`;
    } else {
      this.count.textContent = left ? `The first ${withCommas(shown.length)} of ${withCommas(found.length)}` : "";
    }
  }

  hasWords(row) {
    return this.words.every(word => (row.searched ??= folded(row.texts.join(" "))).includes(word));
  }

  lineOf(row) {
    const cellOf = (text, place) => element("td", { className: this.headers[place].className }, text);
    row.line ??= element("tr", {}, ...row.texts.map(cellOf));
    row.line.dataset.row = row.number;
    this.headers.forEach((header, place) => (row.line.cells[place].hidden = header.hidden));
    return row.line;
  }
}
