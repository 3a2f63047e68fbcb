// Her files' editor: line numbers, checks while typing, and rehearsal.
import { fetchMarkup, fromTemplate, update } from "./fragments.js";
import { selectTab } from "./tabs.js";
import { dropDraft, keepDraft, restoreDraft } from "./unsaved.js";

const CHECK_AFTER = 400;
const form = document.getElementById("editor");
const areas = [...form.querySelectorAll(".code textarea")];
const isUnsaved = () => "unsaved" in form.dataset || areas.some((area) => area.value !== area.defaultValue);
let timer;
let checks = 0;
let isLeaving = false;

/** An unseen copy of the text lies under it and wraps the same way. It carries the numbers, and sets the height. */
function numberLines(area) {
  const mirror = area.previousElementSibling;
  const lines = area.value.split("\n");
  while (mirror.children.length > lines.length) mirror.lastChild.remove();
  lines.forEach((line, index) => {
    const row = mirror.children[index] ?? mirror.appendChild(document.createElement("div"));
    if (row.textContent !== line) row.textContent = line;
  });
}

function markLines() {
  form.querySelectorAll(".lines [class], [role=tab][class]").forEach((each) => each.removeAttribute("class"));
  for (const { dataset } of form.querySelectorAll("#advice [data-field]")) {
    const mark = "error" in dataset ? "wrong" : "doubtful";
    form.querySelector(`#file-${dataset.field} .lines`).children[dataset.line - 1]?.classList.add(mark);
    if (mark === "wrong") form.querySelector(`#tab-${dataset.field}`).classList.add(mark);
  }
}

async function check() {
  const mine = ++checks;
  const review = await fetchMarkup(form.dataset.check, new FormData(form));
  if (mine !== checks) return;
  document.getElementById("unchecked").hidden = Boolean(review);
  if (!review) return;
  for (const part of [...review.children]) update(document.getElementById(part.id), part);
  markLines();
}

function goTo({ field, line }) {
  selectTab(form.querySelector(`#tab-${field}`));
  const area = form.elements[field];
  const start = area.value.split("\n").slice(0, Math.max(line - 1, 0)).reduce((sum, text) => sum + text.length + 1, 0);
  area.focus({ preventScroll: true });
  area.setSelectionRange(start, start);
  area.previousElementSibling.children[line - 1]?.scrollIntoView({ block: "center" });
}

async function rehearse(button) {
  const panel = document.getElementById("rehearsed");
  const [progress, list] = [panel.querySelector("progress"), panel.querySelector("ul")];
  const turns = [...form.querySelectorAll("[data-turn]:checked")].map((box) => box.dataset.turn);
  const body = new FormData(form);
  const rows = turns.map(() => document.createElement("li"));
  if (!rows.length) return;
  rows.forEach((row) => row.append(fromTemplate(panel, "queued")));
  list.replaceChildren(...rows);
  Object.assign(progress, { max: rows.length, value: 0 });
  [panel.hidden, button.disabled] = [false, true];
  panel.focus();
  for (const [index, row] of rows.entries()) {
    row.replaceChildren(fromTemplate(panel, "running"));
    body.set("turn", turns[index]);
    const answer = await fetchMarkup(form.dataset.rehearse, body);
    row.replaceChildren(...(answer?.childNodes ?? [fromTemplate(panel, "unknown")]));
    progress.value += 1;
  }
  button.disabled = false;
}

form.addEventListener("input", ({ target }) => {
  if (!areas.includes(target)) return;
  numberLines(target);
  keepDraft(form, areas);
  document.getElementById("unsaved").hidden = !isUnsaved();
  clearTimeout(timer);
  timer = setTimeout(check, CHECK_AFTER);
});
form.addEventListener("click", ({ target }) => {
  if (target.matches("[data-field]")) goTo(target.dataset);
  if (target.id === "rehearse") rehearse(target);
  if (target.id === "discard") {
    dropDraft();
    isLeaving = true;
    location.assign(location.pathname);
  }
});
form.addEventListener("submit", () => (isLeaving = true));
addEventListener("beforeunload", (event) => isUnsaved() && !isLeaving && event.preventDefault());
addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || !form.dataset.check) return;
  event.preventDefault();
  form.requestSubmit();
});

if (form.dataset.check && restoreDraft(form, areas)) check();
for (const area of areas) {
  area.readOnly = !form.dataset.check;
  numberLines(area);
}
markLines();
document.getElementById("unsaved").hidden = !isUnsaved();
