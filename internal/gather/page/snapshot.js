const QUIET_MS = 100;
const PATIENCE_MS = 2000;
// Text in these is about other things than the page's own subject.
const ASIDES = 'nav, aside, footer, code, pre, [role=navigation], [role=complementary], [role=contentinfo], a[href]:not([href^="#"])';

/**
 * Waits for the page to stop changing, and describes it.
 * @param {number} maxLength
 */
async function snapshot(maxLength) {
  await quiet();
  /** @type {Survey} */
  const survey = {text: [], own: [], marks: [], roots: []};
  visit(document.documentElement, survey, true, 'auto');
  for (const [element, mark] of survey.marks) element.setAttribute(mark, '');
  const root = document.documentElement;
  const start = /** @type {Element} */ (root.cloneNode()).outerHTML.replace(/<\/[^<]*$/, '');
  const html = (document.doctype ? '<!doctype html>' : '') + start + root.getHTML({shadowRoots: survey.roots}) + '</html>';
  if (html.length > maxLength) throw new Error(`the rendered page is over ${maxLength >> 20} MiB`);
  return {html, text: tidy(survey.text), own_text: tidy(survey.own), webmcp: 'modelContext' in document};
}

function quiet() {
  return new Promise((resolve) => {
    let timer = setTimeout(resolve, QUIET_MS);
    setTimeout(resolve, PATIENCE_MS);
    new MutationObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(resolve, QUIET_MS);
    }).observe(document, {subtree: true, childList: true});
  });
}

/** @typedef {{text: string[], own: string[], marks: [Element, string][], roots: ShadowRoot[]}} Survey */

/**
 * Walks what is displayed. Unlike innerText, it enters shadow roots and closed <details>.
 * @param {Element} element
 * @param {Survey} survey
 * @param {boolean} own whether the text so far is the page's own
 * @param {string} cursor the parent's
 */
function visit(element, survey, own, cursor) {
  if (element.matches('head, script, style, template, noscript, input[type=hidden]')) return;
  const style = getComputedStyle(element);
  if (element.shadowRoot) survey.roots.push(element.shadowRoot);
  if (style.display === 'none' || style.visibility === 'hidden') {
    survey.marks.push([element, 'data-jp-hidden']);
    return;
  }
  const listens = Reflect.get(globalThis, Symbol.for('journeyproof.listening'))?.has(element) || Reflect.get(element, 'onclick');
  if (listens || (style.cursor === 'pointer' && cursor !== 'pointer')) survey.marks.push([element, 'data-jp-clickable']);

  own &&= !element.matches(ASIDES) && !style.textDecorationLine.includes('line-through');
  /** @param {string} text */
  const write = (text) => {
    survey.text.push(text);
    survey.own.push(own ? text : ' ');
  };
  // Shops raise a price's cents: $40<sup>99</sup>.
  if (element.localName === 'sup' && /^\d\d$/.test(element.textContent ?? '') && /\d$/.test(survey.own.at(-1) ?? '')) survey.own.push('.');
  const gap = gapAround(element, style.display);
  if (gap) write(gap);
  for (const child of displayedChildren(element)) {
    if (child instanceof Text) write(child.data.replace(/\s+/g, (space) => (/^[\u00a0\u202f]$/.test(space) ? space : ' ')));
    else if (child instanceof Element) visit(child, survey, own, style.cursor);
  }
  if (gap) write(gap);
}

/**
 * @param {Element} element
 * @param {string} display
 */
function gapAround(element, display) {
  if (element.localName === 'br') return '\n';
  if (display === 'inline' || display === 'contents') return '';
  return display.startsWith('inline') || display === 'table-cell' ? ' ' : '\n';
}

/** @param {Element} element */
function displayedChildren(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
}

/** @param {string[]} pieces */
function tidy(pieces) {
  return pieces.join('').split('\n').map((line) => line.replace(/ +/g, ' ').trim()).filter(Boolean).join('\n');
}
