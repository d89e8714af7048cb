// What the harness calls. These scripts run in a world of their own, which the
// page's scripts can neither see nor change.

/** @type {Element | undefined} the last single match */
let chosen;
/** @type {Element[]} */
let masks = [];
/** @type {Animation[]} */
let maskAnimations = [];

const SECRET_FIELDS = '[type=password], [autocomplete*=password], [autocomplete*=cc-], [autocomplete*=one-time-code]';

const api = {
  /** @param {{locator: Locator, purpose: Purpose, value: string, prepare: boolean}} search */
  find({locator, purpose, value, prepare}) {
    endGuard();
    const all = allElements();
    const unsearched = all.filter((e) => e.localName.includes('-') && !shadowOf(e) && !searchedHosts.has(e) && e.matches(':defined'));
    if (unsearched.length) {
      unsearched.forEach((host) => searchedHosts.add(host));
      return {mayHideRoots: true};
    }
    let matches;
    try {
      matches = locate(locator, purpose, all);
    } catch (error) {
      if (error instanceof DOMException && error.name === 'SyntaxError') return {refuse: 'the CSS selector is not valid'};
      throw error;
    }
    const {elements, rank} = matches;
    if (!elements.length) return {};
    [chosen] = elements;
    const found = {count: elements.length, rank, disabled: isDisabled(chosen), checked: isChecked(chosen)};
    const listed = elements.length > 1 || !prepare ? elements.slice(0, 8).map(describeInPlace) : [];
    if (purpose === 'see') return {...found, listed, value: valueOf(chosen), secret: chosen.matches(SECRET_FIELDS)};
    return {...found, listed, ...(prepare && elements.length === 1 ? api.prepare({purpose, value}) : {})};
  },

  /** @param {{purpose: Purpose, value: string}} use */
  prepare({purpose, value}) {
    if (!chosen?.isConnected) return {wait: 'it was replaced'};
    if (purpose === 'click' && value !== '') {
      if (isChecked(chosen) === null) return {refuse: 'it cannot be checked'};
      if (String(isChecked(chosen)) === value) return {how: 'nothing'};
    }
    edited = null;
    return ready(chosen, purpose, value);
  },

  chosen: () => chosen,
  document: () => document,
  nearMisses,
  outline, outlineFrame,
  watchPress, awaitPress, endPressWatch,
  caughtUp, endInput,

  /**
   * @param {Selector[] | null} scopes
   * @param {Element} owner the element that holds a frame
   * @returns {number} how many scopes the frame's content must meet itself, or -1 if it is hidden
   */
  scopesLeft(scopes, owner) {
    if (!isShown(owner)) return -1;
    const all = scopes?.length ? allElements() : [];
    return [...scopes ?? [], null].findIndex((_, i) => insideOf(scopes?.slice(i) ?? [], all)(owner));
  },

  /**
   * Turns a point of a frame into a point of this document.
   * @param {{x: number, y: number, guard: boolean}} inner
   * @param {HTMLElement} owner
   * @returns {Promise<Readiness>}
   */
  async throughFrame(inner, owner) {
    const place = () => {
      const box = owner.getBoundingClientRect(), style = getComputedStyle(owner), scale = box.width / owner.offsetWidth;
      return {
        x: box.left + (owner.clientLeft + parseFloat(style.paddingLeft) + inner.x) * scale,
        y: box.top + (owner.clientTop + parseFloat(style.paddingTop) + inner.y) * scale,
      };
    };
    if (elementAt(place().x, place().y) !== owner) {
      owner.scrollIntoView({block: 'center', inline: 'center', behavior: 'instant'});
      if (!elementAt(place().x, place().y)) scrollBy({left: place().x - innerWidth / 2, top: place().y - innerHeight / 2, behavior: 'instant'});
    }
    // The browser routes input between processes by what was last drawn.
    for (let i = 0; i < 2; i++) await new Promise(requestAnimationFrame);
    const point = place(), hit = elementAt(point.x, point.y);
    if (isMoving(owner)) return {wait: 'its frame is still moving'};
    if (hit !== owner) return {wait: `its frame is ${coveredBy(hit).replace('it is ', '')}`};
    if (inner.guard) guardPointer(() => false, null);
    return point;
  },

  /**
   * @param {null} _
   * @param {ShadowRoot[]} roots
   */
  adopt(_, ...roots) {
    for (const root of roots) closedRoots.set(root.host, root);
  },

  /**
   * Resolves when the document changes. Styles and shadow trees change
   * unannounced, so it also resolves after a while.
   * @param {number} milliseconds
   */
  changed: (milliseconds) => new Promise((resolve) => {
    const done = () => {
      observer.disconnect();
      clearTimeout(timer);
      resolve(null);
    };
    const observer = new MutationObserver(done), timer = setTimeout(done, milliseconds);
    observer.observe(document, {subtree: true, childList: true, attributes: true, characterData: true});
  }),

  text() {
    const values = allElements().filter((e) => e.matches('input, textarea')).map(valueOf);
    return [document.title, squeezed(shownText(document.documentElement)), ...values].join('\n');
  },

  title: () => document.title,

  /** Lists the dialogs that are open and the forms that a tool has filled in. One that submits itself asks nobody. */
  prompts() {
    pinned = [];
    const all = allElements(), filled = ':is(:tool-form-active, form[data-journeyproof-filled]):not([toolautosubmit])';
    const unmarked = unmarkedDialog();
    return all.filter((e) => (hasRole(e, 'dialog') || e === unmarked || e.matches(filled)) && isShown(e)).map((holder) => {
      const form = holder.matches(filled);
      const inside = all.filter((e) => (lineage(e).includes(holder) || ('form' in e && e.form === holder)) && isShown(e));
      const fields = inside.filter((e) => e.matches('input, select, textarea') && !e.matches(SECRET_FIELDS) && hasRole(e, 'field') && isChecked(e) !== false);
      return {
        form,
        urgent: form || holder.matches(':modal, [aria-modal=true], [role=alertdialog]'),
        focused: holder.matches(':focus-within'),
        text: squeezed([holder.ariaLabel ?? '', shownText(holder), ...fields.map(valueOf)].join(' ')),
        buttons: inside.filter((e) => hasRole(e, 'button') || hasRole(e, 'link')).map((button) => ({
          name: nameOf(button),
          type: 'type' in button ? String(button.type) : '',
          pin: pinned.push(button) - 1,
        })),
      };
    });
  },

  /** @returns {(string | null)[]} each text that a screenshot would show; null for a field that is always secret */
  maskable() {
    masks = allElements().filter((e) => !e.matches('script, style'));
    return masks.map((e) => e.matches(SECRET_FIELDS) ? null : paintedText(e) || piecedText(e));
  },

  /**
   * Blacks elements out with animations, which leave the document as it is.
   * @param {number[] | null} indexes into the last list from maskable; none removes the masks
   */
  mask(indexes) {
    maskAnimations.forEach((animation) => animation.cancel());
    const secret = (indexes ?? []).map((i) => masks[i]);
    // What only holds a masked element need not be masked with it.
    const holders = new Set(secret.flatMap((e) => lineage(e).slice(1)));
    // A filter needs a box to act on. A drawing's text has one only as wide as its ink.
    const boxes = secret.filter((e) => !holders.has(e) || paintedText(e)).map((e) =>
      e.closest('svg, select') ?? lineage(e).find((around) => getComputedStyle(around).display !== 'contents') ?? e);
    const black = {filter: 'brightness(0)', backgroundColor: 'black', color: 'black'};
    maskAnimations = boxes.map((e) => e.animate([black, black], {duration: 1, fill: 'both'}));
  },
};

/**
 * @param {Element} element
 * @returns {string} the text that it paints itself, with its children's if that runs through them
 */
function paintedText(element) {
  const children = [...shownChildren(element)].filter((child) => !['SCRIPT', 'STYLE'].includes(child.nodeName));
  const texts = [element.getAttribute('placeholder'), element.getAttribute('alt')];
  if (element.matches('input, textarea, select')) texts.push(valueOf(element));
  else if (children.some((child) => child instanceof Text && child.data.trim())) texts.push(children.map((child) => child.textContent).join(''));
  for (const pseudo of ['::before', '::after']) {
    const {content} = getComputedStyle(element, pseudo);
    if (content.includes('"')) texts.push(content);
  }
  return texts.filter(Boolean).join('\n');
}

/**
 * @param {Element} element
 * @returns {string} a short text that its children show in pieces, as a key in groups or a code in boxes
 */
function piecedText(element) {
  const pieced = element instanceof HTMLElement && element.childElementCount > 1 && element.textContent.length < 2000;
  return pieced ? element.innerText.replace(/[\n\t]/g, '') : '';
}
