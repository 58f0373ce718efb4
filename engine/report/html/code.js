// One method's instructions side by side, with its source between them and what did not change folded away.

const REMARKS = ["", "renamed", "inverted"];
const CONTEXT_ROWS = 2;

/** @typedef {{method: Method, code: Code, marked: Set<number>, cardRows: number[], card: {row: number, element: HTMLElement} | null}} Showing */

/** @param {Row} row @returns {boolean} whether the sides would look alike without their namespaces */
function needsNamespaces(row) {
  const [base, diff] = [0, 1].map((side) => lineOf(row, side)?.[2].join("") ?? "");
  return base !== diff && withoutNamespaces(base) === withoutNamespaces(diff);
}

/** @param {Showing} showing @param {Row} row @param {Line} line @param {number} side @returns {HTMLElement} */
function drawText({ method }, row, line, side) {
  const [, , parts, , target] = line;
  const keepsAll = needsNamespaces(row);
  const lastPart = parts.findLastIndex(Boolean);
  const nodes = parts.map((part, at) => {
    /** @type {(Node | string)[]} */
    let content = [keepsAll || !part.includes(":") ? part : withoutNamespaces(part)];
    if (target >= 0 && at === lastPart) {
      const start = part.lastIndexOf(" ") + 1;
      content = [part.slice(0, start), link(`#m/${method.id}/${SIDE_NAMES[side]}/${target}`, "jump", part.slice(start))];
    }
    return at % 2 ? [element("mark", "", ...content)] : content;
  });
  const text = element("span", "text", ...nodes.flat());
  if (text.textContent !== parts.join("")) text.title = parts.join("");
  return text;
}

/** @param {Showing} showing @param {Row} row @param {number} side @param {string} remark @returns {HTMLElement} */
function drawCell(showing, row, side, remark) {
  const line = lineOf(row, side);
  const cell = element("div", `cell ${SIDE_NAMES[side]}`);
  if (!line) return cell;
  const [, label, , samples, , loop, cold] = line;
  const heat = element("span", "heat", samples > 0 ? samples.toFixed(1) : "");
  // Any darker, and the figure could not be read on it.
  const darkest = 0.42;
  if (samples > 0) heat.style.background = `rgb(var(--heat) / ${darkest * Math.min(1, Math.sqrt(samples / 40))})`;
  cell.append(heat, element("span", "label", label && `${label}:`), drawText(showing, row, line, side));
  if (side === 1 && remark) cell.append(element("span", "remark", remark));
  cell.classList.toggle(side === 0 ? "old" : "new", isEdit(row));
  cell.classList.toggle("cold", cold === 1);
  cell.classList.toggle("in-loop", loop >= 0);
  cell.classList.toggle("nested", loop >= 0 && showing.code.sides[side].loops[loop].depth > 1);
  return cell;
}

/** @param {Code} code @param {Row} row @param {number} side @returns {Loop | null} */
function loopStartingAt(code, row, side) {
  const line = lineOf(row, side);
  const loop = line && line[5] >= 0 ? code.sides[side].loops[line[5]] : null;
  return loop && line && loop.header === line[0] ? loop : null;
}

/** The title of a loop that starts at this row, and the statement that does. @param {Code} code @param {Row} row @returns {HTMLElement[]} */
function drawHeadings(code, row) {
  const beside = (/** @type {(HTMLElement | null)[]} */ parts) =>
    parts.some(Boolean) ? [element("div", parts[0]?.textContent === parts[1]?.textContent ? "heading alike" : "heading",
      ...parts.map((part, side) => element("div", `cell ${SIDE_NAMES[side]}`, ...(part ? [part] : []))))] : [];
  const titles = [0, 1].map((side) => loopStartingAt(code, row, side)).map((loop) => loop && element("span", "loop-title", `${loop.name}: ${loop.facts}`));
  const sources = [0, 1].map((side) => lineOf(row, side)).map((line) => (line?.[7] ? element("span", line[8] ? "source edited" : "source", line[7]) : null));
  return [...beside(titles), ...beside(sources)];
}

/** @param {Showing} showing @returns {number[]} the rows of the diff's short loops that hold a finding */
function rowsOfMarkedLoops({ code, marked }) {
  const longestWhole = 40;
  const loopAt = (/** @type {number} */ at) => code.rows[at][3]?.[5] ?? -1;
  const loops = [...new Set([...marked].map(loopAt))].filter((loop) => loop >= 0);
  return loops.map((loop) => [...code.rows.keys()].filter((at) => loopAt(at) === loop)).filter((rows) => rows.length <= longestWhole).flat();
}

/** Edits that are not cold, hot lines, loop heads and findings stay in view. @param {Showing} showing @returns {boolean[]} */
function visibleRows(showing) {
  const { code } = showing;
  const marked = new Set([...showing.marked, ...rowsOfMarkedLoops(showing), ...showing.cardRows]);
  const [hotLine, hotLoop] = [2, 10];
  const visible = code.rows.map(() => false);
  const isWarm = (/** @type {Row} */ row) => row[2]?.[6] === 0 || row[3]?.[6] === 0;
  const hasWarmEdit = code.rows.some((row) => isEdit(row) && isWarm(row));
  code.rows.forEach((row, at) => {
    const isHot = code.sides.some(({ loops }, side) => {
      const line = lineOf(row, side);
      return line && (line[3] >= hotLine || (line[5] >= 0 && loops[line[5]].share >= hotLoop));
    });
    const matters = isHot || (isEdit(row) && (!hasWarmEdit || isWarm(row))) || marked.has(at) || loopStartingAt(code, row, 1);
    if (matters) visible.fill(true, Math.max(0, at - CONTEXT_ROWS), at + CONTEXT_ROWS + 1);
  });
  return visible;
}

/** @param {Showing} showing @returns {number[][]} the first row of each stretch that is folded at first, and the row after it */
function findFolds(showing) {
  const visible = visibleRows(showing);
  const folds = [];
  for (let start = visible.indexOf(false); start >= 0;) {
    const next = visible.indexOf(true, start);
    const end = next < 0 ? visible.length : next;
    if (end - start > CONTEXT_ROWS) folds.push([start, end]);
    start = visible.indexOf(false, end);
  }
  return folds;
}

/** @param {Showing} showing @param {(start: number) => void} unfold @returns {{holder: HTMLElement, redrawArrows: () => void}} */
function drawCode(showing, unfold) {
  const { code, card } = showing;
  const holder = element("div", code.sides.some((side) => side.sampled) ? "code sampled" : "code");
  const folds = new Map(findFolds(showing).filter(([start]) => !state.unfolded.includes(start)).map(([start, end]) => [start, end]));
  /** @type {HTMLElement[]} */
  const drawn = [];
  while (drawn.length < code.rows.length) {
    const at = drawn.length;
    const end = folds.get(at);
    if (end !== undefined) {
      const edits = code.rows.slice(at, end).filter(isEdit).length;
      const fold = button(`⋯ ${end - at} ${edits ? `lines, ${edits} changed in cold code` : "unchanged lines"}`, "fold", () => unfold(at));
      while (drawn.length < end) drawn.push(fold);
      holder.append(fold);
      continue;
    }
    const row = code.rows[at];
    const remark = row[1] && !code.rows[at - 1]?.[1] ? "block moved" : (REMARKS[row[0]] ?? "");
    const line = element("div", isEdit(row) ? "row edit" : "row", drawCell(showing, row, 0, remark), drawCell(showing, row, 1, remark));
    line.id = `row-${at}`;
    holder.append(...(card?.row === at ? [card.element] : []), ...drawHeadings(code, row), line);
    drawn.push(line);
  }
  holder.addEventListener("pointerdown", (event) => confineSelection(holder, event));
  holder.addEventListener("pointerover", (event) => lightArrow(holder, /** @type {Element} */ (event.target)));
  const redrawArrows = () => {
    for (const old of holder.querySelectorAll(".arrows")) old.remove();
    holder.append(drawArrows(code, drawn, 0), drawArrows(code, drawn, 1));
  };
  return { holder, redrawArrows };
}
