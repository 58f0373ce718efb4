// The first page: what the change did overall, and the findings that match.

/** @type {Record<string, Partial<Filter>>} */
const COLUMN_FILTERS = {
  Errors: { severity: "error" },
  Warnings: { severity: "warning" },
  Worse: { direction: "regression" },
  Better: { direction: "improvement" },
  Neither: { direction: "change" },
};

/** A count of a rule narrows the list to it. @param {string[][]} table @param {(filter: Filter) => void} [narrow] @returns {HTMLElement} */
function drawTable([head, ...rows], narrow) {
  const drawFigure = (/** @type {string[]} */ row, /** @type {number} */ column) => {
    const text = row[column];
    const wanted = COLUMN_FILTERS[head[column]];
    const className = { error: "error", warning: "warning" }[wanted?.severity ?? ""] ?? "";
    if (!narrow || !text || !wanted || !Object.hasOwn(report.rules, row[0])) return element("td", className, text);
    const count = button(text, "count", () => narrow({ search: "", inCode: false, severity: "", direction: "", rule: row[0], ...wanted }));
    // The keyboard has the controls above, and should reach the findings first.
    count.tabIndex = -1;
    return element("td", className, count);
  };
  return element("table", "", element("tr", "", ...head.map((text) => element("th", "", text))),
    ...rows.map((row) => element("tr", "", ...row.map((_, column) => drawFigure(row, column)))));
}

/** @param {Finding[]} matches @returns {Map<Finding, Finding[]>} each entry's first finding, and its others */
function groupMatches(matches) {
  /** @type {Map<Finding, Finding[]>} */
  const entries = new Map();
  for (const finding of matches) {
    const others = finding.leader === undefined ? undefined : entries.get(findings[finding.leader]);
    if (others) others.push(finding);
    else entries.set(finding, []);
  }
  return entries;
}

/** @param {Method} method @returns {HTMLElement} */
function drawPlainMethod(method) {
  return link(`#m/${method.id}`, "brief", element("span", "quiet", method.status), element("span", "rule", method.scope),
    element("span", "", method.name, element("span", "quiet", hasCode(method) ? "" : " · code left out of this page")));
}

/** @param {string} heading @param {HTMLElement[]} content @returns {HTMLElement[]} */
function section(heading, content) {
  return content.length ? [element("h2", "", heading), ...content] : [];
}

/** @param {{findings: Finding[], methods: Method[]}} matches @param {() => void} showMore @returns {HTMLElement[]} */
function drawMatches(matches, showMore) {
  const entries = [...groupMatches(matches.findings)];
  const plain = isNarrowed() || entries.length === 0 ? matches.methods : [];
  const hidden = Math.max(0, entries.length - state.shown) + Math.max(0, plain.length - state.shown);
  const count = counted(matches.findings.length, "finding");
  const none = isNarrowed() ? "No finding matches" : "No findings";
  const heading = isNarrowed() ? `${count} of ${findings.filter((finding) => !finding.repeat).length}` : count;
  return [
    element("h2", "", entries.length ? heading : none),
    ...entries.slice(0, state.shown).flatMap(([first, others]) => [drawCard(first), ...drawGroup(first, others)]),
    ...section("Methods without a finding", plain.slice(0, state.shown).map(drawPlainMethod)),
    ...(hidden ? [button(`Show more (${hidden} left)`, "more", showMore)] : []),
  ];
}

/** @param {{findings: Finding[], methods: Method[]}} matches @param {(filter: Filter) => void} narrow */
function showOverview(matches, narrow) {
  const view = byId("view");
  const showMore = () => {
    const scroll = view.scrollTop;
    state.shown += 5 * FIRST_CARDS;
    showOverview(matches, narrow);
    view.scrollTop = scroll;
    view.focus();
    saveStateSoon();
  };
  const title = element("h1", "", `${report.base} → ${report.diff}`);
  if (isNarrowed()) {
    const everything = { search: "", inCode: false, severity: "", rule: "", direction: "" };
    const clear = button("Show everything", "more", () => narrow(everything));
    view.replaceChildren(title, ...drawMatches(matches, showMore), clear);
    return;
  }
  const gains = report.tables.length ? report.best.map((at) => drawCard(findings[at])) : [];
  const skipped = () => report.skipped.map((line) => element("div", "notice", line));
  view.replaceChildren(title,
    ...drawMeasurement(),
    element("div", "tables", ...report.tables.map((table) => drawTable(table, narrow))),
    ...report.notices.map((notice) => element("div", "notice", notice)),
    ...drawSharesOfRun(),
    ...drawMatches(matches, showMore),
    ...section("Best improvements", gains),
    element("div", "tables movers", ...report.movers.map((table) => drawTable(table))),
    ...(report.skipped.length ? [disclosure("skipped", `Skipped: ${counted(report.skipped.length, "method")}`, skipped)] : []));
}
