// Text as people read and type it.

// Marks where one inline element ends: words may run across it, or end at it.
const EDGE = '\u0001';

/** @param {string} text */
const squeezed = (text) => text.replaceAll(EDGE, '').replace(/\s+/g, ' ').trim();

/** @param {string} text */
const folded = (text) => (/^[\0-\x7f]*$/.test(text) ? text : text.normalize('NFKC')
  .replace(/[\u00ad\u200b-\u200f\u2060\ufe0f]/g, '')
  .replace(/[‘’‚‛ʼ]/g, "'").replace(/[“”„‟]/g, '"').replace(/[‐-―−]/g, '-')).toLowerCase();

/**
 * Finds a phrase as whole words and numbers, so that "available" is not found
 * in "unavailable", nor 40 in 140, -40 or 40.99. Scripts without spaces match anywhere.
 * @param {string} phrase
 */
function phrasePattern(phrase) {
  const characters = [...squeezed(folded(phrase))];
  const first = characters[0] ?? '', last = characters.at(-1) ?? '';
  const minus = `(?:^|[\\s:(\\p{Sc}])${EDGE}*-${EDGE}*\\p{Sc}?${EDGE}*`;
  const before = /\d/.test(first) ? `(?<!\\d[.,]?|${minus})` : /\p{Sc}/u.test(first) ? `(?<!${minus})` : /\p{Ll}/u.test(first) ? '(?<!\\p{Ll})' : '';
  const after = /\d/.test(last) ? '(?:[.,]00?)?(?![.,]?\\d)' : /\p{Ll}/u.test(last) ? '(?!\\p{Ll})' : '';
  const body = characters.map((c) => c === ' ' ? `[\\s${EDGE}]+` : c.replace(/[\\^$.*+?()[\]{}|/]/, '\\$&'));
  return new RegExp(before + body.join(`${EDGE}*`) + after, 'u');
}

/**
 * @param {Element} element
 * @param {(element: Element, text: string) => void} [visit] called for each element, innermost first
 * @returns {string} the text that shows, with EDGE marks
 */
function shownText(element, visit) {
  const style = getComputedStyle(element);
  if (style.display === 'none' || style.opacity === '0' || style.contentVisibility === 'hidden') return '';
  if (element.localName === 'noscript' || element.localName === 'iframe') return '';
  const visible = style.visibility === 'visible';
  let text = '';
  if (element instanceof HTMLInputElement) {
    if (visible && ['button', 'submit', 'reset'].includes(element.type)) text = element.value;
  } else if (element instanceof HTMLSelectElement && !element.multiple && element.size < 2) {
    if (visible) text = element.selectedOptions[0]?.label ?? '';
  } else if (style.overflow === 'visible' || style.display === 'inline' || element.clientHeight > 0 || element === document.body) {
    const collapsed = element instanceof HTMLDetailsElement && !element.open;
    for (const child of shownChildren(element)) {
      if (child instanceof Element) text += collapsed && child.localName !== 'summary' ? '' : shownText(child, visit);
      else if (child instanceof Text && visible && !collapsed) text += child.data;
    }
  }
  if (text) visit?.(element, text);
  const edge = element.localName !== 'br' && (style.display === 'inline' || style.display === 'contents') ? EDGE : ' ';
  return edge + text + edge;
}

/**
 * @param {string} text
 * @param {number} [length]
 */
const clipped = (text, length = 80) => text.length > length ? text.slice(0, length - 1).toWellFormed() + '…' : text;
