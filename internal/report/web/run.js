// The page is whole without this script; it adds filters, keys and the passing of time.
(() => {
  /** @param {string} selector @param {ParentNode} [within] */
  const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
  const filters = /** @type {HTMLFormElement} */ (all(".filters")[0]);
  const [text, verdict, client] = /** @type {HTMLInputElement[]} */ (all("input, select", filters));
  const rows = all(".matrix tbody tr");

  function filter() {
    const words = text.value.toLowerCase().split(/\s+/);
    const shown = new Set(rows.filter((row) =>
      words.every((word) => row.dataset.search?.includes(word)) &&
      all("[data-verdict]", row).some(({ dataset }) =>
        (!verdict.value || dataset.verdict === verdict.value) && (!client.value || dataset.client === client.value)),
    ).map((row) => row.dataset.journey));
    for (const part of all("[data-journey]")) part.hidden = !shown.has(part.dataset.journey);
    for (const part of all("[data-client]")) part.hidden = client.value !== "" && part.dataset.client !== client.value;
    all("output", filters)[0].textContent = shown.size < rows.length ? `${shown.size} of ${rows.length} shown` : "";
  }

  /** Opens the journey or pair that a link names. @param {string} hash */
  function reveal(hash) {
    const target = all("details[id]").find(({ id }) => hash === `#${id}` || hash === `#${encodeURIComponent(id)}`);
    if (!target) return;
    if (target.closest("[hidden]")) {
      filters.reset();
      filter();
    }
    for (let fold = target.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) fold.open = true;
    target.querySelector("summary")?.focus({ preventScroll: true });
    target.scrollIntoView();
  }

  /** @param {number} direction */
  function move(direction) {
    const journeys = all(".journey:not([hidden])");
    const at = journeys.findIndex((journey) => journey.contains(document.activeElement));
    journeys[at < 0 ? 0 : at + direction]?.querySelector("summary")?.focus();
  }

  /** @param {Element} image */
  function enlarge(image) {
    const dialog = /** @type {HTMLDialogElement} */ (all("dialog")[0]);
    dialog.querySelector("img")?.remove();
    dialog.append(image.cloneNode());
    dialog.showModal();
  }

  filters.addEventListener("input", filter);
  filters.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("click", (event) => {
    const target = /** @type {Element} */ (event.target);
    const image = target.closest(".picture")?.firstElementChild;
    if (image) enlarge(image);
    // A link to the place already in the address changes nothing, so no event follows it.
    if (target.closest("a")?.hash === location.hash) reveal(location.hash);
  });
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || /** @type {Element} */ (event.target).closest("input, select, dialog")) return;
    if (event.key === "/") text.focus();
    else if (event.key === "j" || event.key === "k") move(event.key === "j" ? 1 : -1);
    else return;
    event.preventDefault();
  });

  const expiry = all("[data-expires]")[0];
  if (Date.now() >= Number(expiry.dataset.expires)) {
    expiry.classList.add("expired");
    all("h2", expiry)[0].textContent = "Evidence expired";
  }
  for (const part of all(".filters, .keys")) part.hidden = false;
  // The browser moves the focus itself when it reaches the fragment, which is after this script.
  addEventListener("load", () => setTimeout(reveal, 0, location.hash));
})();
