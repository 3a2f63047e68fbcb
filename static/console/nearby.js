// The guide's offer of model servers on this machine. It is fetched after the page, which never waits for it.
import { fetchMarkup } from "./fragments.js";

const nearby = document.querySelector("#nearby");
const { preset, base_url: address, model, api_key: key } = nearby.closest("form").elements;

nearby.addEventListener("click", (event) => {
  if (!event.target.matches("[data-model]")) return;
  address.value = preset.value = event.target.closest("[data-address]").dataset.address;
  if (!preset.value) preset.value = "";
  model.value = event.target.textContent;
  key.value = "";
  nearby.closest("li").querySelector("button[name=step]").focus();
});

nearby.replaceChildren(...((await fetchMarkup(nearby.dataset.url))?.childNodes ?? []));
