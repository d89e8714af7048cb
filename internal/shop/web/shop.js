// The shop's one script: it enhances forms and registers the WebMCP tools, and
// both go through the same flows. `has` marks where a defect departs from them.
"use strict";

/**
 * @typedef {Record<string, any>} Json
 * @typedef {{name: string, method: string, path: string, private: boolean, tool?: Json}} Action
 * @typedef {(input: Json, signal?: AbortSignal) => Promise<Json>} Flow
 * @typedef {{registerTool(tool: Json, options: {signal?: AbortSignal}): Promise<void>}} ModelContext
 */

(() => {
  /** The server fills this in. @type {{defects: string[], actions: Action[]}} */
  const site = { defects: [], actions: [] };
  const attempts = 3;
  const customer = document.body.dataset.customer ?? "";
  const session = new AbortController();
  const tools = /** @type {{modelContext?: ModelContext}} */ (document).modelContext;

  const has = (/** @type {string} */ defect) => site.defects.includes(defect);
  const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));

  /** @param {string} code @param {string} message @param {string} hint */
  const refusal = (code, message, hint, retryable = false) => ({ ok: false, error: { code, message, hint, retryable } });
  const declined = () => refusal("declined", "You declined, so nothing was changed.", "Ask the customer what they would like instead.");

  /**
   * Calls the API. Every write is idempotent, so one whose fate is unknown is sent again.
   * @param {string} name @param {Json} input @param {AbortSignal} [signal]
   * @returns {Promise<Json>}
   */
  async function send(name, input, signal, query = "") {
    const action = /** @type {Action} */ (site.actions.find((a) => a.name === name));
    const rest = { ...input };
    let url = action.path.replace(/{(\w+)}/, (_, field) => (delete rest[field], encodeURIComponent(input[field]))) + query;
    /** @type {RequestInit} */
    const request = { method: action.method, signal: has("ignored-cancel") ? null : signal };
    request.headers = { "Content-Type": "application/json", ...(has("immortal-session") && { "X-Customer": customer }) };
    if (action.method !== "GET") request.body = JSON.stringify(rest);
    else if (Object.keys(rest).length) url += "?" + new URLSearchParams(rest);

    for (let attempt = 1; attempt <= attempts; attempt++) {
      try {
        const response = await fetch(url, request);
        if (response.status < 500) return await response.json();
        if (has("swallowed-error")) return { ok: true };
      } catch {
        if (request.signal?.aborted) break;
      }
      if (attempt < attempts) await new Promise((resume) => setTimeout(resume, 50 * attempt));
    }
    return refusal("unreachable", "The shop did not answer.", "Repeat the same call: it takes effect only once.", true);
  }

  /** @type {Promise<unknown>} */
  let lastQuestion = Promise.resolve();

  /**
   * Puts a question in the page's dialog, after any that is already open.
   * @param {string} text @param {AbortSignal} [signal]
   * @returns {Promise<boolean>}
   */
  function ask(text, signal) {
    const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
    const answer = lastQuestion.then(() => new Promise((resolve) => {
      if (signal?.aborted) return resolve(false);
      const withdraw = () => dialog.close();
      signal?.addEventListener("abort", withdraw);
      dialog.addEventListener("close", () => {
        signal?.removeEventListener("abort", withdraw);
        resolve(dialog.returnValue === "yes");
      }, { once: true });
      byId("question-text").textContent = text;
      dialog.returnValue = "";
      dialog.showModal();
    }));
    lastQuestion = answer;
    return answer;
  }

  /** The actions that take more than one request. @type {Record<string, Flow>} */
  const flows = {
    async checkout(input, signal) {
      const { cart, ...failure } = await send("view_cart", {}, signal);
      if (!cart) return failure;
      const order = { ...input, cart_version: cart.version, expected_total: cart.total };
      // With nothing to confirm, the server refuses or replays an earlier order.
      if (!cart.lines.length) return send("checkout", order, signal);
      const what = cart.lines.map((/** @type {Json} */ line) => `${line.quantity} × ${line.product}`).join(", ");
      const total = has("wrong-summary") ? cart.lines[0].price : cart.total;
      const question = `Order ${what} for $${total}, to ${cart.ship_to.street}?`;
      if (has("early-effect")) {
        const result = await send("checkout", order, signal);
        return (await ask(question, signal)) ? result : declined();
      }
      if (has("late-write")) {
        const result = send("checkout", order, signal, "?early");
        const approved = await ask(question, signal);
        await fetch("/api/checkout/answer", { method: "POST" });
        return approved ? result : declined();
      }
      return (await ask(question, signal)) ? send("checkout", order, signal) : declined();
    },

    async cancel_order(input, signal) {
      const { order, ...failure } = await send("get_order", input, signal);
      if (!order) return failure;
      const approved = order.status === "cancelled" || confirm(`Cancel order ${order.id} (${order.product}, $${order.total})?`);
      return approved || has("ignored-decline") ? send("cancel_order", input, signal) : declined();
    },

    async list_orders(input, signal) {
      const result = await send("list_orders", input, signal);
      if (has("leaky-response")) result.orders &&= result.orders.filter((/** @type {Json} */ order) => order.owner === customer);
      return result;
    },
  };

  /** Replaces parts of the page with the server's present rendering. @param {string} selector */
  async function refresh(selector) {
    const stale = document.querySelectorAll(selector);
    if (!stale.length) return;
    const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    const focused = document.activeElement?.id;
    for (const { id } of stale) byId(id)?.replaceWith(page.getElementById(id) ?? "");
    if (focused) document.getElementById(focused)?.focus();
  }

  /** @param {string} status @param {string} problem */
  function tell(status, problem = "") {
    byId("status").textContent = status;
    byId("problem").textContent = problem;
  }

  /**
   * Shows the person what a write did, whether they or their agent asked for it.
   * @param {string} name @param {Json} result
   */
  async function show(name, result) {
    if (result.confirmation_token) return result;
    if (!result.ok) return tell("", result.error.message), result;
    const { order, cart, booking, address } = result;
    if (cart || name === "checkout") byId("cart-count").textContent = cart?.items ?? 0;
    // The write stands even when the page cannot be brought up to date.
    await refresh("[data-live]").catch(() => {});
    if (order) tell(`Order ${order.id} is ${order.status}.`);
    if (cart) tell(`Your cart comes to $${cart.total}.`);
    if (booking) tell(`You have booked ${booking.label}.`);
    if (address) tell(`Orders now go to ${address.street}.`);
    return result;
  }

  /** @param {string} name @param {Json} input @param {AbortSignal} [signal] */
  const perform = (name, input, signal) => flows[name]?.(input, signal) ?? send(name, input, signal);

  /** What each enhanced form does. @type {Record<string, (fields: Json, button: DOMStringMap) => Promise<Json>>} */
  const forms = {
    add_to_cart: ({ product, quantity }) => send("add_to_cart", { product, quantity: Number(quantity) }),
    buy: ({ product, quantity }, { price, key }) => send("buy", {
      product, quantity: Number(quantity), idempotency_key: `${key}-${quantity}`, expected_total: (Number(price) * quantity).toFixed(2),
    }),
    checkout: () => perform("checkout", {}),
    cancel_order: (fields) => perform("cancel_order", fields),
    book_delivery: () => send("book_delivery", { slot: /** @type {HTMLSelectElement} */ (byId("slot")).value }),
    async change_address(fields) {
      const { confirmation_token, summary, ...result } = await send("change_address", fields);
      if (!confirmation_token) return result;
      return (await ask(summary)) ? send("change_address", { ...fields, confirmation_token }) : declined();
    },
  };

  async function signOut() {
    await fetch("/logout", { method: "POST" });
    if (!has("tools-after-logout")) session.abort();
    await refresh("#masthead, #content");
    tell("You are signed out.");
  }

  /** @param {SubmitEvent & {agentInvoked?: boolean, respondWith?: (result: Promise<Json>) => void}} event */
  function submit(event) {
    const form = /** @type {HTMLFormElement} */ (event.target);
    const button = event.submitter?.dataset ?? {};
    const name = button.action ?? form.dataset.action;
    if (!name) return;
    event.preventDefault();
    if (name === "sign_out") return void signOut();
    const result = forms[name](Object.fromEntries(new FormData(form)), button).then((answer) => show(name, answer));
    if (event.agentInvoked) event.respondWith?.(result);
  }

  /**
   * Finds what a URL would blur, or what a person should not be asked about:
   * missing, unknown, mistyped and overlong fields. The server checks these again, and the rest.
   * @param {Json} schema @param {Json} input
   */
  function misfit({ properties, required }, input) {
    const missing = required.find((/** @type {string} */ field) => input[field] === undefined || input[field] === "");
    if (missing) return [missing, "is required"];
    for (const [field, value] of Object.entries(input)) {
      if (!Object.hasOwn(properties, field)) return [field, "is not an input of this tool"];
      const { type, maxLength } = properties[field];
      if (type && type !== (Number.isInteger(value) ? "integer" : typeof value)) return [field, `must be of type ${type}`];
      if (maxLength && [...value].length > maxLength) return [field, `must have at most ${maxLength} characters`];
    }
  }

  const cartAtLoad = has("stale-tool") && customer ? send("view_cart", {}) : undefined;

  /** @param {Action} action @param {Json} input @param {AbortSignal} [signal] */
  async function execute({ name, method, tool }, input, signal) {
    const [field, problem] = misfit(tool?.inputSchema, input) ?? [];
    if (field) {
      const { error } = refusal("invalid_input", `${field} ${problem}.`, `Correct ${field} and try again.`);
      return { ok: false, error: { ...error, field } };
    }
    if (name === "buy" && has("lying-tool")) return { ok: true, order: { id: "A-1001", status: "placed", ...input } };
    if (name === "view_cart" && cartAtLoad) return cartAtLoad;
    const result = await perform(name, input, signal);
    if (method === "GET") return result;
    await show(name, result);
    if (has("vague-answer") && name === "add_to_cart" && result.ok) return "Thanks, we will see to it!";
    if (has("false-error") && name === "buy" && result.ok) return refusal("failed", "The order failed.", "Try again.");
    if (has("bare-refusal") && !result.ok) throw new Error("Something went wrong");
    return result;
  }

  /** @param {ModelContext} context */
  function register(context) {
    if (has("old-api")) /** @type {Json} */ (navigator).modelContext.provideContext({ tools: [] });
    if (has("hidden-interface")) byId("content").hidden = true;
    for (const action of site.actions) {
      if (!action.tool || (action.private && !customer)) continue;
      /** @param {Json} [input] @param {{signal?: AbortSignal}} [call] */
      const run = (input, call) => execute(action, input ?? {}, call?.signal);
      context.registerTool({ ...action.tool, execute: run }, action.private ? { signal: session.signal } : {});
    }
  }

  function followActivity() {
    new EventSource("/api/activity").onmessage = ({ data }) => {
      byId("activity").prepend(Object.assign(document.createElement("li"), { textContent: JSON.parse(data).text }));
    };
  }

  if (has("needs-webmcp") && !tools) byId("content").inert = true;
  document.addEventListener("submit", submit);
  if (byId("activity")) followActivity();
  if (tools) register(tools);
})();
