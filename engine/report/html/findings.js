// A finding as a card in a list, and in full beside its lines.

/** @param {string | undefined} text @param {string} className @param {string} [tag] @returns {HTMLElement[]} */
function unlessEmpty(text, className, tag = "div") {
  return text ? [element(tag, className, text)] : [];
}

/** @param {Finding} finding @returns {HTMLElement[]} */
function drawAccount(finding) {
  return [
    element("div", "message", finding.message),
    ...unlessEmpty(finding.reasoning, "reasoning"),
    ...unlessEmpty(finding.accepted && `Accepted: ${finding.accepted}`, "reasoning"),
    ...(finding.label === "unstable" ? [element("div", "reasoning", "This does not hold in every run, so it does not fail the gate.")] : []),
    ...unlessEmpty(finding.statement, "statement"),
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
  return link(`#f/${finding.id}`, "finding", title, element("code", "", finding.benchmark ?? method.name), ...drawAccount(finding));
}

/** @param {Finding} finding @param {string} text @returns {HTMLElement} */
function drawBriefly(finding, text) {
  return link(`#f/${finding.id}`, "brief", element("strong", finding.label, finding.label), element("span", "rule", finding.rule), element("span", "", text));
}

/** @param {Finding} first @param {Finding[]} others @returns {HTMLElement[]} */
function drawGroup(first, others) {
  const members = () => others.map((other) => drawBriefly(other, other.benchmark ?? methods[other.method].name));
  return others.length ? [disclosure(`group-${first.id}`, `The same in ${others.length} more`, members)] : [];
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
    other.benchmark === finding.benchmark && methods[other.method].name === own.name && methods[other.method].scope !== own.scope);
  const links = others.map((other) => link(`#f/${other.id}`, "scope", methods[other.method].scope || "native"));
  return links.length ? [element("div", "quiet", "See it at: ", ...links)] : [];
}

/** @param {Finding} finding @returns {HTMLElement} */
function drawInFull(finding) {
  const lines = finding.accept;
  const place = findings.indexOf(finding);
  return element("section", "card", drawTitle(finding, finding.benchmark), ...drawAccount(finding), ...drawOtherScopes(finding),
    ...(finding.excerpt ? [drawExcerpt(finding.excerpt)] : []),
    ...drawGroup(finding, findings.filter((other) => other.leader === place)),
    disclosure("rule", `What ${finding.rule} means, and what to try`, () => [element("pre", "explanation", report.rules[finding.rule])]),
    ...(lines ? [disclosure("accept", "To accept it, add this to jitgate.toml", () => [element("pre", "accept", lines), copyButton("Copy", () => lines)])] : []));
}
