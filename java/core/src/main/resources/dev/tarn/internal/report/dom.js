// Changing the page in place. Data reaches the document only through setText and setTitle, so a
// name is never read as markup.

const byId = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const count = (number) => number.toLocaleString("en-US");
const sum = (items, figure) => items.reduce((total, each) => total + figure(each), 0);
const percent = (part, whole) => `${Math.round((100 * part) / (whole || 1))}%`;

function size(bytes) {
  const power = Math.max(0, Math.floor(Math.log2(bytes) / 10));
  const number = bytes / 1024 ** power;
  const digits = number < 10 ? 2 : number < 100 ? 1 : 0;
  return `${Number(number.toFixed(digits))} ${power ? "KMGTPE"[power - 1] + "i" : ""}B`;
}

function isSelected(element) {
  const selection = getSelection();
  return !selection.isCollapsed && selection.containsNode(element, true);
}

/** Text that the reader has selected stays as it is until they let go of it. */
function setText(element, text, evenIfSelected = false) {
  if (element.textContent !== text && (evenIfSelected || !isSelected(element))) {
    element.textContent = text;
  }
}

/** A browser drops the tooltip that it is showing when its text changes. */
function setTitle(element, text) {
  if (!element.title || !element.matches(":hover")) element.title = text;
}

function make(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * Gives parent one child for each item. A child stays with its item's key, and none is moved or
 * removed under the reader's selection.
 */
function setChildren(parent, items, create, update) {
  const old = new Map([...parent.children].map((child) => [child.key, child]));
  const children = items.map((item) => {
    const child = old.get(item.key) ?? Object.assign(create(item), { key: item.key });
    old.delete(item.key);
    update(child, item);
    return child;
  });
  old.forEach((child) => isSelected(child) || child.remove());
  const frozen = isSelected(parent) || parent.contains(document.activeElement);
  children.forEach((child, index) => {
    if (parent.children[index] !== child && !(frozen && child.parentNode)) {
      parent.insertBefore(child, parent.children[index] ?? null);
    }
  });
}

/** Each row is {key, cells}, and a cell is aligned as its column's heading is. */
function setRows(body, rows, decorate) {
  const headings = [...body.parentNode.tHead.rows[0].cells];
  const cell = (heading) => Object.assign(make("td"), { className: heading.className });
  setChildren(body, rows, () => make("tr", ...headings.map(cell)), (row, item) => {
    item.cells.forEach((text, column) => setText(row.cells[column], text));
    decorate(row, item);
  });
}
