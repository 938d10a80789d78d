"use strict";

// The page is whole without this script, which adds searching and sorting and opens folded parts.
for (const card of document.querySelectorAll(".routes")) {
  const [search, choice, count] = card.querySelector(".tools").children;
  const body = card.querySelector("tbody");
  const rows = [...body.rows];
  const texts = rows.map((row) => [...row.cells].map((cell) => [...cell.childNodes].map((node) => node.textContent).join(" ")).join(" ").toLowerCase() + " ");

  const filter = () => {
    // `#1` must not find `#12`.
    const words = search.value.toLowerCase().split(/\s+/).map((word) => (/^#\d+$/.test(word) ? word + " " : word));
    rows.forEach((row, index) => {
      row.hidden = (choice.value && row.className !== choice.value) || !words.every((word) => texts[index].includes(word));
    });
    count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  search.addEventListener("input", filter);
  choice.addEventListener("change", filter);
  for (const link of document.querySelectorAll("[data-search]")) {
    link.addEventListener("click", () => {
      [search.value, choice.value] = [link.dataset.search, ""];
      filter();
    });
  }
  filter();
  card.querySelector(".tools").hidden = false;

  const headings = [...card.querySelectorAll("th")];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const direction = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = direction > 0 ? "ascending" : "descending";
      const keyed = rows.map((row) => ({ row, text: row.cells[column].textContent, number: row.cells[column].dataset.number }));
      // Whichever the direction, rows with no number or no text come last.
      keyed.sort((a, b) => !a.number - !b.number || !a.text - !b.text || direction * (a.number ? a.number - b.number : a.text.localeCompare(b.text)));
      body.replaceChildren();
      keyed.forEach(({ row }) => body.append(row));
    });
  });
}

addEventListener("click", (event) => {
  const link = event.target.closest("a");
  const target = link && document.getElementById(link.hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
});

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});
