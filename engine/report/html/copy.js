// One side of the code as clean text: whole instructions with their labels, and no samples or remarks.

/** A sandboxed frame is denied `navigator.clipboard`, but may copy on a click. @param {string} label @param {() => string} text @returns {HTMLElement} */
function copyButton(label, text) {
  return button(label, "copy", (pressed) => {
    const fill = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text());
      event.preventDefault();
      event.stopPropagation();
    };
    addEventListener("copy", fill, { capture: true });
    pressed.textContent = document.execCommand("copy") ? "Copied" : "The browser refused";
    removeEventListener("copy", fill, { capture: true });
    setTimeout(() => (pressed.textContent = label), 1500);
  });
}

/** @param {Row[]} rows @param {number} side @returns {string} */
function sideText(rows, side) {
  const lines = rows.flatMap((row) => lineOf(row, side) ? [/** @type {Line} */ (lineOf(row, side))] : []);
  // The rows are in the diff's layout.
  lines.sort((a, b) => a[0] - b[0]);
  return lines.map(([, label, parts]) => `${(label && `${label}:`).padEnd(6)} ${parts.join("")}\n`).join("");
}

/** @param {Node | null} node @returns {number} -1 outside the code */
function sideAt(node) {
  const cell = (node instanceof Element ? node : node?.parentElement)?.closest(".row .cell");
  return SIDE_NAMES.findIndex((name) => cell?.classList.contains(name));
}

/** A selection stays on the side where it starts. @param {HTMLElement} holder @param {Event} press */
function confineSelection(holder, press) {
  holder.dataset.selects = SIDE_NAMES[sideAt(/** @type {Node} */ (press.target))] ?? "";
}

/** Part of one line is left to the browser. @param {Code} code @param {ClipboardEvent} event */
function copySelectedRows(code, event) {
  const selection = getSelection();
  const side = sideAt(selection?.anchorNode ?? null);
  if (!selection || side < 0) return;
  const isSelected = (/** @type {Element} */ node) => selection.containsNode(node, true);
  const ends = [...document.querySelectorAll(".row .text")].filter(isSelected).map((text) => Number(text.closest(".row")?.id.replace("row-", "")));
  // What is folded between them is selected too.
  const rows = code.rows.slice(ends[0], (ends.at(-1) ?? -1) + 1).filter((row) => lineOf(row, side));
  if (rows.length < 2) return;
  event.clipboardData?.setData("text/plain", sideText(rows, side));
  event.preventDefault();
}
