// A finding as a card in a list, and in full beside its lines.

/** @param {string | undefined} text @param {string} className @returns {HTMLElement[]} */
function drawSentence(text, className) {
  return text ? [element("div", className, ...prose(text))] : [];
}

/** The ratio is what a reader looks for. @param {string} text @returns {HTMLElement} */
function drawEstimate(text) {
  const [, ratio, figures] = text.match(/^(Estimate: [^:]*)?(.*)$/) ?? [];
  return element("div", "estimate", element("b", "", ratio ?? ""), ...prose(figures));
}

/** @param {Finding} finding @param {boolean} standsAlone @returns {HTMLElement[]} */
function drawAccount(finding, standsAlone) {
  const unstable = finding.label === "unstable" ? "This does not hold in every run, so it does not fail the gate." : "";
  return [
    ...drawSentence(finding.message, "message"),
    ...(finding.estimate && (standsAlone || !finding.repeatsEstimate) ? [drawEstimate(finding.estimate)] : []),
    ...[finding.doubts, finding.advice, finding.accepted && `Accepted: ${finding.accepted}`, unstable].flatMap((text) => drawSentence(text, "reasoning")),
    ...(finding.statement ? [element("div", "statement", finding.statement)] : []),
  ];
}

/** @param {Finding} finding @param {string} [more] @returns {HTMLElement} */
function drawTitle(finding, more) {
  return element("div", "title", element("strong", finding.label, finding.label), element("span", "rule", finding.rule),
    element("span", "quiet", [finding.place, more].filter(Boolean).join(" · ")));
}

/** @param {Finding} finding @returns {HTMLElement} */
function drawCard(finding) {
  const method = methods[finding.method];
  const title = drawTitle(finding, hasCode(method) || report.merged || !method.status ? "" : "code left out of this page");
  return link(`#f/${finding.id}`, "finding", title, element("code", "subject", finding.benchmark ?? method.name), ...drawAccount(finding, isNarrowed()));
}

/** @param {Finding} finding @param {(Node | string)[]} text @returns {HTMLElement} */
function drawBriefly(finding, ...text) {
  return link(`#f/${finding.id}`, "brief", element("strong", finding.label, finding.label), element("span", "rule", finding.rule), element("span", "", ...text));
}

/** @param {Finding} first @param {Finding[]} others @returns {HTMLElement[]} */
function drawGroup(first, others) {
  const members = () => others.map((other) => drawBriefly(other, other.benchmark ?? methods[other.method].name));
  return others.length ? [disclosure(`group-${first.id}`, `The same in ${counted(others.length, first.benchmark ? "more benchmark" : "more method")}`, members)] : [];
}

/** @param {string[]} lines @returns {HTMLElement} */
function drawExcerpt(lines) {
  /** @type {Record<string, string>} */
  const classes = { "-": "old", "+": "new" };
  return element("pre", "excerpt", ...lines.map((line) => element("div", classes[line[0]] ?? "", line)));
}

/** The same finding at the other levels or legs. @param {Finding} finding @returns {HTMLElement[]} */
function drawOtherScopes(finding) {
  const own = methods[finding.method];
  const others = findings.filter((other) => other.rule === finding.rule && other.direction === finding.direction &&
    other.benchmark === finding.benchmark && methods[other.method].listed === own.listed && methods[other.method].scope !== own.scope);
  const links = others.map((other) => link(`#f/${other.id}`, "scope", methods[other.method].scope || "native"));
  return links.length ? [element("div", "quiet", "See it at: ", ...links)] : [];
}

/** @param {Finding} finding @returns {HTMLElement} */
function drawInFull(finding) {
  const lines = finding.accept;
  const place = findings.indexOf(finding);
  const card = element("section", "card", drawTitle(finding, finding.benchmark), element("code", "subject", methods[finding.method].name),
    ...drawAccount(finding, true),
    ...(finding.excerpt ? [drawExcerpt(finding.excerpt)] : []),
    disclosure("rule", `What to try, and what ${finding.rule} means`, () => [element("pre", "explanation", ...prose(report.rules[finding.rule]))]),
    ...drawOtherScopes(finding),
    ...drawGroup(finding, findings.filter((other) => other.leader === place)),
    ...(lines ? [disclosure("accept", "To accept it, add this to jitgate.toml", () => [element("pre", "accept", lines), copyButton("Copy", () => lines)])] : []));
  // It gets the focus, so that Tab goes on from here.
  card.tabIndex = -1;
  return card;
}
