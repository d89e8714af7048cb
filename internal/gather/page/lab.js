// Runs before the page's own scripts, and records what a cold load costs.
(() => {
  if (window !== top) return;
  const QUIET_MS = 1000;
  const LONG_TASK_MS = 50;

  /** @param {string} type */
  function observe(type) {
    /** @type {(PerformanceEntry & {value?: number})[]} */
    const entries = [];
    new PerformanceObserver((list) => entries.push(...list.getEntries())).observe({type, buffered: true});
    return entries;
  }
  const paints = observe('paint');
  const largest = observe('largest-contentful-paint');
  const shifts = observe('layout-shift');
  const tasks = observe('longtask');

  // Shifts less than 1 s apart form a window of at most 5 s, and the worst window counts.
  // There is no input here, though emulation makes early shifts look as if they followed some.
  function cumulativeShift() {
    let worst = 0, sum = 0, first = -Infinity, last = -Infinity;
    for (const {startTime, value = 0} of shifts) {
      if (startTime - last > 1000 || startTime - first > 5000) [sum, first] = [0, startTime];
      [sum, last] = [sum + value, startTime];
      worst = Math.max(worst, sum);
    }
    return worst;
  }

  async function report() {
    await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
    const fcp = paints.find((entry) => entry.name === 'first-contentful-paint')?.startTime;
    if (fcp === undefined) return {failure: 'the page painted nothing'};
    const blocking = tasks.map((task) => Math.max(0, task.startTime + task.duration - Math.max(task.startTime, fcp) - LONG_TASK_MS));
    return {
      fcp_ms: Math.round(fcp),
      lcp_ms: Math.round(largest.at(-1)?.startTime ?? fcp),
      tbt_ms: Math.round(blocking.reduce((sum, time) => sum + time, 0)),
      cls: Math.round(cumulativeShift() * 1000) / 1000,
      width: document.documentElement.scrollWidth,
    };
  }
  Object.defineProperty(globalThis, Symbol.for('journeyproof.lab'), {value: report});
})();
