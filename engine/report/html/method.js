// Draws one method, side by side. Text from a listing only ever enters the page as a text node.
"use strict";

/** @typedef {[index: number, label: string, parts: string[], samples: number, target: number, loop: number, cold: number]} Line */
/** @typedef {[change: number, moved: number, base: Line | null, diff: Line | null]} Row */
/** @typedef {{name: string, facts: string, depth: number, header: number, share: number}} Loop */
/** @typedef {{share: number, bytes: number, tier: string, sampled: boolean, loops: Loop[]}} Side */
/** @typedef {{id: number, name: string, scope: string, status: string, coarse: boolean, base: Side, diff: Side, rows: Row[]}} Method */
/** @typedef {{method: number, name: string, rule: string, label: string, message: string, place: string, others: number, base: number[], diff: number[]}} Finding */
/** @typedef {{name: string, from: number, to: number}} Move */

const ROW_HEIGHT = 20;
const FIRST_EDIT = 3;
const REMARKS = ["", "registers renamed", "branch inverted"];

/** @param {string} tag @param {string} className @param {(Node | string)[]} children @returns {HTMLElement} */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {Row} row @param {number} side @returns {Line | null} */
function lineOf(row, side) {
  return side === 0 ? row[2] : row[3];
}

/** @param {Method} method @param {Row} row @param {number} side @param {string} remark @returns {HTMLElement} */
function drawCell(method, row, side, remark) {
  const line = lineOf(row, side);
  const cell = element("div", "cell");
  if (!line) return cell;
  const [, label, parts, samples, , loop, cold] = line;
  const heat = element("span", "heat", samples > 0 ? samples.toFixed(1) : "");
  if (samples > 0) heat.style.background = `rgb(var(--heat) / ${Math.min(0.85, Math.sqrt(samples / 60))})`;
  const text = element("span", "text", ...parts.map((part, at) => (at % 2 ? element("mark", "", part) : part)));
  text.title = parts.join("");
  cell.append(heat, element("span", "label", label && `${label}:`), text);
  if (side === 1 && remark) cell.append(element("span", "remark", remark));
  cell.classList.toggle(side === 0 ? "old" : "new", row[0] >= FIRST_EDIT);
  cell.classList.toggle("cold", cold === 1);
  cell.classList.toggle("in-loop", loop >= 0);
  cell.classList.toggle("nested", loop >= 0 && (side === 0 ? method.base : method.diff).loops[loop].depth > 1);
  return cell;
}

/** The loop that this row starts on one side. @param {Method} method @param {Row} row @param {number} side @returns {Loop | null} */
function loopStartingAt(method, row, side) {
  const line = lineOf(row, side);
  const loop = line && line[5] >= 0 ? (side === 0 ? method.base : method.diff).loops[line[5]] : null;
  return loop && line && loop.header === line[0] ? loop : null;
}

/** Edits that are not cold, hot lines, loop heads and findings stay in view. @param {Method} method @param {Set<number>} marked @returns {boolean[]} */
function visibleRows(method, marked) {
  const visible = method.rows.map(() => false);
  const hasWarmEdit = method.rows.some((row) => row[0] >= FIRST_EDIT && (row[3] ?? row[2])?.[6] === 0);
  method.rows.forEach((row, at) => {
    const sides = [0, 1].map((side) => ({ line: lineOf(row, side), facts: side === 0 ? method.base : method.diff }));
    const isHot = sides.some(({ line, facts }) => line && (line[3] >= 2 || (line[5] >= 0 && facts.loops[line[5]].share >= 10)));
    const isEdit = row[0] >= FIRST_EDIT && (!hasWarmEdit || sides.some(({ line }) => line?.[6] === 0));
    if (isHot || isEdit || marked.has(at) || loopStartingAt(method, row, 1)) visible.fill(true, Math.max(0, at - 2), at + 3);
  });
  return visible;
}

/** Short jumps take the inner lanes. @param {Method} method @param {number[]} places @param {number} side @returns {SVGElement} */
function drawArrows(method, places, side) {
  /** @type {Map<number, number>} */
  const placeOf = new Map();
  method.rows.forEach((row, at) => placeOf.set(lineOf(row, side)?.[0] ?? -2, places[at]));
  const jumps = method.rows.flatMap((row, at) => {
    const line = lineOf(row, side);
    const to = line ? placeOf.get(line[4]) : undefined;
    return line && to !== undefined && to !== places[at] ? [{ from: places[at], to, back: line[5] >= 0 && line[4] <= line[0] }] : [];
  });
  jumps.sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from));
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.classList.add("arrows");
  svg.style.left = side === 0 ? "0" : "50%";
  /** @type {number[][][]} */
  const lanes = [[], [], [], [], [], []];
  for (const { from, to, back } of jumps.slice(0, 2000)) {
    const [top, bottom] = [Math.min(from, to), Math.max(from, to)];
    const lane = lanes.findIndex((taken) => taken.every(([start, end]) => bottom < start || top > end));
    if (lane < 0) continue;
    lanes[lane].push([top, bottom]);
    const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
    path.setAttribute("d", `M43 ${(from + 0.5) * ROW_HEIGHT}H${33.5 - 6 * lane}V${(to + 0.5) * ROW_HEIGHT}H43m-4-3l4 3-4 3`);
    path.classList.toggle("back", back);
    svg.append(path);
  }
  return svg;
}

/** @param {Method} method @param {boolean[]} visible @param {() => void} redraw @returns {HTMLElement} */
function drawCode(method, visible, redraw) {
  const title = (/** @type {string} */ name, /** @type {Side} */ side) =>
    element("div", "cell", [name, side.tier, side.bytes >= 0 && `${side.bytes} bytes`, side.share >= 0 && `${side.share.toFixed(1)}% of the run`].filter(Boolean).join(" · "));
  const code = element("div", "code", element("div", "row head", title("base", method.base), title("diff", method.diff)));
  /** @type {number[]} */
  const places = [];
  let place = 1;
  for (let at = 0; at < method.rows.length; at++) {
    const start = at;
    const hiddenUntil = visible[at] ? at : (visible.indexOf(true, at) + 1 || method.rows.length + 1) - 1;
    if (hiddenUntil - at > 2) {
      const edits = method.rows.slice(at, hiddenUntil).filter((row) => row[0] >= FIRST_EDIT).length;
      const fold = element("button", "fold", `⋯ ${hiddenUntil - at} ${edits ? `lines, ${edits} changed in cold code` : "unchanged lines"}`);
      fold.onclick = () => {
        visible.fill(true, start, hiddenUntil);
        redraw();
      };
      for (; at < hiddenUntil; at++) places[at] = place;
      at--;
      place++;
      code.append(fold);
      continue;
    }
    const row = method.rows[at];
    const loops = [0, 1].map((side) => loopStartingAt(method, row, side));
    if (loops.some(Boolean)) {
      code.append(element("div", "row", ...loops.map((loop) => element("div", "cell", loop ? element("span", "loop-title", `${loop.name}: ${loop.facts}`) : ""))));
      place++;
    }
    const remark = row[1] && !method.rows[at - 1]?.[1] ? "block moved" : (REMARKS[row[0]] ?? "");
    const drawn = element("div", row[0] >= FIRST_EDIT ? "row edit" : "row", drawCell(method, row, 0, remark), drawCell(method, row, 1, remark));
    drawn.id = `row-${at}`;
    places[at] = place++;
    code.append(drawn);
  }
  code.append(drawArrows(method, places, 0), drawArrows(method, places, 1));
  return code;
}

/** Each loop's share on both sides. A loop that is gone keeps its own row. @param {Method} method @returns {Move[]} */
function movesWithin(method) {
  /** @type {Map<number, number>} */
  const partners = new Map();
  for (const [, , base, diff] of method.rows) {
    if (base && diff && base[5] >= 0 && diff[5] >= 0 && !partners.has(base[5])) partners.set(base[5], diff[5]);
  }
  const moves = method.diff.loops.map((loop) => ({ name: loop.name, from: 0, to: loop.share }));
  method.base.loops.forEach((loop, at) => {
    const partner = partners.get(at);
    if (partner === undefined) moves.push({ name: `former ${loop.name}`, from: loop.share, to: 0 });
    else moves[partner].from += loop.share;
  });
  const rest = (/** @type {Side} */ side) => (side.sampled ? Math.max(0, side.loops.reduce((left, loop) => left - loop.share, 100)) : 0);
  return [...moves, { name: "outside loops", from: rest(method.base), to: rest(method.diff) }];
}

/** @param {string} heading @param {Move[]} moves @returns {HTMLElement[]} */
function drawMoves(heading, moves) {
  const shown = moves.filter((move) => Math.max(move.from, move.to) >= 1).slice(0, 12);
  const bar = (/** @type {number} */ share) => {
    const made = element("div", "bar");
    made.style.width = `${Math.min(100, share)}%`;
    return made;
  };
  const cells = shown.flatMap(({ name, from, to }) => [element("div", "name", name), element("div", "", bar(from), bar(to)), element("div", "", `${from.toFixed(0)}% → ${to.toFixed(0)}%`)]);
  return shown.length ? [element("h2", "", heading, element("span", "quiet", " (base in grey, diff in orange)")), element("div", "moves", ...cells)] : [];
}
