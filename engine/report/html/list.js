// The list at the side: the findings that match, and then the methods that have none.

// It is drawn in pages, since a run can have a hundred thousand.
const LIST_PAGE = 100;

/** @param {Finding | Method} item @returns {string} */
function hashOf(item) {
  return "rule" in item ? `#f/${item.id}` : `#m/${item.id}`;
}

/** @param {Finding | Method} item @param {boolean} isCurrent @param {boolean} isStop @returns {HTMLElement} */
function drawListItem(item, isCurrent, isStop) {
  const method = "rule" in item ? methods[item.method] : item;
  // The method's own name tells most, and would be the part that is cut.
  const bare = method.name.replace(/(?<=\S)\(.*/, "").replace(/<.*?>+(?=\.|$| )/g, "");
  const [, type, own] = bare.match(/^(?:([^ ]*)\.)?(.*)$/) ?? [];
  const standing = "rule" in item ? element("span", item.label, `${item.label} ${item.rule}`) : [item.status, item.scope].filter(Boolean).join(" · ");
  const made = link(hashOf(item), isCurrent ? "current" : "", element("div", "", own, " ", element("span", "quiet", type ?? "")), element("div", "quiet", standing));
  made.title = method.name;
  // The list is one stop for Tab, and the arrow keys move in it.
  made.tabIndex = isStop ? 0 : -1;
  return made;
}

/** @param {(Finding | Method)[]} items @param {number} current -1 for none @param {number} [page] */
function drawList(items, current, page = Math.floor(Math.max(0, current) / LIST_PAGE)) {
  const [first, end] = [page * LIST_PAGE, (page + 1) * LIST_PAGE];
  const stop = current >= first && current < end ? current : first;
  const pageButton = (/** @type {string} */ text, /** @type {number} */ step) => button(text, "more", () => {
    drawList(items, current, page + step);
    byId("list").scrollTop = 0;
    focusList();
  });
  byId("list").replaceChildren(
    ...(page > 0 ? [pageButton(`${first} earlier`, -1)] : []),
    ...items.slice(first, end).map((item, at) => drawListItem(item, first + at === current, first + at === stop)),
    ...(end < items.length ? [pageButton(`${items.length - end} more`, 1)] : []),
    ...(items.length ? [] : [element("p", "quiet", isNarrowed() ? "Nothing matches." : "No method changed.")]));
  const [list, shown] = [byId("list"), document.querySelector("#list .current")];
  if (!(shown instanceof HTMLElement)) return;
  list.scrollTop = Math.min(shown.offsetTop, Math.max(list.scrollTop, shown.offsetTop + shown.offsetHeight - list.clientHeight));
}

function focusList() {
  /** @type {HTMLElement | null} */ (document.querySelector('#list a[tabindex="0"]'))?.focus();
}

/** @param {KeyboardEvent} event */
function moveInList(event) {
  const item = /** @type {Element} */ (event.target);
  const next = { ArrowDown: item.nextElementSibling, ArrowUp: item.previousElementSibling }[event.key];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
}
