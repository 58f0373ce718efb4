// Addresses and keys. `#f/ID` is a finding, `#m/ID` a method, and `#m/ID/SIDE/INDEX` one of its instructions.

let matches = findMatches();
/** @type {Place | undefined} */
let place;
/** @type {{code: Code | null, unfoldAll?: () => void} | undefined} */
let shownMethod;

/** @returns {Place | undefined} */
function placeOfAddress() {
  const [kind, id, side, index] = location.hash.slice(1).split("/");
  const finding = kind === "f" ? findings.find((each) => each.id === id) : undefined;
  if (finding) return { method: methods[finding.method], finding };
  const method = kind === "m" ? methods.find((each) => each.id === id) : undefined;
  return method && { method, jump: SIDE_NAMES.includes(side) ? { side: SIDE_NAMES.indexOf(side), index: Number(index) } : undefined };
}

/** @returns {(Finding | Method)[]} */
function listedItems() {
  return [...matches.entries.map(([first]) => first), ...matches.methods];
}

/** @param {(Finding | Method)[]} items @returns {number} -1 on the overview */
function currentItem(items) {
  if (!place) return -1;
  const { method, finding } = place;
  const exact = finding ? items.findIndex((item) => "rule" in item && leaderOf(item) === leaderOf(finding)) : items.indexOf(method);
  return exact >= 0 ? exact : items.findIndex((item) => "rule" in item && methods[item.method].listed === method.listed);
}

function showList() {
  const items = listedItems();
  drawList(items, currentItem(items));
}

/** @param {boolean} isOpen */
function openList(isOpen) {
  document.body.classList.toggle("listing", isOpen);
  byId("menu").setAttribute("aria-expanded", String(isOpen));
}

function closeList() {
  if (!document.body.classList.contains("listing")) return;
  openList(false);
  byId("menu").focus();
}

/** @param {Filter} filter */
function narrow(filter) {
  state.filter = filter;
  showFilter();
  matches = findMatches();
  if (place) {
    openList(true);
  } else {
    state.shown = FIRST_CARDS;
    showOverview(matches, narrow);
    byId("view").scrollTop = 0;
  }
  showList();
  saveStateSoon();
}

function route() {
  const former = place;
  place = placeOfAddress();
  const wasShown = enterState(place !== undefined && place.method === former?.method);
  applyTheme();
  showFilter();
  matches = findMatches();
  const view = byId("view");
  view.scrollTop = 0;
  shownMethod = place && showMethod(place);
  if (!place) showOverview(matches, narrow);
  if (!place && location.hash.length > 1) view.prepend(element("p", "notice", "This report has no such finding or method. It may have been fixed."));
  if (wasShown) view.scrollTop = state.scroll;
  openList(false);
  showList();
  /** @type {HTMLElement} */ (view.querySelector(".card") ?? view).focus({ preventScroll: true });
  saveStateSoon();
}

/** A sandboxed frame may be refused a navigation, and in one that was given the page as text, a link leads to the parent. @param {string} hash */
function go(hash) {
  saveState();
  history[hash === (location.hash || "#") ? "replaceState" : "pushState"](null, "", location.href.split("#")[0] + hash);
  route();
}

/** @param {number} step */
function stepItem(step) {
  const items = listedItems();
  const next = items[currentItem(items) + step];
  if (next) go(hashOf(next));
}

/** @type {Record<string, () => unknown>} */
const keys = {
  j: () => stepItem(1),
  k: () => stepItem(-1),
  n: () => stepChange(1),
  p: () => stepChange(-1),
  e: () => shownMethod?.unfoldAll?.(),
  o: () => go("#"),
  t: switchTheme,
  Escape: closeList,
  "/": () => byId("search").focus(),
};

document.addEventListener("keydown", (event) => {
  if (event.target === byId("search")) {
    const [first] = listedItems();
    if (event.key !== "Enter" && event.key !== "Escape") return;
    openList(false);
    byId("view").focus();
    if (event.key === "Enter" && first) go(hashOf(first));
  } else if (Object.hasOwn(keys, event.key) && !(event.target instanceof HTMLSelectElement) && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    keys[event.key]();
  }
});
document.addEventListener("click", (event) => {
  saveState();
  const hash = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : null;
  if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(hash);
}, { capture: true });
document.addEventListener("copy", (event) => shownMethod?.code && copySelectedRows(shownMethod.code, event));
addEventListener("hashchange", route);
addEventListener("beforeunload", saveState);
byId("view").addEventListener("scroll", saveStateSoon);
byId("theme").onclick = switchTheme;
byId("list").addEventListener("keydown", moveInList);
byId("menu").onclick = () => {
  openList(!document.body.classList.contains("listing"));
  focusList();
};

history.scrollRestoration = "manual";
document.title = `jitgate: ${report.headline}`;
byId("verdict").textContent = report.failed ? "FAIL" : "PASS";
byId("verdict").className = report.failed ? "failed" : "";
byId("headline").textContent = report.headline;
byId("coverage").textContent = report.coverage;
setUpFilters(narrow);
route();
