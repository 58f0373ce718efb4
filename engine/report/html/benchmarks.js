// The times: a row for each benchmark, with its interval and its launches plotted against its threshold.

/** @typedef {[name: string, anchor: string]} MethodLink */
/**
 * @typedef {{name: string, result: string, threshold: number, interval: number[], launches: number[], reached: number,
 *   reaches: MethodLink[]}} Timed
 */
/** @typedef {{table: string[][], timed: Timed[], notMeasured: string[], untimedHeading: string, untimed: MethodLink[]}} Measured */

/** @param {MethodLink} method @returns {HTMLElement} */
function drawMethodLink([name, anchor]) {
  return anchor ? link(`#m/${anchor}`, "reached", name) : element("div", "reached", name);
}

/**
 * On a log scale with no change in the middle. Each row has its own, so that one large ratio does not squeeze the rest.
 * @param {Timed} benchmark @returns {HTMLElement}
 */
function drawInterval({ threshold, interval: [low, ratio, high], launches }) {
  const reach = 1.1 * Math.max(...[threshold ** 2, low, high, ...launches].map((each) => Math.abs(Math.log(each))));
  const percent = (/** @type {number} */ each) => 50 + (50 * Math.log(each)) / reach;
  const mark = (/** @type {string} */ className, /** @type {string} */ title, /** @type {number} */ from, to = from) => {
    const made = element("span", className);
    made.title = title;
    made.style.left = `${percent(from)}%`;
    if (to > from) made.style.width = `${percent(to) - percent(from)}%`;
    return made;
  };
  return element("div", "plot", mark("tolerance", `Within the threshold of ${threshold}x`, 1 / threshold, threshold), mark("unchanged", "No change", 1),
    mark("interval", "The interval", low, high), mark("mean", `${ratio.toPrecision(3)}x`, ratio),
    ...launches.map((launch, at) => mark("launch", `Launch ${at + 1}: ${launch.toPrecision(3)}x`, launch)));
}

/** @param {Timed} benchmark @param {string[]} cells @param {number} at @returns {HTMLElement} */
function drawBenchmark(benchmark, [, base, diff, ratio, baseBytes, diffBytes], at) {
  const hidden = benchmark.reached - benchmark.reaches.length;
  const reached = () => [...benchmark.reaches.map(drawMethodLink), ...(hidden ? [element("div", "quiet", `and ${hidden} more`)] : [])];
  return element("div", `benchmark ${benchmark.result}`,
    element("div", "", element("code", "", benchmark.name),
      ...(benchmark.reached ? [disclosure(`benchmark-${at}`, `Runs ${counted(benchmark.reached, "changed method")}`, reached)] : [])),
    drawInterval(benchmark),
    element("div", "", element("strong", "", benchmark.result), ` ${ratio}`, element("div", "quiet", `${base} → ${diff} · ${baseBytes} → ${diffBytes}`)));
}

/** @returns {HTMLElement[]} */
function drawMeasurement() {
  if (!report.measured) return [];
  const { table, timed, notMeasured, untimedHeading, untimed } = report.measured;
  const [mostInView, firstRow] = [12, 1];
  const rows = (/** @type {number} */ from, /** @type {number} */ to) =>
    timed.slice(from, to).map((benchmark, at) => drawBenchmark(benchmark, table[firstRow + from + at], from + at));
  const more = timed.length - mostInView;
  const legend = element("div", "quiet", "The band is the threshold around no change, the bar is the ratio's interval, and each dot is a launch. Right is slower.");
  return [
    ...section("Benchmarks", timed.length ? [legend, ...rows(0, mostInView)] : []),
    ...(more > 0 ? [disclosure("benchmarks", counted(more, "more benchmark"), () => rows(mostInView, timed.length))] : []),
    ...section("Not measured", notMeasured.map((line) => element("div", "notice", line))),
    ...(untimed.length ? [disclosure("untimed", `${untimedHeading}: ${counted(untimed.length, "method")}`, () => untimed.map(drawMethodLink))] : []),
  ];
}
