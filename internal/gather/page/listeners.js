// Runs before the page's own scripts. The DOM has no way to ask which elements listen for clicks.
(() => {
  const listening = new WeakSet();
  Object.defineProperty(globalThis, Symbol.for('journeyproof.listening'), {value: listening});
  EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
    apply(add, target, args) {
      if (args[0] === 'click' && target instanceof Element) listening.add(target);
      return Reflect.apply(add, target, args);
    },
  });
})();
