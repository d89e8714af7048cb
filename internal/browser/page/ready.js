// Whether a control can really be used, and what input will use it.

/**
 * @typedef {object} Readiness
 * @property {string} [wait] why it cannot be used yet
 * @property {string} [refuse] why it never can be
 * @property {'pointer' | 'insert' | 'keys' | 'toggle' | 'menu' | 'files' | 'nothing'} [how]
 * @property {number} [x]
 * @property {number} [y]
 * @property {string[]} [keys]
 */

/**
 * @param {Element} element
 * @param {Element | null} hit
 */
const reaches = (element, hit) =>
  lineage(hit).some((e) => e === element || (e instanceof HTMLLabelElement && e.control === element)) ||
  // Slotted text is reported as its host.
  (hit !== null && !!element.querySelector('slot') && lineage(element).includes(hit) && !!shadowOf(hit));

/**
 * Placeholders and icons that a field's own wrapper draws over it do not stop typing.
 * @param {Element} field
 * @param {Element | null} hit
 */
const decorates = (field, hit) => hit !== null && lineage(field).slice(1, 4).some((wrapper) =>
  lineage(hit).includes(wrapper) && getComputedStyle(hit).position !== 'fixed' &&
  hit.getBoundingClientRect().height <= Math.max(60, 2 * field.getBoundingClientRect().height) && roleOf(hit) === '');

/** @param {Element} element */
function isMoving(element) {
  const moves = /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|width|height|maxHeight)/;
  return lineage(element).some((e) => e.getAnimations().some(({playState, effect}) =>
    playState === 'running' && effect instanceof KeyframeEffect && effect.getComputedTiming().endTime !== Infinity &&
    effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => moves.test(property)))));
}

/**
 * @param {Element} element
 * @returns {{x: number, y: number}[]} points of the element that lie in the viewport, the middle first
 */
function pointsOf(element) {
  const boxes = [...element.getClientRects(), textBox(element)];
  return boxes.slice(0, 4).flatMap((box) => {
    const left = Math.max(box.left, 0), top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left, height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) return [];
    return [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]].map(([x, y]) => ({x: left + width * x, y: top + height * y}));
  });
}

/** @returns {Element | undefined} a see-through sheet over the whole page that holds a question, and no dialog that says so */
function unmarkedDialog() {
  const sheet = lineage(elementAt(1, 1)).find((element) => {
    const style = getComputedStyle(element), box = element.getBoundingClientRect();
    const translucent = /(^rgba\(.*,|\/) 0\.\d+\)$/.test(style.backgroundColor);
    return style.position === 'fixed' && translucent && box.width >= 0.95 * innerWidth && box.height >= 0.95 * innerHeight;
  });
  const shown = [...sheet?.querySelectorAll('*') ?? []].filter((element) => isShown(element));
  const marked = [...lineage(sheet ?? null), ...shown].some((element) => hasRole(element, 'dialog'));
  return !marked && shown.some((element) => hasRole(element, 'button')) ? sheet : undefined;
}

/**
 * @param {Element | null} cover
 */
function coveredBy(cover) {
  if (!cover) return 'it is outside the viewport';
  return `covered by ${describe(lineage(cover).find((e) => hasRole(e, 'dialog')) ?? cover)}`;
}

/**
 * @param {Element} element
 * @param {(element: Element, hit: Element | null) => boolean} accepts
 * @returns {Readiness}
 */
function aim(element, accepts) {
  const surfaces = [element, ...labelsOf(element)].filter((e) => isShown(e));
  if (surfaces.some(isMoving)) return {wait: 'it is still moving'};
  /** @type {Element | null} */
  let cover = null;
  for (const block of /** @type {const} */ ([null, 'center', 'end', 'start'])) {
    for (const surface of surfaces) {
      if (block) surface.scrollIntoView({block, inline: 'center', behavior: 'instant'});
      for (const point of pointsOf(surface)) {
        const hit = elementAt(point.x, point.y);
        // A link inside a label or card would take the click for itself.
        const taken = lineage(hit).find((e) => e === element || e === surface || e.matches('a[href], button'));
        if (accepts(element, hit) && (surface === element || taken === surface)) return {how: 'pointer', ...point};
        cover ??= hit;
      }
    }
  }
  // Hit tests pass through what is inert, and find only what lies behind it.
  const behind = lineage(element).includes(/** @type {Element} */ (cover));
  return {wait: behind && lineage(element).some((e) => e.hasAttribute('inert')) ? 'it is inert' : coveredBy(cover)};
}

/**
 * @param {Element} element
 * @param {Purpose} purpose
 * @param {string} value
 * @returns {Readiness}
 */
function ready(element, purpose, value) {
  if (purpose !== 'hover' && isDisabled(element)) return {wait: 'it is disabled'};
  if (purpose === 'upload' && element.matches('input[type=file]')) return {how: 'files'};
  if (purpose === 'select' && isToggle(element)) return {refuse: 'it has no options; use I check'};
  const byKeyboard = purpose === 'fill' || (purpose === 'select' && element.matches('select, input'));
  const aimed = aim(element, byKeyboard ? (e, hit) => reaches(e, hit) || decorates(e, hit) : reaches);
  if (aimed.wait || purpose === 'hover') return aimed;
  if (purpose === 'fill') return readyToFill(element, value);
  if (purpose === 'select' && element instanceof HTMLSelectElement) return readyToSelect(element, value);
  guardPointer((hit) => reaches(element, hit) || (byKeyboard && decorates(element, hit)), element);
  return purpose === 'select' ? {...aimed, how: 'menu'} : aimed;
}

/**
 * @param {Element} field
 * @param {string} value
 * @returns {Readiness}
 */
function readyToFill(field, value) {
  const input = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field : null;
  const takesText = input ? !['button', 'checkbox', 'radio'].includes(roleOf(input)) : field instanceof HTMLElement && field.isContentEditable;
  if (!takesText || !(field instanceof HTMLElement)) return {refuse: 'it does not take text'};
  if (input?.type === 'color') return {refuse: 'a colour picker takes no keyboard input'};
  if (input?.type === 'number' && Number.isNaN(+value)) return {refuse: 'it takes only numbers'};
  field.focus(); // some fields are read-only until then, to keep autofill out
  if (input?.readOnly || field.ariaReadOnly === 'true') return {wait: 'it is read-only'};
  if (!hasFocus(field)) return {wait: 'it does not keep the focus'};
  noteValue(field);
  if (input instanceof HTMLInputElement && ['date', 'time', 'datetime-local', 'month', 'week', 'range'].includes(input.type)) {
    return readyToStep(input, value);
  }
  if (input) input.select();
  else getSelection()?.selectAllChildren(field);
  if (value === '' && valueOf(field) === '') return {how: 'nothing'};
  guardTyping(field);
  return value === '' ? {how: 'keys', keys: ['Delete']} : {how: 'insert'};
}

/**
 * What must be typed into a date or slider depends on the locale. So the value
 * is put in place unannounced, and real keys step off it and back: the page
 * hears one trusted change.
 * @param {HTMLInputElement} input
 * @param {string} value
 * @returns {Readiness}
 */
function readyToStep(input, value) {
  const old = input.value;
  if (old === value) return {how: 'nothing'};
  if (value === '') return {how: 'keys', keys: ['Delete']};
  input.value = value;
  if (input.value !== value && +input.value !== +value) {
    input.value = old;
    return {refuse: `a ${input.type} field does not take this value; write dates as 2027-01-31 and times as 14:30`};
  }
  muteFirstKey();
  const atLowEnd = input.type === 'range' && +value <= +input.min;
  return {how: 'keys', keys: atLowEnd ? ['ArrowUp', 'ArrowDown'] : ['ArrowDown', 'ArrowUp']};
}

/**
 * Arrow keys would announce every option on the way, and the pop-up list is the
 * system's own on some platforms. So the option above is selected unannounced,
 * and typing the first letter moves on to the right one, as a trusted change.
 * @param {HTMLSelectElement} select
 * @param {string} label
 * @returns {Readiness}
 */
function readyToSelect(select, label) {
  const rank = ranker(label), options = [...select.options];
  const rankOf = (/** @type {Element} */ e) => {
    const option = /** @type {HTMLOptionElement} */ (e), byLabel = rank(squeezed(option.label));
    return byLabel > SAME && option.value === label ? SAME : byLabel;
  };
  const found = /** @type {HTMLOptionElement[]} */ (bestOf(options, rankOf, (e) => !e.hasAttribute('hidden')).elements);
  const list = (/** @type {HTMLOptionElement[]} */ some) => some.slice(0, 10).map((o) => `"${clipped(o.label)}"`).join(', ');
  if (!found.length) return {wait: `it has no such option, only ${list(options)}`};
  if (found.some((option) => option.value !== found[0].value)) return {refuse: `several options match: ${list(found)}`};
  const [option] = found;
  if (option.matches(':disabled')) return {wait: 'the option is disabled'};
  if (option.selected) return {how: 'nothing'};
  if (select.multiple || select.size > 1) {
    const aimed = ready(option, 'click', '');
    return aimed.wait || !select.multiple ? aimed : {...aimed, how: 'toggle'};
  }
  if (hasFocus(select)) select.blur(); // forgets the letters typed so far
  select.focus();
  if (!hasFocus(select)) return {wait: 'it does not keep the focus'};
  noteValue(select);
  select.selectedIndex = option.index - 1;
  guardTyping(select);
  const letter = option.label.trim()[0] ?? '';
  return {how: 'keys', keys: [/^[^\p{Cs}\s]$/u.test(letter) ? letter : 'ArrowDown']};
}
