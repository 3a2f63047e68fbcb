// The provider presets and the test button of an endpoint's form.
import { fetchMarkup, fromTemplate } from "./fragments.js";

const tester = document.querySelector(".tester");
const form = tester.closest("form");
const { preset, base_url: address, model, name } = form.elements;
const [button, result] = [tester.querySelector("button"), tester.querySelector("[role=status]")];

preset.addEventListener("change", () => {
  address.value = preset.value;
  if (name && !name.defaultValue) name.value = preset.value && preset.selectedOptions[0].text.split(" ")[0].toLowerCase();
});

button.addEventListener("click", async () => {
  const body = new FormData(form);
  body.set("endpoint", model.dataset.endpoint);
  result.replaceChildren(fromTemplate(tester, "running"));
  const finding = await fetchMarkup(tester.dataset.url, body);
  result.replaceChildren(...(finding?.childNodes ?? [fromTemplate(tester, "unknown")]));
});

result.addEventListener("click", (event) => {
  if (!event.target.matches("[data-model]")) return;
  model.value = event.target.textContent;
  button.focus();
});
