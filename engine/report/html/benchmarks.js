// The times: a row for each benchmark, with its interval and its launches plotted against its threshold, and
// under it where its time went.

/** @typedef {[name: string, anchor: string]} MethodLink */
/** @typedef {{name: string, anchor: string, times: (number | null)[], figures: string}} TimePart */
/**
 * @typedef {{name: string, result: string, threshold: number, interval: number[], launches: number[], reached: number,
 *   reaches: MethodLink[], parts: TimePart[]}} Timed
 */
/**
 * @typedef {{table: string[][], hasBase: boolean, timed: Timed[], notMeasured: string[], untimedHeading: string,
 *   untimed: MethodLink[]}} Measured
 */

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

/** Each part's bars are to one scale, and its name leads to its instructions. @param {TimePart[]} parts @returns {HTMLElement} */
function drawTimeParts(parts) {
  const longest = Math.max(...parts.flatMap((part) => part.times.map((time) => time ?? 0)));
  const bars = (/** @type {TimePart} */ part) => part.times.flatMap((time, side) => (time === null ? [] : [drawBar((100 * time) / longest, side)]));
  return element("div", "moves parts", ...parts.flatMap((part) => [
    part.anchor ? link(`#m/${part.anchor}`, "name", part.name) : element("div", "name", part.name),
    element("div", "", ...bars(part)),
    element("div", "figures", part.figures),
  ]));
}

/** @param {Timed} benchmark @param {string[]} cells @param {number} at @param {boolean} hasBase @returns {HTMLElement} */
function drawBenchmark(benchmark, cells, at, hasBase) {
  const [, base, diff, ratio, baseBytes, diffBytes] = cells;
  const hidden = benchmark.reached - benchmark.reaches.length;
  const reached = () => [...benchmark.reaches.map(drawMethodLink), ...(hidden ? [element("div", "quiet", `and ${hidden} more`)] : [])];
  const picture = () => [drawTimeParts(benchmark.parts)];
  // The first few that changed are what the reader came for.
  const mostOpen = 3;
  const isOpen = at < mostOpen && (!hasBase || benchmark.result !== "same");
  const figures = hasBase
    ? [drawInterval(benchmark), element("div", "", element("strong", "", benchmark.result), ` ${ratio}`, element("div", "quiet", `${base} → ${diff} · ${baseBytes} → ${diffBytes}`))]
    : [element("div", ""), element("div", "", cells.slice(1).join(" · "))];
  return element("div", `benchmark ${benchmark.result}`,
    element("div", "", element("code", "", benchmark.name),
      ...(benchmark.reached ? [disclosure(`benchmark-${at}`, `Runs ${counted(benchmark.reached, "changed method")}`, reached)] : [])),
    ...figures,
    ...(benchmark.parts.length ? [element("div", "spent", ...(isOpen ? picture() : [disclosure(`spent-${at}`, "Where its time went", picture)]))] : []));
}

/** @returns {HTMLElement[]} */
function drawMeasurement() {
  if (!report.measured) return [];
  const { table, hasBase, timed, notMeasured, untimedHeading, untimed } = report.measured;
  const [mostInView, firstRow] = [12, 1];
  const rows = (/** @type {number} */ from, /** @type {number} */ to) =>
    timed.slice(from, to).map((benchmark, at) => drawBenchmark(benchmark, table[firstRow + from + at], from + at, hasBase));
  const more = timed.length - mostInView;
  const legend = element("div", "quiet", "The band is the threshold around no change, the bar is the ratio's interval, and each dot is a launch. Right is slower. "
    + "Below it, the time of an operation is divided up: the base in grey, the diff in orange.");
  return [
    ...section("Benchmarks", timed.length ? [...(hasBase ? [legend] : []), ...rows(0, mostInView)] : []),
    ...(more > 0 ? [disclosure("benchmarks", counted(more, "more benchmark"), () => rows(mostInView, timed.length))] : []),
    ...section("Not measured", notMeasured.map((line) => element("div", "notice", ...prose(line)))),
    ...(untimed.length ? [disclosure("untimed", `${untimedHeading}: ${counted(untimed.length, "method")}`, () => untimed.map(drawMethodLink))] : []),
  ];
}
