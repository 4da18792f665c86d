// A click on a heading sorts its table: by the number that a cell begins with, or else by text.
const LEADING_NUMBER = /^(-?[\d.]+)(?:e([-+]?\d+))?/;

function sortKey(cell) {
  const text = cell.textContent.trim();
  const found = cell.classList.contains("name") ? null : LEADING_NUMBER.exec(text);
  if (found) {
    // Logarithms, since a rank can be too large for a double.
    const value = Number(found[1]), exponent = Number(found[2] ?? 0);
    return exponent > 300 ? 1e300 * (exponent + Math.log10(value)) : value * 10 ** exponent;
  }
  return text === "inf" ? Infinity : text === "-" || text === "" ? null : text;
}

function order(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  if (typeof a === "number" && typeof b === "number") return direction * ((a > b) - (a < b));
  return direction * String(a).localeCompare(String(b), undefined, { numeric: true });
}

for (const heading of document.querySelectorAll("thead th")) {
  heading.addEventListener("click", () => {
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const keyed = [...body.rows].map((row) => [sortKey(row.cells[heading.cellIndex]), row]);
    keyed.sort((a, b) => order(a[0], b[0], direction));
    body.append(...keyed.map(([, row]) => row));
  });
}
