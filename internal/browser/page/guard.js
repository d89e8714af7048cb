// The page can change between the check and the input. A guard swallows input
// that would land on the wrong element, which makes it safe to try again.

/** @type {{end: AbortController, landed: boolean | null, element: Element | null} | null} */
let guard = null;

/**
 * @param {string[]} types
 * @param {Element | null} element
 * @param {(event: Event) => boolean} isRight decides on the first event
 */
function startGuard(types, element, isRight) {
  endGuard();
  const own = guard = {end: new AbortController(), landed: /** @type {boolean | null} */ (null), element};
  for (const type of types) {
    addEventListener(type, (event) => {
      if (!event.isTrusted) return;
      own.landed ??= isRight(event);
      if (own.landed) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    }, {capture: true, signal: own.end.signal});
  }
}

/**
 * @param {(hit: Element | null) => boolean} accepts
 * @param {Element | null} element
 */
function guardPointer(accepts, element) {
  startGuard(['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick'], element,
    (event) => event instanceof MouseEvent && accepts(elementAt(event.clientX, event.clientY)));
}

/** @param {Element} field */
function guardTyping(field) {
  startGuard(['keydown', 'keypress', 'beforeinput'], field, () => hasFocus(field));
}

/** @type {{field: Element, value: string} | null} what a field held before its last input */
let edited = null;

/** @param {Element} field */
function noteValue(field) {
  edited = {field, value: valueOf(field)};
}

/**
 * A controlled field shows its old value again until the page has rendered the
 * new one, and input that comes sooner undoes the last. So if a field has not
 * changed, this waits for the work that the page has queued.
 */
async function caughtUp() {
  if (!edited) return;
  const {field, value} = edited;
  if (valueOf(field) === value) {
    await Promise.race([scheduler.postTask(() => {}, {priority: 'background'}), scheduler.postTask(() => {}, {delay: 1000})]);
  }
  noteValue(field);
}

/** @returns {Promise<boolean>} whether the input landed, once the page has taken it in */
async function endInput() {
  const landed = endGuard();
  await caughtUp();
  edited = null;
  return landed;
}

function muteFirstKey() {
  endGuard();
  const end = new AbortController();
  for (const type of ['keydown', 'input', 'change', 'keyup']) {
    addEventListener(type, (event) => {
      event.stopImmediatePropagation();
      if (type === 'keyup') end.abort();
    }, {capture: true, signal: end.signal});
  }
}

/** @returns {boolean} whether the input landed where it was meant to */
function endGuard() {
  if (!guard) return true;
  const {end, landed, element} = guard;
  guard = null;
  end.abort();
  // With no event seen, the page's own listeners may have stopped it first.
  return landed ?? (element !== null && (element.matches(':hover') || hasFocus(element)));
}
