// Runs among the page's own scripts, to call or cancel a polyfill's tool.
(/** @param {{id: string, name?: string, input?: object}} call */
async ({id, name, input}) => {
  /** @typedef {{name: string, inputSchema?: object | string, window?: Window}} ListedTool */
  /** @typedef {{getTools(): Promise<ListedTool[]>, executeTool(tool: ListedTool, input: object | string | undefined, options: {signal: AbortSignal}): Promise<unknown>}} ModelContext */
  const page = /** @type {Document & {modelContext: ModelContext} & Record<symbol, AbortController | undefined>} */ (document);
  const key = Symbol.for(`journeyproof ${id}`);
  if (name === undefined) return page[key]?.abort();
  const {signal} = page[key] = new AbortController();
  try {
    const tool = (await page.modelContext.getTools()).find((listed) => listed.name === name && (listed.window ?? window) === window);
    if (!tool) return {status: 'Missing'};
    // Earlier drafts of the API pass both schemas and input as JSON text.
    const answer = await page.modelContext.executeTool(tool, typeof tool.inputSchema === 'string' ? JSON.stringify(input) : input, {signal});
    return {status: 'Completed', text: typeof answer === 'string' ? answer : JSON.stringify(answer) ?? 'undefined'};
  } catch (error) {
    return {status: signal.aborted ? 'Canceled' : 'Error', text: String(error)};
  } finally {
    delete page[key];
  }
})
