// Tabs within a page, worked by the arrow keys as ARIA describes.
export function selectTab(chosen) {
  for (const tab of chosen.parentElement.children) {
    tab.ariaSelected = String(tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

for (const list of document.querySelectorAll("[role=tablist]")) {
  const tabs = [...list.children];
  selectTab(tabs.find((tab) => tab.ariaSelected === "true") ?? tabs[0]);
  list.addEventListener("click", (event) => tabs.includes(event.target) && selectTab(event.target));
  list.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = tabs.at((tabs.indexOf(event.target) + step) % tabs.length);
    selectTab(next);
    next.focus();
  });
}
