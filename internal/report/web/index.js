// @ts-check
(() => {
  /** @typedef {(string | number | null)[]} Row The visible cells, then the bare state. */
  const pageSize = 100;
  /** @param {string} id */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  const state = /** @type {HTMLSelectElement} */ (byId("state"));
  const previous = /** @type {HTMLButtonElement} */ (byId("previous"));
  const next = /** @type {HTMLButtonElement} */ (byId("next"));
  const headers = [...document.querySelectorAll("th")];
  /** @type {Row[]} */
  const rows = JSON.parse(byId("rows").textContent ?? "[]").slice(0, -1); // a null follows the last comma
  let matches = rows;
  let start = 0;

  function show() {
    const page = matches.slice(start, start + pageSize);
    byId("body").replaceChildren(...page.map((row) => {
      const line = document.createElement("tr");
      for (const value of row.slice(0, headers.length)) line.insertCell().textContent = String(value ?? "–");
      return line;
    }));
    byId("shown").textContent = page.length ? `${start + 1}–${start + page.length} of ${matches.length}` : "No rows match";
    previous.disabled = start === 0;
    next.disabled = start + pageSize >= matches.length;
  }

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    matches = rows.filter((row) => (!state.value || row[headers.length] === state.value) &&
      words.every((word) => row.some((cell) => typeof cell === "string" && cell.toLowerCase().includes(word))));
    start = 0;
    show();
  }

  /** Rows without a value stay last in either direction. @param {number} column */
  function sort(column) {
    const direction = headers[column].ariaSort === "ascending" ? -1 : 1;
    for (const header of headers) header.ariaSort = null;
    headers[column].ariaSort = direction > 0 ? "ascending" : "descending";
    rows.sort(({ [column]: a }, { [column]: b }) => a === b ? 0 : a === null ? 1 : b === null ? -1 : a < b ? -direction : direction);
    filter();
  }

  headers.forEach((header, column) => header.addEventListener("click", () => sort(column)));
  search.addEventListener("input", filter);
  state.addEventListener("change", filter);
  previous.addEventListener("click", () => { start -= pageSize; show(); });
  next.addEventListener("click", () => { start += pageSize; show(); });
  filter();
})();
