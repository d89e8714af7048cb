// A document as a short list of what it says and what can be done in it.

/**
 * @typedef {object} Entry
 * @property {string} role an ARIA role, or "text"
 * @property {string} name
 * @property {number} depth
 * @property {boolean} [control]
 * @property {string} [value]
 * @property {string[]} [states]
 * @property {string[]} [options]
 * @property {string} [href]
 * @property {Selector[]} [within]
 */

const CONTROL_ROLES = new Set([...FIELD_ROLES, 'button', 'link', 'menuitem', 'option', 'tab', 'treeitem']);
const LANDMARK_ROLES = new Set(['alertdialog', 'dialog', 'main', 'navigation', 'search']);
const NAMED_GROUP_ROLES = new Set(['form', 'group', 'radiogroup', 'region', 'table', 'tabpanel']);
const READOUT_ROLES = new Set(['alert', 'meter', 'progressbar', 'status', 'timer']);
const SCOPE_ROLES = new Set([...LANDMARK_ROLES, ...NAMED_GROUP_ROLES,
  'article', 'banner', 'complementary', 'contentinfo', 'listitem', 'menu', 'row', 'toolbar']);
const MOST_OPTIONS = 50, LONGEST_VALUE = 500;

/**
 * @param {{limit: number, shared: string[] | null}} request shared lists the controls that other frames have too
 * @returns {{title: string, entries: Entry[], truncated: boolean}}
 */
function outline({limit, shared}) {
  const all = allElements();
  /** @type {Entry[]} */
  const entries = [];
  /** @type {Map<Entry, Element>} */
  const controls = new Map();
  let run = '', depth = 0;
  const flush = () => {
    const text = squeezed(run).replace(/^(\| ?)+|( ?\|)+$/g, '');
    if (text) entries.push({role: 'text', name: text, depth});
    run = '';
  };

  /**
   * @param {Element} element
   * @param {boolean} said whether its text is already part of an entry
   */
  const visit = (element, said) => {
    const style = getComputedStyle(element), role = roleOf(element);
    if (entries.length > limit || element.ariaHidden === 'true' || element.matches('noscript, iframe, [inert]')) return;
    const control = CONTROL_ROLES.has(role) && isPerceived(element, 'upload');
    if (!control && (style.display === 'none' || style.opacity === '0' || style.contentVisibility === 'hidden')) return;
    const cell = ['cell', 'columnheader', 'gridcell', 'rowheader'].includes(role);
    const block = !cell && (element.localName === 'br' || !/^(inline|contents)/.test(style.display));
    const entry = control ? controlEntry(element, role) : said ? null : contentEntry(element, role);
    const holds = entry !== null && !control && (LANDMARK_ROLES.has(role) || NAMED_GROUP_ROLES.has(role));
    if (block || entry) flush();
    if (entry) entries.push(Object.assign(entry, {depth}));
    if (entry && control) controls.set(entry, element);
    if (element.matches('select, textarea')) return;
    if (holds) depth++;
    said ||= (entry !== null && !holds) || (element instanceof HTMLLabelElement && element.control !== null);
    const collapsed = element instanceof HTMLDetailsElement && !element.open;
    const clippedAway = style.overflow !== 'visible' && block && element.clientHeight === 0 && element !== document.body;
    for (const child of clippedAway ? [] : shownChildren(element)) {
      if (child instanceof Element && (!collapsed || child.localName === 'summary')) visit(child, said);
      else if (child instanceof Text && !said && !collapsed && style.visibility === 'visible') run += child.data;
    }
    if (cell) run += ' | ';
    if (block || entry) flush();
    if (holds) depth--;
  };
  // A modal dialog makes the rest of the page unusable.
  visit(all.findLast((e) => e.matches('dialog:modal')) ?? document.body ?? document.documentElement, false);
  flush();
  scopeTwins(controls, all, new Set(shared));
  return {title: document.title, entries: entries.slice(0, limit), truncated: entries.length > limit};
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {Entry | null}
 */
function contentEntry(element, role) {
  const named = role === 'heading' || role === 'img' || NAMED_GROUP_ROLES.has(role);
  if (!(named || LANDMARK_ROLES.has(role) || READOUT_ROLES.has(role)) || !isShown(element)) return null;
  const name = nameOf(element), value = READOUT_ROLES.has(role) ? valueOf(element) : '';
  return name || value || LANDMARK_ROLES.has(role) ? {role, name, value, depth: 0} : null;
}

/**
 * @param {Element} element
 * @param {string} role
 * @returns {Entry}
 */
function controlEntry(element, role) {
  const checked = isChecked(element), secret = element.matches(SECRET_FIELDS);
  const value = FIELD_ROLES.has(role) && checked === null ? valueOf(element) : '';
  const states = Object.entries({
    checked: checked === true,
    unchecked: checked === false,
    disabled: isDisabled(element),
    required: element.matches(':required, [aria-required=true]'),
    readonly: element.matches('[readonly], [aria-readonly=true]'),
    invalid: element.matches(':user-invalid, [aria-invalid=true]'),
    expanded: element.matches('[aria-expanded=true], details[open] > summary'),
    collapsed: element.matches('[aria-expanded=false], details:not([open]) > summary'),
    selected: element.ariaSelected === 'true',
    secret,
    filled: secret && value !== '',
  }).filter(([, holds]) => holds).map(([state]) => state);
  if (element instanceof HTMLInputElement && /^(date|time|month|week|file)/.test(element.type)) states.push(element.type);
  const options = element instanceof HTMLSelectElement ? [...element.options].filter((o) => !o.hidden && !o.disabled) : [];
  return {
    role, name: nameOf(element), depth: 0, control: true, states,
    // Clipping could cut a secret in two, and half of one cannot be recognised and redacted.
    value: secret ? '' : value.length > LONGEST_VALUE ? value.slice(0, LONGEST_VALUE).replace(/\S*$/, '…') : value,
    options: options.slice(0, MOST_OPTIONS).map((o) => squeezed(o.label)).concat(options.length > MOST_OPTIONS ? ['…'] : []),
    href: element instanceof HTMLAnchorElement && /^https?:/.test(element.href) ?
      element.href.slice(element.origin === location.origin ? location.origin.length : 0) : '',
  };
}

/**
 * Gives each control that shares its role and name a scope in which it is alone.
 * @param {Map<Entry, Element>} controls
 * @param {Element[]} all
 * @param {Set<string>} shared
 */
function scopeTwins(controls, all, shared) {
  const byRole = Map.groupBy(all, roleOf), scopeOf = scopeFinder(byRole);
  const frames = byRole.get('iframe') ?? [];
  for (const [role, ofRole] of Map.groupBy(controls, ([entry]) => entry.role)) {
    // Controls past the limit are not listed, but a locator still finds them.
    const rivals = [...byRole.get(role) ?? [], ...role === 'textbox' ? byRole.get('searchbox') ?? [] : []];
    const modal = ofRole[0][1].closest('dialog:modal');
    const byName = Map.groupBy(rivals.filter((e) => isPerceived(e, 'upload') && (!modal || lineage(e).includes(modal))), nameOf);
    for (const [name, listed] of Map.groupBy(ofRole, ([entry]) => entry.name)) {
      const elsewhere = shared.has(`${role} ${name}`), twins = [...byName.get(name) ?? [], ...elsewhere ? frames : []];
      if (twins.length < 2 && !elsewhere) continue;
      const held = Map.groupBy(twins.flatMap(lineage), (e) => e);
      for (const [entry, element] of listed) {
        if (twins.length > 1 || window === top) entry.within = scopeOf(element, (e) => held.get(e)?.length ?? 0);
      }
    }
  }
}

/**
 * @param {Map<string, Element[]>} byRole
 * @returns {(element: Element, twinsIn: (holder: Element) => number) => Selector[]}
 */
function scopeFinder(byRole) {
  /** @type {Map<string, {element: Element, text: string}[]>} */
  const texts = new Map();
  // Asking the real matcher about every row of a table, for every row, would take quadratic time.
  const mentioning = (/** @type {Selector} */ {role, name}) => {
    const known = texts.get(role) ?? (byRole.get(role) ?? []).map((e) => ({element: e, text: squeezed(folded(`${nameOf(e)} ${shownText(e)}`))}));
    texts.set(role, known);
    const phrase = squeezed(folded(name)), pattern = phrasePattern(name);
    return known.filter(({text}) => text.includes(phrase) && pattern.test(text)).map(({element}) => element);
  };
  return (element, twinsIn) => {
    for (const holder of lineage(element).slice(1)) {
      const role = roleOf(holder);
      if (twinsIn(holder) > 1) break;
      for (const name of SCOPE_ROLES.has(role) ? namesFor(holder, role, element) : []) {
        const pool = mentioning({role, name});
        const meant = pool.length > 20 ? [] : matchSelector({role, name}, pool, (e) => isShown(e)).elements;
        if (meant.includes(holder) && meant.every((other) => other === holder || twinsIn(other) === 0)) return [{role, name}];
      }
    }
    return cssScopes(element);
  };
}

/**
 * @param {Element} holder
 * @param {string} role
 * @param {Element} control
 * @returns {string[]} what a person might call the holder, best first
 */
function namesFor(holder, role, control) {
  const heading = holder.querySelector('h1, h2, h3, h4, h5, h6, [role=heading], th');
  const names = [role === 'row' ? '' : nameOf(holder), heading ? squeezed(shownText(heading)) : ''];
  shownText(holder, (e, text) => names.length < 6 && !lineage(e).includes(control) && names.push(squeezed(text)));
  const usable = [...new Set(names)].filter((name) => name && name.length <= 80);
  return LANDMARK_ROLES.has(role) || ['banner', 'contentinfo'].includes(role) ? [nameOf(holder), ...usable] : usable;
}

/**
 * @param {Element} element
 * @returns {Selector[]} its place in its own tree, then that of each shadow host around it
 */
function cssScopes(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode()), path = [];
  for (let e = /** @type {Element | null} */ (element); e; e = e.parentElement) {
    if (e.id && root.querySelectorAll(`#${CSS.escape(e.id)}`).length === 1) {
      path.unshift(`#${CSS.escape(e.id)}`);
      break;
    }
    let place = 1;
    for (let before = e.previousElementSibling; before; before = before.previousElementSibling) place++;
    path.unshift(e === document.body || e === document.documentElement ? e.localName : `${CSS.escape(e.localName)}:nth-child(${place})`);
    if (!e.parentElement && root instanceof ShadowRoot) path.unshift(':host');
  }
  return [{role: 'css', name: path.join(' > ')}, ...root instanceof ShadowRoot ? cssScopes(root.host) : []];
}

/**
 * @param {null} _
 * @param {Element} owner the element that holds a frame
 * @returns {{name: string, scopes: Selector[]} | null} null if the frame is hidden
 */
function outlineFrame(_, owner) {
  const all = allElements(), modal = all.findLast((e) => e.matches('dialog:modal'));
  if (!isShown(owner) || (modal && !lineage(owner).includes(modal))) return null;
  return {name: nameOf(owner), scopes: cssScopes(owner)};
}
