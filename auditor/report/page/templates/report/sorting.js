
// A heading with `data-sort` sorts by the number that it names in each row's data, or else by its column's text.
for (const table of document.querySelectorAll("table:has([data-sort])")) {
  const headings = [...table.querySelectorAll("[data-sort]")];
  const rows = [...table.tBodies];
  const { compare } = new Intl.Collator();
  for (const heading of headings) {
    const name = heading.dataset.sort;
    const keyOf = (row) => (name ? row.dataset[name] : row.rows[0].cells[heading.cellIndex]?.textContent) ?? "";
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const direction = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = direction > 0 ? "ascending" : "descending";
      const keyed = rows.map((row) => ({ row, key: keyOf(row) }));
      // Whichever the direction, rows with no key come last.
      keyed.sort((a, b) => !a.key - !b.key || direction * (name ? a.key - b.key : compare(a.key, b.key)));
      rows.forEach((row) => row.remove());
      keyed.forEach(({ row }) => table.append(row));
    });
  }
}
