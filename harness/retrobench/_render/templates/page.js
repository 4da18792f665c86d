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

// A table that is too wide scrolls in its own box. Any other keeps its headings under the menu.
const fitting = new ResizeObserver((entries) => {
  for (const { target } of entries) target.classList.toggle("fits", target.firstElementChild.offsetWidth <= target.offsetWidth);
});
for (const box of document.querySelectorAll(".scroll")) fitting.observe(box);

// The picker marks one method in every table and figure, and shows where it loses.
const GREY = "#b4b4b4";

function follow(picker) {
  const section = picker.closest("section"), place = picker.value;
  const name = picker.selectedOptions[0].textContent;
  section.classList.toggle("following", place !== "");
  for (const part of section.querySelectorAll("[data-method]")) {
    const picked = part.classList.toggle("picked", part.dataset.method === place);
    if (!picked || part.tagName !== "g") continue;
    part.classList.toggle("grey", part.innerHTML.includes(GREY));
    part.parentElement.append(part); // in front of the others
  }
  for (const losses of section.querySelectorAll(".losses")) losses.hidden = losses.dataset.of !== place;
  for (const line of section.querySelectorAll(".picked-name")) {
    const drawn = line.parentElement.querySelector("g.picked");
    line.textContent = place === "" ? "" : drawn ? `Highlighted: ${name}` : `${name} is not drawn here`;
  }
}

for (const picker of document.querySelectorAll(".picker")) {
  picker.addEventListener("change", () => follow(picker));
  addEventListener("pageshow", () => picker.value && follow(picker));
}

// A figure is shown as separate panels. For a download they go back into its frame.
function wholeFigure(figure) {
  const whole = figure.querySelector("template").content.firstElementChild.cloneNode(true);
  for (const part of figure.querySelectorAll(".panels > div > svg > *")) whole.append(part.cloneNode(true));
  const text = new XMLSerializer().serializeToString(whole);
  return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(text)}`;
}

async function rasterized(address) {
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  const scale = Math.min(3, 4000 / Math.max(image.width, image.height));
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [image.width * scale, image.height * scale];
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
}

for (const button of document.querySelectorAll("[data-save]")) {
  button.addEventListener("click", async () => {
    const figure = button.closest("figure"), format = button.dataset.save;
    const address = wholeFigure(figure);
    const href = format === "png" ? await rasterized(address) : address;
    Object.assign(document.createElement("a"), { href, download: `${figure.dataset.name}.${format}` }).click();
  });
}

// Paper cannot be unfolded, so everything is open while the page is printed.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});
