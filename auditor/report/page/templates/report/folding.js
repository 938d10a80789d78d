
// What a link leads to is unfolded, and no filter may hide it.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  const wasOutOfSight = target.closest("[hidden]") || target.parentElement.closest("details:not([open])");
  if (target.closest("[hidden]")) filters.find((filter) => filter.root.contains(target))?.choose([]);
  for (let part = target; part; part = part.parentElement.closest("details")) {
    if (part instanceof HTMLDetailsElement) part.open = true;
  }
  if (wasOutOfSight) target.scrollIntoView();
}

if (performance.getEntriesByType("navigation")[0]?.type !== "back_forward") reveal(location.hash);
addEventListener("click", (event) => {
  const link = event.target.closest("a:not([data-filter])");
  if (link) setTimeout(reveal, 0, link.hash);
});
addEventListener("hashchange", () => reveal(location.hash));

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});
