// Runs before the page's own scripts. Chromium does not wait for a cookie to be
// stored, so on a busy machine a navigation overtakes the one that a script has
// just set. Reading it back does wait.
{
  const {get, set} = /** @type {{get(): string, set(value: string): void}} */ (Object.getOwnPropertyDescriptor(Document.prototype, 'cookie'));
  const {apply} = Reflect;
  Object.defineProperty(Document.prototype, 'cookie', {
    set: new Proxy(set, {apply(native, owner, values) {
      apply(native, owner, values);
      apply(get, owner, []);
    }}),
  });
}
