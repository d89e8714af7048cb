// The page as people see it: one tree through shadow roots and slots.

/** @type {WeakMap<Element, ShadowRoot>} closed roots, handed over by the harness */
const closedRoots = new WeakMap();
/** @type {WeakSet<Element>} custom elements already searched for a closed root */
const searchedHosts = new WeakSet();

/** @param {Element} element */
const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element);

/**
 * @param {Document | ShadowRoot} [root]
 * @param {Element[]} [found]
 * @returns {Element[]}
 */
function allElements(root = document, found = []) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const element = /** @type {Element} */ (walker.currentNode);
    found.push(element);
    const shadow = shadowOf(element);
    if (shadow) allElements(shadow, found);
  }
  return found;
}

/**
 * @param {Node} node
 * @returns {Element | null}
 */
function shownParent(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // assignedSlot is null where the root is closed.
  const slots = shadowOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * @param {Element} element
 * @returns {Iterable<Node>}
 */
function shownChildren(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : (shadowOf(element) ?? element).childNodes;
}

/**
 * @param {Element | null} element
 * @returns {Element[]} the element, then each element around it
 */
function lineage(element) {
  const chain = [];
  for (; element; element = shownParent(element)) chain.push(element);
  return chain;
}

/**
 * @param {Element} element
 * @param {boolean} [opaque] whether a fully transparent element counts as hidden
 * @returns {boolean}
 */
function isShown(element, opaque = false) {
  const rendered = element.checkVisibility({visibilityProperty: true, opacityProperty: opaque});
  if (!rendered && getComputedStyle(element).display !== 'contents') return false;
  const box = element.getBoundingClientRect();
  if (rendered && box.width > 0 && box.height > 0) return true;
  if (rendered && getComputedStyle(element).overflow !== 'visible') return false;
  return [...shownChildren(element)].some((child) =>
    child instanceof Element ? isShown(child, opaque) : child instanceof Text && textBox(child).width > 0);
}

/**
 * A closed drawer or a spent toast is often only moved off the screen, where no scrolling reaches it.
 * @param {Element} element
 */
function isParked(element) {
  const holder = lineage(element).find((e) => getComputedStyle(e).position === 'fixed');
  // Sites fix the body to lock scrolling. An offset parent means that a transform has tied the holder to the page.
  if (!(holder instanceof HTMLElement) || holder.offsetParent || holder.contains(document.body)) return false;
  return [holder, element].map((e) => e.getBoundingClientRect()).every((box) =>
    box.width > 0 && box.height > 0 && (box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight));
}

/** @param {Node} node */
function textBox(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

/**
 * @param {number} x
 * @param {number} y
 */
function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const inner = element && shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || inner.getRootNode() !== shadowOf(/** @type {Element} */ (element))) return element;
    element = inner;
  }
}

/** @param {Element} element */
const hasFocus = (element) =>
  lineage(element).some((e) => e.matches(':focus') && (e === element || (e instanceof HTMLElement && e.isContentEditable)));
