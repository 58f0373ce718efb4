// Where the samples are. A side without samples has no bar, since a share of nothing is not zero.

/** @param {number} percent @param {number} side @returns {HTMLElement} */
function drawBar(percent, side) {
  const made = element("div", `bar ${SIDE_NAMES[side]}`);
  made.style.width = `${Math.min(100, percent)}%`;
  return made;
}

/** Each loop's share on both sides. A loop that is gone keeps its own row. @param {Code} code @returns {Move[]} */
function movesWithin(code) {
  const [base, diff] = code.sides;
  /** @type {Map<number, number>} */
  const partners = new Map();
  for (const [, , from, to] of code.rows) {
    if (from && to && from[5] >= 0 && to[5] >= 0 && !partners.has(from[5])) partners.set(from[5], to[5]);
  }
  const moves = diff.loops.map((loop) => ({ name: loop.name, from: 0, to: loop.share }));
  base.loops.forEach((loop, at) => {
    const partner = partners.get(at);
    if (partner === undefined) moves.push({ name: `former ${loop.name}`, from: loop.share, to: 0 });
    else moves[partner].from += loop.share;
  });
  return moves;
}

/**
 * @param {string} whose @param {Move[]} moves @param {boolean[]} sampled of each side
 * @param {string} restName for what the rows leave of a hundred @returns {HTMLElement[]}
 */
function drawShares(whose, moves, sampled, restName) {
  if (!sampled.includes(true)) return [];
  const mostRows = 12;
  const sharesOf = (/** @type {Move} */ move) => [move.from, move.to].filter((_, side) => sampled[side]);
  const largest = (/** @type {Move} */ move) => Math.max(...sharesOf(move));
  const shown = moves.filter((move) => largest(move) >= 1).sort((a, b) => largest(b) - largest(a)).slice(0, mostRows);
  const rest = (/** @type {"from" | "to"} */ side) => Math.max(0, shown.reduce((left, move) => left - move[side], 100));
  const rows = [...shown, { name: restName, from: rest("from"), to: rest("to") }].filter((move) => largest(move) >= 1);
  const bar = (/** @type {number} */ share, /** @type {number} */ side) => (sampled[side] ? [drawBar(share, side)] : []);
  const cells = rows.flatMap((move) => [
    element("div", "name", move.name),
    element("div", "", ...bar(move.from, 0), ...bar(move.to, 1)),
    element("div", "figures", sharesOf(move).map((share) => `${share.toFixed(0)}%`).join(" → ")),
  ]);
  const heading = sampled.includes(false)
    ? [`Where ${whose} samples are`, ` (only the ${SIDE_NAMES[sampled.indexOf(true)]} has any)`]
    : [`Where ${whose} samples moved`, " (base in grey, diff in orange)"];
  return [element("h2", "", heading[0], element("span", "quiet", heading[1])), element("div", "moves", ...cells)];
}

/** @returns {HTMLElement[]} */
function drawSharesOfRun() {
  return report.shares.flatMap(({ scope, moves }) => {
    const sampled = [moves.some((move) => move.from > 0), moves.some((move) => move.to > 0)];
    return drawShares(scope ? `${scope}'s` : "the run's", moves, sampled, "everything else");
  });
}
