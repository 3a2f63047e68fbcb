// What every page has: menus, the browser's time zone, and parts that keep themselves current.
import { csrfToken } from "./fragments.js";
import "./live.js";

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `athena_zone=${encodeURIComponent(zone)}; path=/admin/; max-age=31536000; samesite=lax`;
for (const field of document.querySelectorAll("[data-browser-zone]")) field.value ||= zone;

document.querySelector("#top .tabs [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });

addEventListener("submit", ({ target }) => {
  const field = target.querySelector("[name=csrfmiddlewaretoken]");
  if (field && csrfToken()) field.value = csrfToken();
});

// A page that shows a new secret answers a form. Reloading it must not send that form again, and make another.
const shownOnce = document.querySelector("[data-reloads-as]");
if (shownOnce) history.replaceState(null, "", shownOnce.dataset.reloadsAs);

const openMenus = () => document.querySelectorAll(".menu[open]");

addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  for (const menu of openMenus()) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

addEventListener("click", async (event) => {
  for (const menu of openMenus()) menu.open = menu.contains(event.target);

  if (event.target.closest("[data-back]") && history.length > 1) {
    event.preventDefault();
    history.back();
  }

  const button = event.target.closest("[data-copy]");
  if (button) {
    const source = document.getElementById(button.dataset.copy);
    getSelection().selectAllChildren(source);
    if (!navigator.clipboard) return; // there is none over plain HTTP, so it is left selected
    await navigator.clipboard.writeText(source.textContent);
    button.textContent = button.dataset.copied;
  }
});

// Unfold takes every file input for its own widget, and throws. Ours listen for "input".
document.addEventListener("change", (event) => event.target.type === "file" && event.stopPropagation(), true);
document.addEventListener("input", ({ target }) => {
  if (target.type !== "file" || !target.name) return;
  target.setCustomValidity(target.form.matches("[data-in-pieces]") ? "" : refusalOf(target));
  if (target.reportValidity() && target.matches("[data-submits]") && target.files.length) target.form.requestSubmit();
});

// The server refuses a request that is too large before any page can say so.
function refusalOf({ files, dataset }) {
  const { mib, refusal } = document.getElementById("upload-limit").dataset;
  const tooLarge = [...files].find((file) => file.size > (dataset.mib ?? mib) * 2 ** 20);
  if (tooLarge) return `${tooLarge.name}: ${refusal.replace("{}", dataset.mib ?? mib)}`;
  const inAll = [...files].reduce((sum, file) => sum + file.size + 1024, 0);
  return inAll > mib * 2 ** 20 ? refusal.replace("{}", mib) : "";
}
