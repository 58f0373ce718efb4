// The first page: what the change did overall, and the findings that match.

/** @type {Record<string, Partial<Filter>>} */
const COLUMN_FILTERS = {
  Errors: { severity: "error" },
  Warnings: { severity: "warning" },
  Worse: { direction: "regression" },
  Better: { direction: "improvement" },
  Neither: { direction: "change" },
};

/** @param {string[]} head @param {HTMLElement[][]} rows @returns {HTMLElement} */
function drawTable(head, rows) {
  return element("table", "", element("tr", "", ...head.map((text) => element("th", "", text))), ...rows.map((cells) => element("tr", "", ...cells)));
}

/** A count of a rule narrows the list to it. @param {string[][]} table @param {(filter: Filter) => void} narrow @returns {HTMLElement} */
function drawCounts([head, ...rows], narrow) {
  const drawFigure = (/** @type {string[]} */ row, /** @type {number} */ column) => {
    const text = row[column];
    const wanted = COLUMN_FILTERS[head[column]];
    const className = { error: "error", warning: "warning" }[wanted?.severity ?? ""] ?? "";
    if (!text || !wanted || !Object.hasOwn(report.rules, row[0])) return element("td", className, text);
    const count = button(text, "count", () => narrow({ search: "", inCode: false, severity: "", direction: "", rule: row[0], ...wanted }));
    // The keyboard has the controls above, and should reach the findings first.
    count.tabIndex = -1;
    return element("td", className, count);
  };
  return drawTable(head, rows.map((row) => row.map((_, column) => drawFigure(row, column))));
}

/** @param {string[][]} table @returns {HTMLElement} */
function drawMovers([head, ...rows]) {
  const drawName = (/** @type {string} */ listed) => {
    // A merge puts the leg after the name.
    const method = methods.find((each) => each.listed === listed || listed.startsWith(`${each.listed} (`));
    return method ? link(`#m/${method.id}`, "", method.name + listed.slice(method.listed.length)) : listed;
  };
  return drawTable(head, rows.map(([name, ...figures]) => [drawName(name), ...figures].map((content) => element("td", "", content))));
}

/** @param {boolean} isSearched @returns {HTMLElement[]} */
function drawCodeLimit(isSearched) {
  const listed = methods.filter((method) => method.status && method.status !== "skipped" && method.status !== "not judged");
  const withCode = listed.filter(hasCode).length;
  if (withCode === listed.length) return [];
  const share = `the code of only ${withCode} of the ${listed.length} methods that differ`;
  const how = "For that of others, run the same command with `--filter NAME` or `--rule NAME`; `-u` prints all of it.";
  return [element("div", "notice code-limit", ...prose(`${isSearched ? "The search saw" : "So that it opens quickly, this page has"} ${share}. ${how}`))];
}

/** @param {Method} method @returns {HTMLElement} */
function drawPlainMethod(method) {
  const remark = method.unjudged ?? (hasCode(method) ? "" : "code left out of this page");
  return link(`#m/${method.id}`, "brief", element("span", "quiet", method.status), element("span", "rule", method.scope),
    element("span", "", method.name, element("span", "quiet", remark && ` · ${remark}`)));
}

/** @param {string} heading @param {HTMLElement[]} content @returns {HTMLElement[]} */
function section(heading, content) {
  return content.length ? [element("h2", "", heading), ...content] : [];
}

/** @param {Matches} matches @param {() => void} showMore @returns {HTMLElement[]} */
function drawMatches(matches, showMore) {
  const { entries } = matches;
  const plain = isNarrowed() || entries.length === 0 ? matches.methods : [];
  const hidden = Math.max(0, entries.length - state.shown) + Math.max(0, plain.length - state.shown);
  const count = counted(entries.length, "finding");
  const none = isNarrowed() ? "No finding matches" : "No findings";
  const heading = isNarrowed() ? `${count} of ${allEntries.length}` : count;
  return [
    element("h2", "", entries.length ? heading : none),
    ...entries.slice(0, state.shown).flatMap(([first, ...others]) => [drawCard(first), ...drawGroup(first, others)]),
    ...section("Methods without a finding", plain.slice(0, state.shown).map(drawPlainMethod)),
    ...(hidden ? [button(`Show more (${hidden} left)`, "more", showMore)] : []),
  ];
}

/** @param {Matches} matches @param {(filter: Filter) => void} narrow */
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
    view.replaceChildren(title, ...(state.filter.inCode ? drawCodeLimit(true) : []), ...drawMatches(matches, showMore), clear);
    return;
  }
  const gains = report.tables.length ? report.best.map((at) => drawCard(findings[at])) : [];
  const skipped = methods.filter((method) => method.status === "skipped");
  view.replaceChildren(title,
    ...drawCodeLimit(false),
    ...drawMeasurement(),
    element("div", "tables", ...report.tables.map((table) => drawCounts(table, narrow))),
    ...report.notices.map((notice) => element("div", "notice", ...prose(notice))),
    ...drawSharesOfRun(),
    ...drawMatches(matches, showMore),
    ...section("Best improvements", gains),
    element("div", "tables movers", ...report.movers.map(drawMovers)),
    ...(skipped.length ? [disclosure("skipped", `Skipped: ${counted(skipped.length, "method")}`, () => skipped.map(drawPlainMethod))] : []));
}
