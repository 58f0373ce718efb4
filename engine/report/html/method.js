// The page of one method, opened at its top, at one of its findings or at the target of a jump.

/** @typedef {{method: Method, finding?: Finding, jump?: {side: number, index: number}}} Place */

/** @type {ResizeObserver | undefined} */
let arrowWatcher;

/** @param {Code} code @param {Finding} finding @returns {number[]} */
function rowsOf(code, finding) {
  const isMarked = (/** @type {Row} */ row) => finding.marks?.some((marks, side) => marks.includes(lineOf(row, side)?.[0] ?? -1));
  return code.rows.flatMap((row, at) => (isMarked(row) ? [at] : []));
}

/** A card must not part what was removed from what took its place. @param {Code} code @param {number} row @returns {number} */
function startOfEdit(code, row) {
  const mostRowsAbove = 5;
  let start = row;
  while (start > 0 && row - start < mostRowsAbove && isEdit(code.rows[start - 1])) start--;
  return start;
}

/** @param {Method} method @param {Code | null} code @returns {HTMLElement} */
function drawMethodHead(method, code) {
  const facts = [method.status, method.scope, code?.coarse && "too long or too different for an exact alignment"];
  const name = element("h1", "", method.name);
  name.title = method.listed;
  const columns = (code?.sides ?? []).map(({ tier, bytes, share }, side) => {
    const text = [SIDE_NAMES[side], tier, bytes >= 0 && `${bytes} bytes`, share >= 0 && `${share.toFixed(1)}% of the run`];
    return element("div", "", element("span", "", text.filter(Boolean).join(" · ")), copyButton("Copy", () => sideText(code?.rows ?? [], side)));
  });
  return element("div", "method-head", element("div", "name", name, element("span", "quiet", facts.filter(Boolean).join(" · "))),
    ...(code ? [element("div", "columns", ...columns)] : []));
}

/** @param {Method} method @returns {HTMLElement[]} */
function drawAbsence(method) {
  if (method.unjudged) return [element("p", "notice", `This method was not judged: ${method.unjudged}.`)];
  if (report.merged) return [element("p", "notice", "The report of that leg has the method's whole code.")];
  if (!method.status || method.status === "skipped") return [];
  const option = `--filter '${method.listed.replaceAll("'", "'\\''")}'`;
  return [element("div", "notice", "This method's code was left out, so that the page opens quickly. To get it, run the same command with:",
    element("pre", "", option), copyButton("Copy", () => option))];
}

/** @param {Element[]} rows */
function markRows(rows) {
  for (const row of byId("view").querySelectorAll(".target")) row.classList.remove("target");
  for (const row of rows) row.classList.add("target");
}

/** Below the method's name, where that stays in view. @returns {number} */
function topOfCode() {
  const view = byId("view");
  return Math.max(view.getBoundingClientRect().top, view.querySelector(".method-head")?.getBoundingClientRect().bottom ?? 0);
}

/** @param {Element | undefined} node @param {number} share of the view that stays above it */
function bringIntoView(node, share) {
  if (!node) return;
  const view = byId("view");
  const gap = 8;
  // The first step can take the method's name out of view.
  for (let step = 0; step < 2; step++) {
    view.scrollTop += node.getBoundingClientRect().top - topOfCode() - gap - share * (view.getBoundingClientRect().bottom - topOfCode());
  }
}

/** @param {Place} place @param {Code} code @param {HTMLElement[]} content what is drawn above the code @returns {() => void} */
function showCode({ method, finding, jump }, code, content) {
  const jumpRow = jump ? code.rows.findIndex((row) => lineOf(row, jump.side)?.[0] === jump.index) : -1;
  const targets = finding ? rowsOf(code, finding) : [jumpRow].filter((at) => at >= 0);
  const card = finding && drawInFull(finding);
  /** @type {Showing} */
  const showing = {
    method,
    code,
    marked: new Set(method.findings.flatMap((each) => rowsOf(code, each))),
    // Of all its findings, so that the folds stay where they are from one to the next.
    cardRows: method.findings.flatMap((each) => rowsOf(code, each).slice(0, 1)).map((row) => startOfEdit(code, row)),
    card: card && targets.length ? { row: startOfEdit(code, targets[0]), element: card } : null,
  };
  const frame = element("div", "");
  const redraw = () => {
    const { holder, redrawArrows } = drawCode(showing, (start) => unfold([start]));
    frame.replaceChildren(holder);
    markRows(targets.map((at) => byId(`row-${at}`)));
    arrowWatcher?.disconnect();
    (arrowWatcher = new ResizeObserver(redrawArrows)).observe(holder);
  };
  const unfold = (/** @type {number[]} */ starts) => {
    const scroll = byId("view").scrollTop;
    state.unfolded = [...new Set([...state.unfolded, ...starts])];
    redraw();
    byId("view").scrollTop = scroll;
    byId("view").focus();
    saveStateSoon();
  };
  const folds = findFolds(showing);
  state.unfolded = [...state.unfolded, ...folds.filter(([start, end]) => start <= jumpRow && jumpRow < end).map(([start]) => start)];
  const shares = drawShares("its", movesWithin(code), code.sides.map((side) => side.sampled), "outside loops");
  byId("view").replaceChildren(...content, ...(card && !showing.card ? [card] : []), ...shares, frame);
  redraw();
  if (card) bringIntoView(card, 0);
  else bringIntoView(byId("view").querySelector(".target") ?? undefined, 1 / 3);
  return () => unfold(folds.map(([start]) => start));
}

/** @param {Place} place @returns {{code: Code | null, unfoldAll?: () => void}} */
function showMethod(place) {
  const { method, finding } = place;
  const code = codeOf(method);
  const others = method.findings.filter((each) => each !== finding).map((each) => drawBriefly(each, ...prose(each.message)));
  const head = drawMethodHead(method, code);
  if (code) return { code, unfoldAll: showCode(place, code, [head, ...(method.unjudged ? drawAbsence(method) : []), ...others]) };
  byId("view").replaceChildren(head, ...(finding ? [drawInFull(finding)] : []), ...drawAbsence(method), ...others);
  return { code };
}

/** From the lines that are pointed at, or else from the top of what is in view. @param {number} step */
function stepChange(step) {
  const view = byId("view");
  const rows = [...view.querySelectorAll(".row")];
  const top = topOfCode();
  const isInView = (/** @type {Element} */ row) => row.getBoundingClientRect().top >= top && row.getBoundingClientRect().top < innerHeight;
  const pointed = rows.findIndex((row) => row.matches(".target") && isInView(row));
  const from = pointed >= 0 ? pointed : rows.findIndex(isInView) - (step > 0 ? 1 : 0);
  const starts = rows.filter((row, at) => row.matches(".edit") && !rows[at - 1]?.matches(".edit") && (step > 0 ? at > from : at < from));
  const next = starts.at(step > 0 ? 0 : -1);
  if (!next) return;
  markRows([next]);
  bringIntoView(next, 1 / 3);
}
