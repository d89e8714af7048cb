// Gitea has no WebMCP tools. These are injected into its pages, and send the
// same requests as its own forms, with the session of the user who is signed in.
(() => {
  const repository = location.pathname.match(/^\/[^/]+\/[^/]+(?=\/issues)/)?.[0];
  if (!repository) return;

  const refuse = (code, message) => ({ok: false, error: {code, message}});

  async function post(path, fields) {
    const body = new URLSearchParams({...fields, _csrf: window.config.csrfToken});
    const response = await fetch(repository + path, {method: 'POST', body});
    return response.ok && !response.redirected ? {ok: true} : refuse('rejected', `Gitea did not accept ${path}.`);
  }

  /** Gitea's forms name an issue by its row in the database, and people by its number. */
  async function withIssue(number, change) {
    const response = await fetch(`${repository}/issues/${Number(number)}/info`);
    if (!response.ok) return refuse('unknown_issue', `There is no issue ${number}.`);
    return change((await response.json()).convertedIssue.id);
  }

  async function labelId(name) {
    const page = new DOMParser().parseFromString(await (await fetch(`${repository}/labels`)).text(), 'text/html');
    return page.querySelector(`[data-label-name="${CSS.escape(name)}"]`)?.dataset.labelId;
  }

  const register = (name, description, properties, execute) => document.modelContext.registerTool({
    name, description, execute, inputSchema: {type: 'object', properties, required: Object.keys(properties)},
  });
  const number = {type: 'integer', minimum: 1, description: 'The number of the issue'};
  const text = (description) => ({type: 'string', description});

  register('create_issue', 'Opens an issue in this repository.', {title: text('Its title'), body: text('Its description, in Markdown')},
    ({title, body}) => post('/issues/new', {title, content: body}));

  register('label_issue', 'Adds one of the repository\'s labels to an issue.', {number, label: text('The name of the label')},
    ({number, label}) => withIssue(number, async (issue) => {
      const id = await labelId(label);
      return id ? post('/issues/labels', {issue_ids: issue, action: 'attach', id}) : refuse('unknown_label', `There is no label ${label}.`);
    }));

  register('close_issue', 'Closes an issue.', {number},
    ({number}) => withIssue(number, (issue) => post('/issues/status', {issue_ids: issue, action: 'close'})));
})();
