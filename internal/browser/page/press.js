// Whether a button gets pressed. Enter, Space and a form's implicit submission all arrive as a click on it.

/** @type {PromiseWithResolvers<boolean> | undefined} */
let press;

function watchPress() {
  const button = chosen, watch = press = Promise.withResolvers(), end = new AbortController();
  // The root sees what happens in a closed shadow tree, and the window hears first.
  for (const target of new Set([window, button?.getRootNode()])) {
    target?.addEventListener('click', (event) => {
      if (button && event.composedPath().includes(button)) watch.resolve(true);
    }, {capture: true, signal: end.signal});
  }
  watch.promise.then(() => end.abort());
}

function awaitPress() {
  return press?.promise ?? false;
}

function endPressWatch() {
  press?.resolve(false);
}
