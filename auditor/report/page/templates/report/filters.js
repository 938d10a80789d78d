"use strict";
// The page is whole without its scripts.

// In each `.filtered`, the search box and the menus keep the items that have every word and every chosen tag.
// The choices are stored with each entry of the history, so that Back brings them back.
class Filter {
  constructor(root) {
    this.root = root;
    this.search = root.querySelector(".tools input");
    this.menus = [...root.querySelectorAll(".tools select")];
    this.controls = [this.search, ...this.menus];
    this.clear = root.querySelector(".tools button");
    this.isTag = new RegExp(`^(?:${this.search.dataset.tagPattern})$`);
    this.items = [...root.querySelectorAll("[data-tags]")].map((node) => ({ node, tags: node.dataset.tags.split(" ") }));
    root.querySelector(".tools").addEventListener("input", () => this.choose(this.values));
    this.clear.addEventListener("click", () => {
      this.choose([]);
      this.search.focus();
    });
    root.querySelector(".tools").hidden = false;
  }

  get values() {
    return this.controls.map((control) => control.value);
  }

  choose(values) {
    this.show(values);
    rememberFilters();
  }

  chooseOnly(tag) {
    const menu = this.menus.find((each) => [...each.options].some((option) => option.value === tag)) ?? this.search;
    this.choose(this.controls.map((control) => (control === menu ? tag : "")));
  }

  show(values) {
    this.controls.forEach((control, index) => (control.value = values[index] ?? ""));
    const typed = this.search.value.split(/\s+/).filter(Boolean);
    const tags = [...this.menus.map((menu) => menu.value).filter(Boolean), ...typed.filter((word) => this.isTag.test(word))];
    const words = typed.filter((word) => !this.isTag.test(word)).map((word) => word.toLowerCase());
    for (const item of this.items) {
      item.node.hidden = !(tags.every((tag) => item.tags.includes(tag)) && words.every((word) => this.text(item).includes(word)));
    }
    const places = tags.filter((tag) => tag.startsWith("env-"));
    for (const row of this.root.querySelectorAll("[data-only]")) {
      row.hidden = !places.every((tag) => row.dataset.only.split(" ").includes(tag));
    }
    const narrowed = tags.length + words.length > 0;
    for (const group of this.root.querySelectorAll(".group, .rest")) {
      group.hidden = !group.querySelector("[data-tags]:not([hidden])");
    }
    for (const rest of this.root.querySelectorAll(".rest")) {
      if (narrowed !== rest.firstElementChild.hidden) rest.open = rest.firstElementChild.hidden = narrowed;
    }
    const count = this.items.filter((item) => !item.node.hidden).length;
    this.root.querySelector("output").value = `${count} of ${this.items.length}`;
    this.clear.hidden = !narrowed;
  }

  // With the heading of its group, and with the methods that ANY stands for.
  text(item) {
    const parts = () => [item.node.closest(".group")?.firstElementChild, ...item.node.querySelectorAll("tr > *, summary, figure, p, li")];
    item.text ??= [...parts().map((part) => part?.textContent), ...item.tags.filter((tag) => this.isTag.test(tag))].join(" ").toLowerCase();
    return item.text;
  }
}

const filters = [...document.querySelectorAll(".filtered:has(.tools)")].map((root) => new Filter(root));

function rememberFilters() {
  history.replaceState(filters.map((filter) => filter.values), "");
}

// A link within the page makes an entry with no state, which takes over the present choices.
function restoreFilters() {
  filters.forEach((filter, index) => filter.show(history.state?.[index] ?? filter.values));
  rememberFilters();
}

restoreFilters();
addEventListener("pageshow", restoreFilters);
addEventListener("popstate", restoreFilters);

addEventListener("click", (event) => {
  const link = event.target.closest("a[data-filter]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  location.assign(link.hash); // first, so that the entry which is left keeps its choices
  filters.find((filter) => `#${filter.root.id}` === link.hash).chooseOnly(link.dataset.filter);
  document.querySelector(link.hash).scrollIntoView();
});
