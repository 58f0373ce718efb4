// What html.cpp embeds, and the few ways in which all parts draw. Text from a listing only ever becomes a text node.

/** @typedef {[index: number, label: string, parts: string[], samples: number, target: number, loop: number, cold: number, source?: string, isEditedSource?: number]} Line */
/** @typedef {[change: number, moved: number, base: Line | null, diff: Line | null]} Row */
/** @typedef {{name: string, facts: string, depth: number, header: number, share: number}} Loop */
/** @typedef {{share: number, bytes: number, tier: string, sampled: boolean, loops: Loop[]}} Side */
/** @typedef {{coarse: boolean, sides: Side[], rows: Row[]}} Code */
/**
 * `name` is as C# spells it, and `listed` as the listing does. `unjudged` says why it was not judged.
 * @typedef {{id: string, name: string, listed: string, scope: string, status: string, unjudged?: string, findings: Finding[]}} Method
 */
/**
 * @typedef {{id: string, method: number, rule: string, label: string, direction: string, message: string,
 *   estimate?: string, repeatsEstimate?: boolean, doubts?: string, advice?: string,
 *   place?: string, statement?: string, accepted?: string, accept?: string, repeat?: boolean,
 *   benchmark?: string, leader?: number, marks?: number[][], excerpt?: string[]}} Finding
 */
/** @typedef {{name: string, from: number, to: number}} Move */
/**
 * @typedef {{failed: boolean, merged: boolean, headline: string, coverage: string, base: string, diff: string,
 *   tables: string[][][], movers: string[][][], shares: {scope: string, moves: Move[]}[], direction: string,
 *   rule: string, notices: string[], best: number[], rules: Record<string, string>,
 *   measured?: Measured}} Summary
 */

const SIDE_NAMES = ["base", "diff"];

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id @returns {any} */
function embedded(id) {
  return JSON.parse(byId(id).textContent ?? "");
}

/** @type {Summary} */
const report = embedded("report");
/** @type {Finding[]} */
const findings = embedded("findings");
/** @type {Method[]} */
const methods = embedded("methods")
  .map((/** @type {string[]} */ [id, listed, scope, status, name, unjudged]) => ({ id, name, listed, scope, status, unjudged, findings: [] }));
for (const finding of findings) methods[finding.method].findings.push(finding);

/** The first finding of the entry that this one is in. @param {Finding} finding @returns {Finding} */
function leaderOf(finding) {
  return finding.leader === undefined ? finding : findings[finding.leader];
}

/** One for each cause, as the headline counts them. */
const allEntries = findings.filter((finding) => !finding.repeat && finding.leader === undefined);

/** @param {Method} method @returns {boolean} */
function hasCode(method) {
  return document.getElementById(`code-${method.id}`) !== null;
}

/** @param {Method} method @returns {Code | null} */
function codeOf(method) {
  return hasCode(method) ? embedded(`code-${method.id}`) : null;
}

/** @param {Row} row @param {number} side @returns {Line | null} */
function lineOf(row, side) {
  return side === 0 ? row[2] : row[3];
}

/** @param {Row} row @returns {boolean} */
function isEdit(row) {
  const firstEdit = 3;
  return row[0] >= firstEdit;
}

/** @param {string} tag @param {string} className @param {(Node | string)[]} children @returns {HTMLElement} */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** What is in backticks becomes code. The JIT's own, as in List`1, stay. @param {string} text @returns {(Node | string)[]} */
function prose(text) {
  return text.split(/(?<=^|[\s("])`([^`]+)`(?=$|[\s.,:;)?!"'])/).map((part, at) => (at % 2 ? element("code", "", part) : part));
}

/** @param {string} hash @param {string} className @param {(Node | string)[]} children @returns {HTMLElement} */
function link(hash, className, ...children) {
  const made = element("a", className, ...children);
  made.setAttribute("href", hash);
  return made;
}

/** @param {string} text @param {string} className @param {(pressed: HTMLElement) => unknown} act @returns {HTMLElement} */
function button(text, className, act) {
  const made = element("button", className, text);
  made.onclick = () => act(made);
  return made;
}

/** A method's own name comes last, so this keeps it in view. @param {string} text @returns {string} */
function withoutNamespaces(text) {
  return text.replace(/\b(?:[A-Za-z_]\w*\.)+(?=[A-Z_<])(?![^:[`+]*\()/g, "");
}

/** @param {number} count @param {string} noun @returns {string} */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
