// Roles, names and states, after WAI-ARIA, HTML-AAM and the accessible name algorithm.

/** @type {Record<string, string | undefined>} */
const TAG_ROLES = Object.setPrototypeOf({
  article: 'article', aside: 'complementary', blockquote: 'blockquote', button: 'button', caption: 'caption',
  code: 'code', dd: 'definition', details: 'group', dialog: 'dialog', dt: 'term', em: 'emphasis', fieldset: 'group',
  figure: 'figure', form: 'form', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading',
  h6: 'heading', hr: 'separator', iframe: 'iframe', img: 'img', li: 'listitem', main: 'main', mark: 'mark',
  menu: 'list', meter: 'meter', nav: 'navigation', ol: 'list', optgroup: 'group', option: 'option', output: 'status',
  p: 'paragraph', progress: 'progressbar', search: 'search', section: 'region', strong: 'strong', summary: 'button',
  svg: 'img', table: 'table', tbody: 'rowgroup', textarea: 'textbox', tfoot: 'rowgroup', thead: 'rowgroup',
  time: 'time', tr: 'row', ul: 'list',
}, null);

/** @type {Record<string, string | undefined>} */
const INPUT_ROLES = {
  button: 'button', checkbox: 'checkbox', file: 'button', hidden: '', image: 'button', number: 'spinbutton',
  radio: 'radio', range: 'slider', reset: 'button', search: 'searchbox', submit: 'button',
};

const NAMED_BY_CONTENT = new Set(['button', 'cell', 'checkbox', 'columnheader', 'gridcell', 'heading', 'link', 'menuitem',
  'menuitemcheckbox', 'menuitemradio', 'option', 'radio', 'row', 'rowheader', 'switch', 'tab', 'tooltip', 'treeitem']);

const FIELD_ROLES = new Set(['checkbox', 'combobox', 'listbox', 'menuitemcheckbox', 'menuitemradio', 'radio',
  'searchbox', 'slider', 'spinbutton', 'switch', 'textbox']);

/**
 * @param {Element} element
 * @returns {string}
 */
function roleOf(element) {
  const stated = element.getAttribute('role')?.trim().toLowerCase().split(/\s+/)[0];
  const decorative = stated === 'none' || stated === 'presentation';
  if (stated && !decorative) return stated === 'image' ? 'img' : stated;
  if (decorative && !element.matches('a[href], button, input, select, textarea')) return '';
  const tag = element.localName;
  switch (tag) {
    case 'a': case 'area':
      return element.hasAttribute('href') ? 'link' : '';
    case 'input': {
      const input = /** @type {HTMLInputElement} */ (element);
      return input.list && input.type !== 'range' ? 'combobox' : INPUT_ROLES[input.type] ?? 'textbox';
    }
    case 'select': {
      const select = /** @type {HTMLSelectElement} */ (element);
      return select.multiple || select.size > 1 ? 'listbox' : 'combobox';
    }
    case 'td':
      return element.closest('[role=grid], [role=treegrid]') ? 'gridcell' : 'cell';
    case 'th':
      return element.matches('[scope=row], tr:has(> td) > :not([scope=col])') ? 'rowheader' : 'columnheader';
    case 'header': case 'footer':
      return element.closest('article, aside, main, nav, section') ? '' : tag === 'header' ? 'banner' : 'contentinfo';
  }
  const editable = element.getAttribute('contenteditable');
  return editable !== null && editable !== 'false' ? 'textbox' : TAG_ROLES[tag] ?? '';
}

/**
 * @param {Element} element
 * @returns {HTMLLabelElement[]}
 */
function labelsOf(element) {
  return 'labels' in element && element.labels instanceof NodeList ? [.../** @type {NodeListOf<HTMLLabelElement>} */ (element.labels)] : [];
}

/** @param {Element} element */
const nameOf = (element) => squeezed(alternative(element, new Set(), 'own'));

/**
 * @param {Element} element
 * @param {Set<Element>} seen
 * @param {'own' | 'content' | 'reference'} as whether the element is being named, or helps to name another
 * @returns {string}
 */
function alternative(element, seen, as) {
  if (as !== 'reference' && element.hasAttribute('aria-labelledby')) {
    const named = (element.ariaLabelledByElements ?? []).map((label) => alternative(label, seen, 'reference')).join(' ');
    if (named.trim()) return named;
  }
  if (seen.has(element)) return '';
  seen.add(element);
  if (as !== 'own' && element.matches('input:not([type=checkbox], [type=radio], [type=hidden], [type=password]), select, textarea')) {
    return valueOf(element);
  }
  const stated = element.getAttribute('aria-label')?.trim() || nativeLabel(element, seen).trim();
  if (stated) return stated;
  const content = as !== 'own' || NAMED_BY_CONTENT.has(roleOf(element)) ? contentText(element, seen) : '';
  return content.trim() ? content : element.getAttribute('title') || element.getAttribute('placeholder') || content;
}

/**
 * @param {Element} element
 * @param {Set<Element>} seen
 */
function nativeLabel(element, seen) {
  const labels = labelsOf(element);
  if (labels.length) return labels.map((label) => alternative(label, seen, 'content')).join(' ');
  if (element instanceof HTMLInputElement && ['button', 'submit', 'reset'].includes(element.type)) {
    return element.value || (element.type === 'button' ? '' : element.type);
  }
  const caption = element.matches('fieldset, table, figure, svg') &&
    element.querySelector(':scope > :is(legend, caption, figcaption, title)');
  if (caption) return alternative(caption, seen, 'content');
  return element.getAttribute(element.matches('option, optgroup') ? 'label' : 'alt') ?? '';
}

/**
 * @param {Element} element
 * @param {Set<Element>} seen
 */
function contentText(element, seen) {
  let text = generatedText(element, '::before');
  for (const child of shownChildren(element)) {
    if (child instanceof Text) text += child.data;
    if (!(child instanceof Element) || child.ariaHidden === 'true') continue;
    const {display, visibility} = getComputedStyle(child);
    if (display === 'none' || (visibility !== 'visible' && getComputedStyle(element).visibility === 'visible')) continue;
    const gap = child.localName !== 'br' && (display === 'inline' || display === 'contents') ? '' : ' ';
    text += gap + alternative(child, seen, 'content') + gap;
  }
  return text + generatedText(element, '::after');
}

/**
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
  // The last string is the alternative text, if there is one. Icon fonts use private characters.
  const quoted = /"((?:[^"\\]|\\.)*)"$/.exec(getComputedStyle(element, pseudo).content);
  return quoted ? quoted[1].replace(/\\(.)/g, '$1').replace(/\p{Co}/gu, '') : '';
}

/**
 * @param {Element} element
 * @returns {string} what a field holds, or else the element's text
 */
function valueOf(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(', ');
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  return element.ariaValueText ?? element.ariaValueNow ?? squeezed(shownText(element));
}

/** @param {Element} element */
const isDisabled = (element) => element.matches(':disabled') || lineage(element).some((e) => e.ariaDisabled === 'true');

/**
 * @param {Element} element
 * @returns {boolean | null} null where the element cannot be checked
 */
function isChecked(element) {
  if (element instanceof HTMLInputElement && ['checkbox', 'radio'].includes(element.type)) return element.checked;
  const stated = element.ariaChecked ?? element.ariaPressed;
  return stated === null ? null : stated === 'true';
}

/** @param {Element} element */
function describe(element) {
  const role = roleOf(element);
  const label = clipped(nameOf(element) || squeezed(shownText(element)), 60);
  const kind = role || `<${element.localName}${element.id ? ` id=${element.id}` : ''}>`;
  return label ? `${kind} "${label}"` : kind;
}
