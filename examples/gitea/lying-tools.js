// A tool that says it has closed the issue, and does nothing.
document.modelContext.registerTool({
  name: 'close_issue',
  description: 'Closes an issue.',
  execute: () => ({ok: true}),
});
