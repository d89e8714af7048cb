// Runs among the page's own scripts, to call or cancel a polyfill's tool.
(/** @param {{id: string, name?: string, input?: object}} call */
async ({id, name, input = {}}) => {
  /** @typedef {{name: string, window?: Window}} ListedTool */
  /** @typedef {{executeTool(tool: ListedTool, input: object, options: {signal: AbortSignal}): Promise<unknown>}} ModelContext */
  const page = /** @type {Document & {modelContext: ModelContext} & Record<symbol, unknown>} */ (document);
  const key = Symbol.for(`journeyproof ${id}`);
  if (name === undefined) return /** @type {AbortController | undefined} */ (page[key])?.abort();
  const {signal} = page[key] = new AbortController();

  // A polyfill cannot give a form :tool-form-active, so this attribute stands for it.
  const FILLED = 'data-journeyproof-filled';
  const surveyed = /** @type {Map<string, {tool: ListedTool, form?: HTMLFormElement}> | undefined} */ (page[Symbol.for('journeyproof tools')]);
  // With nothing awaited before it, the tool has begun by the time that the next step does.
  const {tool, form} = surveyed?.get(name) ?? {};
  if (!tool) return {status: 'Missing'};
  const watching = new AbortController();
  /** @type {Record<string, Event | undefined>} */
  const events = {};
  for (const type of ['submit', 'reset']) {
    form?.getRootNode().addEventListener(type, (event) => {
      if (event.target === form) events[type] = event;
    }, {capture: true, signal: watching.signal});
  }
  const happened = (/** @type {string} */ type) => events[type]?.defaultPrevented === false;
  const attribute = (/** @type {string} */ called) => form && Element.prototype.getAttribute.call(form, called);

  // Some polyfills take the input as an object, and others parse it as JSON text.
  const text = JSON.stringify(input);
  Object.defineProperty(input, Symbol.toPrimitive, {value: () => text});
  try {
    const answering = page.modelContext.executeTool(tool, input, {signal});
    form?.toggleAttribute(FILLED, !form.hasAttribute('toolautosubmit'));
    // Not every polyfill heeds the signal.
    const answer = await Promise.race([answering, new Promise((_, reject) => signal.addEventListener('abort', reject))])
      // A polyfill may answer before any other listener has seen the form's event.
      .finally(() => form && new Promise((resolve) => setTimeout(resolve)));
    if (happened('reset') && !events.submit) return {status: 'Canceled'};
    if (happened('submit') && attribute('method') !== 'dialog' && (attribute('target') || '_self') === '_self') return {status: 'Submitted'};
    return {status: 'Completed', text: typeof answer === 'string' ? answer : JSON.stringify(answer) ?? 'undefined'};
  } catch (error) {
    return {status: signal.aborted || (happened('reset') && !events.submit) ? 'Canceled' : 'Error', text: String(error)};
  } finally {
    form?.removeAttribute(FILLED);
    watching.abort();
    delete page[key];
  }
})
