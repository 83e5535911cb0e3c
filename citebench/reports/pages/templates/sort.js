for (const header of document.querySelectorAll("th")) {
  header.addEventListener("click", () => {
    const body = header.closest("table").tBodies[0];
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const text = row => row.cells[header.cellIndex].textContent.trim();
    const number = row => parseFloat(text(row).replaceAll(",", ""));
    // Empty cells stay last in either direction.
    const order = (a, b) => !text(a) - !text(b) || sign * (number(a) - number(b) || text(a).localeCompare(text(b)));
    body.append(...[...body.rows].sort(order));
    for (const other of header.parentNode.cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  });
}
