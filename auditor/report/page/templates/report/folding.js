
// What a link leads to is unfolded. No filter may hide it, unless the reader set that filter after following the link.
function reveal(hash, isNew) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  const wasOutOfSight = target.closest("[hidden]") || target.parentElement.closest("details:not([open])");
  if (isNew && target.closest("[hidden]")) filters.find((filter) => filter.root.contains(target))?.choose([]);
  for (let part = target; part; part = part.parentElement.closest("details")) {
    if (part instanceof HTMLDetailsElement) part.open = true;
  }
  if (wasOutOfSight) target.scrollIntoView();
}

reveal(location.hash, false);
addEventListener("popstate", (event) => reveal(location.hash, !event.state));
addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.hash === location.hash) reveal(link.hash, true);
});

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  folded.forEach((details) => (details.open = true));
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
});
