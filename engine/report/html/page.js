
// The overview, the list of methods, search, links and keys.

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {{methods: Method[], failed: boolean, headline: string, coverage: string, base: string, diff: string, notices: string[], skipped: string[], entries: Finding[], findings: Finding[]}} */
const report = JSON.parse(byId("data").textContent ?? "");
const search = /** @type {HTMLInputElement} */ (byId("search"));
const view = byId("view");
/** @type {Map<Method, string>} */
const searchTexts = new Map();
let listed = report.methods;
/** @type {Method | undefined} */
let current;
let unfoldAll = () => {};

/** @param {Method} method @returns {Finding[]} */
function findingsOf(method) {
  return report.findings.filter((finding) => finding.method === method.id);
}

/** @param {Method} method @param {Finding} finding @returns {number[]} */
function rowsOf(method, finding) {
  return method.rows.flatMap(([, , base, diff], at) => ((base && finding.base.includes(base[0])) || (diff && finding.diff.includes(diff[0])) ? [at] : []));
}

/** @param {Finding} finding @param {boolean} withName @returns {HTMLElement} */
function drawFinding(finding, withName) {
  const hasCode = report.methods.some((method) => method.id === finding.method);
  const more = [finding.place, finding.others && `the same in ${finding.others} more`].filter(Boolean).join(" · ");
  const drawn = element(hasCode ? "a" : "div", "finding", element("strong", finding.label, finding.label), element("span", "", finding.rule),
    element("div", "", withName ? element("code", "", finding.name) : "", finding.message, element("div", "quiet", more)));
  if (hasCode) drawn.setAttribute("href", `#m${finding.method}/${finding.rule}`);
  return drawn;
}

/** @param {string} text @returns {boolean} */
function matches(text) {
  return search.value.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

function showOverview() {
  const entries = report.entries.filter((entry) => matches(`${entry.name} ${entry.rule} ${entry.message}`.toLowerCase()));
  const moves = report.methods.map(({ name, base, diff }) => ({ name, from: Math.max(0, base.share), to: Math.max(0, diff.share) }));
  view.replaceChildren(
    element("h1", "", `${report.base} → ${report.diff}`),
    ...report.notices.map((notice) => element("div", "notice", notice)),
    ...drawMoves("Where the run's samples moved", moves),
    element("h2", "", entries.length ? "Findings" : "No findings"),
    ...entries.map((entry) => drawFinding(entry, true)),
    ...(report.skipped.length ? [element("h2", "", "Skipped")] : []),
    ...report.skipped.map((line) => element("div", "notice", line)));
}

/** @param {Method} method @param {string | undefined} rule */
function showMethod(method, rule) {
  const findings = findingsOf(method);
  const visible = visibleRows(method, new Set(findings.flatMap((finding) => rowsOf(method, finding))));
  const holder = element("div", "");
  const redraw = () => holder.replaceChildren(drawCode(method, visible, redraw));
  unfoldAll = () => {
    visible.fill(true);
    redraw();
  };
  redraw();
  view.replaceChildren(
    element("h1", "", method.name),
    element("div", "quiet", [method.status, method.scope, method.coarse && "too long or too different for an exact alignment"].filter(Boolean).join(" · ")),
    ...findings.map((finding) => drawFinding(finding, false)),
    ...drawMoves("Where its samples moved", movesWithin(method)),
    holder);
  const wanted = findings.find((finding) => finding.rule === rule);
  point(wanted ? rowsOf(method, wanted).map((at) => byId(`row-${at}`)) : []);
}

/** @param {Element[]} rows */
function point(rows) {
  for (const row of view.querySelectorAll(".target")) row.classList.remove("target");
  for (const row of rows) row.classList.add("target");
  rows[0]?.scrollIntoView({ block: "center" });
}

/** @param {Method} method @returns {string} */
function searchText(method) {
  if (!searchTexts.has(method)) {
    const code = method.rows.map(([, , base, diff]) => `${base?.[2].join("") ?? ""} ${diff?.[2].join("") ?? ""}`);
    searchTexts.set(method, [method.name, ...findingsOf(method).map((finding) => `${finding.rule} ${finding.message}`), ...code].join(" ").toLowerCase());
  }
  return searchTexts.get(method) ?? "";
}

function drawList() {
  listed = search.value ? report.methods.filter((method) => matches(searchText(method))) : report.methods;
  const links = listed.map((method) => {
    const worst = findingsOf(method)[0];
    const short = method.name.replace(/^(?:\w+\.)+(?=[^.(:]+[:[`+])/, "");
    const link = element("a", method === current ? "current" : "", element("div", "", short),
      element("div", "quiet", worst ? element("span", worst.label, `${worst.label} ${worst.rule}`) : method.status));
    link.setAttribute("href", `#m${method.id}`);
    link.title = method.name;
    return link;
  });
  byId("methods").replaceChildren(...(links.length ? links : [element("p", "quiet", search.value ? "No method matches." : "No method changed.")]));
  document.querySelector("#methods .current")?.scrollIntoView({ block: "nearest" });
}

function route() {
  const [id, rule] = location.hash.slice(1).split("/");
  current = report.methods.find((method) => `m${method.id}` === id);
  view.scrollTop = 0;
  if (current) showMethod(current, rule);
  else showOverview();
  drawList();
}

/** @param {number} step */
function stepMethod(step) {
  const next = listed[(current ? listed.indexOf(current) : -1) + step];
  if (next) location.hash = `m${next.id}`;
}

/** @param {number} step */
function stepChange(step) {
  const starts = [...view.querySelectorAll(":not(.edit) + .edit")];
  const next = starts[starts.findIndex((row) => row.classList.contains("target")) + step];
  if (next) point([next]);
}

/** @type {Record<string, () => unknown>} */
const keys = {
  j: () => stepMethod(1),
  k: () => stepMethod(-1),
  n: () => stepChange(1),
  p: () => stepChange(-1),
  e: () => unfoldAll(),
  o: () => (location.hash = ""),
  t: () => document.documentElement.classList.toggle("dark"),
  "/": () => search.focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.target === search) {
    if (event.key === "Enter" && listed[0]) location.hash = `m${listed[0].id}`;
    if (event.key === "Enter" || event.key === "Escape") view.focus();
  } else if (Object.hasOwn(keys, event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    keys[event.key]();
  }
});
search.addEventListener("input", () => (current ? drawList() : route()));
window.addEventListener("hashchange", route);
byId("theme").onclick = keys.t;
document.documentElement.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
document.title = `jitgate: ${report.headline}`;
byId("verdict").textContent = report.failed ? "FAIL" : "PASS";
byId("verdict").className = report.failed ? "failed" : "";
byId("headline").textContent = report.headline;
byId("coverage").textContent = report.coverage;
route();
