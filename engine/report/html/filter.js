// Narrowing by severity, rule, direction and text.

const SEVERITIES = ["error", "warning", "accepted", "unstable", "better", "note"];
/** @type {Record<string, string>} */
const DIRECTIONS = { regression: "worse", improvement: "better", change: "neither" };
/** @type {Map<Finding | Method | string, string>} */
const searchTexts = new Map();

/** @param {Finding | Method | string} key @param {() => string} make @returns {string} */
function searchText(key, make) {
  if (!searchTexts.has(key)) searchTexts.set(key, make().toLowerCase());
  return searchTexts.get(key) ?? "";
}

/** As C#, the listing and messages spell it. @param {Method} method @returns {string} */
function namesOf({ name, listed }) {
  const dotted = listed.split("(")[0].replace(/`\d+|\[.*?\]+(?=[:+]|$)/g, "").replace(/::?|\+/g, ".");
  return `${name} ${listed} ${dotted}`;
}

/** @param {Method} method @param {string} word @returns {boolean} */
function codeHas(method, word) {
  if (!state.filter.inCode || !hasCode(method)) return false;
  const lines = () => codeOf(method)?.rows.flatMap(([, , base, diff]) => [base, diff]) ?? [];
  return searchText(method.id, () => lines().map((line) => `${line?.[2].join("") ?? ""} ${line?.[7] ?? ""}`).join(" ")).includes(word);
}

/** The name of a severity or a rule, in lower case, means that and no other text. @param {string} word @returns {boolean} */
function isKeyword(word) {
  return !state.filter.inCode && (SEVERITIES.includes(word) || Object.hasOwn(report.rules, word));
}

/** @typedef {{entries: Finding[][], methods: Method[]}} Matches the findings that match, by cause, and the methods without one that do */

/** @returns {Matches} */
function findMatches() {
  const { search, severity, rule, direction } = state.filter;
  const words = search.split(/\s+/).filter(Boolean);
  const keywords = words.filter(isKeyword);
  const texts = words.filter((word) => !isKeyword(word)).map((word) => word.toLowerCase());
  const admits = (/** @type {Finding} */ finding) => {
    if (finding.repeat || (severity && finding.label !== severity) || (rule && finding.rule !== rule)) return false;
    if (direction && finding.direction !== direction) return false;
    if (!keywords.every((word) => word === finding.label || word === finding.rule)) return false;
    const method = methods[finding.method];
    const describe = () => [finding.label, finding.rule, namesOf(method), finding.benchmark, finding.message, finding.estimate,
      finding.doubts, finding.advice, finding.place, finding.statement].join(" ");
    return texts.every((word) => searchText(finding, describe).includes(word) || codeHas(method, word));
  };
  const wantsFinding = Boolean(severity || rule || direction || keywords.length);
  const isWanted = (/** @type {Method} */ method) =>
    method.findings.length === 0 && texts.every((word) => searchText(method, () => `${namesOf(method)} ${method.status}`).includes(word) || codeHas(method, word));
  return { entries: [...Map.groupBy(findings.filter(admits), leaderOf).values()], methods: wantsFinding ? [] : methods.filter(isWanted) };
}

/** @returns {boolean} */
function isNarrowed() {
  const { search, severity, rule, direction } = state.filter;
  return Boolean(search.trim() || severity || rule || direction);
}

/** @param {string} id @returns {HTMLInputElement} */
function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} id @param {string} any @param {string[]} values @param {(finding: Finding) => string} valueOf */
function fillChoices(id, any, values, valueOf) {
  /** @type {Map<string, number>} */
  const counts = new Map(values.map((value) => [value, 0]));
  for (const finding of allEntries) counts.set(valueOf(finding), (counts.get(valueOf(finding)) ?? 0) + 1);
  const offered = [...counts].filter(([value, count]) => count > 0 || value === report.rule || value === report.direction);
  byId(id).replaceChildren(new Option(any, ""), ...offered.map(([value, count]) => new Option(`${DIRECTIONS[value] ?? value} (${count})`, value)));
}

/** @param {(filter: Filter) => void} narrow */
function setUpFilters(narrow) {
  fillChoices("severity", "Any severity", SEVERITIES, (finding) => finding.label);
  fillChoices("rule", "Any rule", Object.keys(report.rules), (finding) => finding.rule);
  fillChoices("direction", "Any direction", Object.keys(DIRECTIONS), (finding) => finding.direction);
  const read = () => narrow({
    search: control("search").value,
    inCode: control("in-code").checked,
    severity: control("severity").value,
    rule: control("rule").value,
    direction: control("direction").value,
  });
  control("search").addEventListener("input", read);
  for (const id of ["in-code", "severity", "rule", "direction"]) control(id).addEventListener("change", read);
}

function showFilter() {
  const { inCode, ...values } = state.filter;
  control("in-code").checked = inCode;
  for (const [id, value] of Object.entries(values)) {
    if (control(id).value !== value) control(id).value = value;
  }
}
