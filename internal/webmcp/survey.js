// Runs among the page's own scripts. It says which WebMCP API the page has, and
// lists the tools of a polyfill, which the browser knows nothing about.
(async () => {
  /** @typedef {{name: string, description: string, inputSchema?: object | string, annotations?: object, window?: Window}} ListedTool */
  /** @typedef {{getTools?(): Promise<ListedTool[]>}} ModelContext */
  const page = /** @type {Document & Record<symbol, unknown> & {modelContext?: ModelContext, featurePolicy?: {features(): string[], allowsFeature(name: string): boolean}}} */ (document);
  const context = page.modelContext;
  const native = Function.prototype.toString.call(context?.getTools ?? (() => {})).includes('[native code]') && !context?.getTools?.name.startsWith('bound');

  /** @type {(root: Document | ShadowRoot) => HTMLFormElement[]} */
  const formsIn = (root) => [...root.querySelectorAll('*')].flatMap((e) => e instanceof HTMLFormElement ? e : e.shadowRoot ? formsIn(e.shadowRoot) : []);
  /** @type {Map<string, {tool: ListedTool, form?: HTMLFormElement}>} */
  const surveyed = new Map();
  let refusal = '';
  if (!native && context?.getTools) {
    try {
      const tools = await context.getTools(), forms = formsIn(page);
      for (const tool of tools.filter((listed) => (listed.window ?? window) === window)) {
        surveyed.set(tool.name, {tool, form: forms.find((form) => form.getAttribute('toolname') === tool.name)});
      }
    } catch (error) {
      refusal = String(error); // as in a frame of another origin, where the top frame's tools still work
    }
    page[Symbol.for('journeyproof tools')] = surveyed; // for invoke.js
  }
  return {
    api: native ? 'native' : context?.getTools ? 'polyfill' : '',
    secure: isSecureContext,
    forbidden: !!page.featurePolicy?.features().includes('tools') && !page.featurePolicy.allowsFeature('tools'),
    sharedCluster: !originAgentCluster,
    refusal,
    tools: [...surveyed.values()].map(({tool: {name, description, inputSchema, annotations}, form}) => ({
      name, description, annotations, declarative: !!form, autoSubmit: form?.hasAttribute('toolautosubmit'),
      inputSchema: typeof inputSchema === 'string' ? JSON.parse(inputSchema) : inputSchema,
    })),
  };
})()
