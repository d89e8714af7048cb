// From a locator to the elements that it means.

/**
 * @typedef {object} Selector
 * @property {string} role an ARIA role, or "css", "text", "field" or "pinned"
 * @property {string} name
 *
 * @typedef {Selector & {within?: Selector[]}} Locator scopes come innermost first
 * @typedef {'see' | 'click' | 'hover' | 'fill' | 'select' | 'upload'} Purpose
 * @typedef {{elements: Element[], rank: number}} Matches
 */

// A better rank hides every worse one.
const VERBATIM = 0, SAME = 1, PART = 2, BY_TEXT = 3, NO_MATCH = 4;

// Nobody reads out the colon after a label, or the emoji beside a name.
const ORNAMENTS = /^[\s\p{So}\p{Emoji_Modifier}]+|[\s:*\p{So}\p{Emoji_Modifier}]+$/gu;

/** @type {Element[]} elements that the harness refers to by index */
let pinned = [];

/**
 * @param {string} wanted
 * @returns {(name: string) => number}
 */
function ranker(wanted) {
  const verbatim = squeezed(wanted), same = squeezed(folded(wanted));
  /** @type {RegExp | undefined} */
  let part;
  return (name) => {
    if (name === verbatim) return VERBATIM;
    const plain = squeezed(folded(name));
    if (plain === same || plain.replace(ORNAMENTS, '') === same) return SAME;
    return (part ??= phrasePattern(wanted)).test(plain) ? PART : NO_MATCH;
  };
}

/**
 * @param {Element} element
 * @param {string} role
 */
function hasRole(element, role) {
  const own = roleOf(element);
  if (role === 'field') return FIELD_ROLES.has(own) || (own === 'button' && element.matches('[type=file], [aria-haspopup]'));
  return own === role || (role === 'dialog' && own === 'alertdialog') || (role === 'textbox' && own === 'searchbox');
}

/** @param {Element} element */
const isToggle = (element) => isChecked(element) !== null;

/**
 * @param {Element} element
 * @param {Purpose} purpose
 */
function isPerceived(element, purpose) {
  if (purpose === 'upload' && element.matches('input[type=file]')) return true;
  // Sites often hide the real box and draw their own in its label.
  if (element.matches('input:is([type=checkbox], [type=radio])')) return [element, ...labelsOf(element)].some((e) => isShown(e));
  if (element instanceof HTMLOptionElement && purpose === 'see') return isShown(element.closest('select') ?? element);
  return isShown(element, purpose === 'see') && (purpose !== 'see' || !isParked(element));
}

/**
 * Naming is the costly part on large pages. A leaf is named by its own text, so
 * it can be ruled out without asking for styles.
 * @param {Element} element
 * @param {string[]} words
 */
function mayBeNamed(element, words) {
  if (element.firstElementChild || !element.firstChild || shadowOf(element) || element.id) return true;
  if (element.matches('[aria-label], [aria-labelledby], [title], [label], textarea, label *')) return true;
  const text = folded(element.textContent ?? '');
  return words.every((word) => text.includes(word));
}

/**
 * @param {Element[]} elements
 * @param {(element: Element) => number} rankOf
 * @param {(element: Element) => boolean} counts
 * @returns {Matches}
 */
function bestOf(elements, rankOf, counts) {
  let best = {elements: /** @type {Element[]} */ ([]), rank: NO_MATCH};
  for (const element of elements) {
    const rank = rankOf(element);
    if (rank === NO_MATCH || rank > best.rank || !counts(element)) continue;
    if (rank < best.rank) best = {elements: [], rank};
    best.elements.push(element);
  }
  return best;
}

/**
 * @param {Element[]} elements
 * @returns {Element[]} those that hold none of the others
 */
function innermost(elements) {
  const outer = new Set(elements.flatMap((element) => lineage(element).slice(1)));
  return elements.filter((element) => !outer.has(element));
}

/**
 * @param {Element} field
 * @returns {string} the text of a label that stands beside this field alone, and that the site forgot to tie to it
 */
function looseLabel(field) {
  if (labelsOf(field).length) return '';
  for (const wrapper of lineage(field).slice(1, 3)) {
    if (wrapper.querySelectorAll('input:not([type=hidden]), select, textarea').length !== 1) break;
    const labels = wrapper.querySelectorAll('label');
    if (labels.length) return labels.length === 1 && !labels[0].control ? squeezed(shownText(labels[0])) : '';
  }
  return '';
}

/**
 * @param {Selector} selector
 * @param {Element[]} elements
 * @param {(element: Element) => boolean} counts
 * @returns {Matches}
 */
function matchSelector({role, name}, elements, counts) {
  if (role === 'pinned') return bestOf(pinned.slice(+name, +name + 1), () => VERBATIM, counts);
  if (role === 'css') return bestOf(elements, (element) => element.matches(name) ? VERBATIM : NO_MATCH, counts);
  const rank = ranker(name);
  if (role === 'text') {
    const pattern = phrasePattern(name), holders = /** @type {Element[]} */ ([]);
    shownText(document.body ?? document.documentElement, (element, text) => pattern.test(folded(text)) && holders.push(element));
    return bestOf(innermost(holders), (element) => Math.min(PART, rank(squeezed(shownText(element)))), counts);
  }
  const exposed = (/** @type {Element} */ element) => counts(element) && !lineage(element).some((e) => e.ariaHidden === 'true');
  const candidates = elements.filter((element) => hasRole(element, role));
  const words = squeezed(folded(name)).split(' ');
  const rankOf = (/** @type {Element} */ element) => {
    const placeholder = element.getAttribute('placeholder');
    const byPlaceholder = placeholder ? Math.max(SAME, rank(squeezed(placeholder))) : NO_MATCH;
    return Math.min(rank(nameOf(element)), byPlaceholder === SAME ? PART : byPlaceholder === PART ? BY_TEXT : NO_MATCH);
  };
  let best = bestOf(candidates.filter((element) => mayBeNamed(element, words)), rankOf, exposed);
  if (best.rank > SAME) best = bestOf(candidates, rankOf, exposed);
  if (best.rank === NO_MATCH && role === 'field') {
    best = bestOf(candidates, (element) => rank(looseLabel(element)), exposed);
    if (best.elements.length) best.rank = BY_TEXT;
  } else if (best.rank === NO_MATCH && !FIELD_ROLES.has(role)) {
    // Alerts, list items and cards seldom have names: people call them by what they say.
    const pattern = phrasePattern(name);
    best = bestOf(candidates, (element) => pattern.test(folded(shownText(element))) ? BY_TEXT : NO_MATCH, exposed);
  }
  if (best.rank < PART) return best;
  const found = innermost(best.elements);
  // The row with a cell "Kettle" is meant, and not the one for a "Kettle lid".
  const titled = ['row', 'listitem', 'article'].includes(role) && found.length > 1 ? found.filter((element) => hasBlock(element, rank)) : [];
  return {elements: titled.length ? titled : found, rank: best.rank};
}

/**
 * @param {Element} holder
 * @param {(name: string) => number} rank
 * @returns {boolean} whether a cell, heading or other block in it says the name and no more
 */
function hasBlock(holder, rank) {
  let found = false;
  shownText(holder, (element, text) => found ||= rank(squeezed(text)) <= SAME && getComputedStyle(element).display !== 'inline');
  return found;
}

/**
 * @param {Selector[]} scopes
 * @param {Element[]} elements
 * @returns {(element: Element) => boolean} whether an element lies in all the scopes
 */
function insideOf(scopes, elements) {
  if (!scopes.length) return () => true;
  const outer = insideOf(scopes.slice(1), elements);
  const holders = new Set(matchSelector(scopes[0], elements, (element) => isShown(element) && outer(element)).elements);
  return (element) => lineage(element).some((e) => holders.has(e));
}

/**
 * @param {Locator} locator
 * @param {Purpose} purpose
 * @param {Element[]} elements
 * @returns {Matches}
 */
function locate(locator, purpose, elements) {
  const inside = insideOf(locator.within ?? [], elements);
  const counts = (/** @type {Element} */ element) => isPerceived(element, purpose) && inside(element);
  let matches = matchSelector(locator, elements, counts);
  // A checkbox whose label only mentions the name is not the field to fill in or choose from.
  if (locator.role === 'field' && matches.rank > SAME && (purpose === 'fill' || purpose === 'select') && matches.elements.some(isToggle)) {
    matches = matchSelector(locator, elements.filter((element) => !isToggle(element)), counts);
  }
  if (matches.elements.length < 2 || purpose === 'see') return matches;
  // What lies behind a modal dialog cannot be meant.
  const inModal = matches.elements.filter((element) => lineage(element).some((e) => e.matches(':modal, [aria-modal=true]')));
  return inModal.length ? {elements: inModal, rank: matches.rank} : matches;
}

/**
 * @param {Element} element
 * @returns {string} the element, and a scope that tells it from its twins
 */
function describeInPlace(element) {
  const places = ['row', 'listitem', 'article', 'dialog', 'alertdialog', 'form', 'group', 'region', 'navigation', 'banner', 'contentinfo', 'main'];
  const place = lineage(element).slice(1).find((e) => places.includes(roleOf(e)));
  return place ? `${describe(element)} within ${describe(place)}` : describe(element);
}

/**
 * @param {Locator} locator
 * @returns {string[]} what the user may have meant
 */
function nearMisses(locator) {
  const elements = allElements();
  const elsewhere = matchSelector(locator, elements, () => true).elements.slice(0, 3)
    .map((element) => isPerceived(element, 'see') ? describeInPlace(element) : `${describe(element)} (hidden)`);
  if (locator.role === 'css' || locator.role === 'pinned') return elsewhere;
  const pairs = (/** @type {string} */ text) => new Set([...folded(text)].map((c, i, all) => c + (all[i + 1] ?? '')));
  const wanted = pairs(locator.name);
  /** @type {{text: string, score: number}[]} */
  const scored = [];
  const consider = (/** @type {string} */ kind, /** @type {string} */ name, /** @type {number} */ bonus) => {
    const own = pairs(name.slice(0, 200));
    const score = 2 * own.intersection(wanted).size / (own.size + wanted.size) + bonus;
    if (name && score >= 0.4) scored.push({text: `${kind} "${clipped(name)}"`, score});
  };
  if (locator.role === 'text') {
    shownText(document.body ?? document.documentElement, (_, text) => text.length < 400 && consider('text', squeezed(text), 0.1));
  } else {
    for (const element of elements) {
      const role = roleOf(element), sameRole = hasRole(element, locator.role);
      if ((sameRole || NAMED_BY_CONTENT.has(role) || FIELD_ROLES.has(role)) && isShown(element)) {
        consider(role, nameOf(element) || squeezed(shownText(element)), sameRole ? 0.4 : 0);
      }
    }
  }
  return [...new Set([...elsewhere, ...scored.sort((a, b) => b.score - a.score).map((miss) => miss.text)])].slice(0, 5);
}
