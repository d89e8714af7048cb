// Runs among the page's own scripts. It says which WebMCP API the page has, and
// lists the tools of a polyfill, which the browser knows nothing about.
(async () => {
  /** @typedef {{name: string, description: string, inputSchema?: object | string, annotations?: object, window?: Window}} ListedTool */
  /** @typedef {{getTools?(): Promise<ListedTool[]>}} ModelContext */
  const page = /** @type {Document & {modelContext?: ModelContext, featurePolicy?: {features(): string[], allowsFeature(name: string): boolean}}} */ (document);
  const context = page.modelContext;
  const native = Function.prototype.toString.call(context?.getTools ?? (() => {})).includes('[native code]') && !context?.getTools?.name.startsWith('bound');
  const tools = native ? [] : await context?.getTools?.() ?? [];
  return {
    api: native ? 'native' : context?.getTools ? 'polyfill' : '',
    secure: isSecureContext,
    forbidden: !!page.featurePolicy?.features().includes('tools') && !page.featurePolicy.allowsFeature('tools'),
    sharedCluster: !originAgentCluster,
    tools: tools.filter((tool) => (tool.window ?? window) === window).map(({name, description, inputSchema, annotations}) =>
      ({name, description, annotations, inputSchema: typeof inputSchema === 'string' ? JSON.parse(inputSchema) : inputSchema})),
  };
})()
