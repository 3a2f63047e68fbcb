// A backup is far larger than one request may be, so it goes up in pieces.
import { csrfToken } from "./fragments.js";

const PIECE = 8 << 20;
const TRIES = 3;
const form = document.getElementById("upload");

async function send(file, upload, offset) {
  const body = new FormData();
  body.set("csrfmiddlewaretoken", csrfToken());
  body.set("upload", upload);
  body.set("offset", offset);
  body.set("chosen", file.slice(offset, offset + PIECE), file.name);
  if (offset + PIECE < file.size) body.set("more", "1");
  // The last piece is not sent twice: it may have been taken.
  for (let left = body.has("more") ? TRIES : 1; left; left--) {
    const response = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
    if (response?.ok) return response.status;
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  return null;
}

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [input, bar, failure] = ["[type=file]", "progress", "[role=alert]"].map((each) => form.querySelector(each));
  const [file] = input.files;
  const upload = crypto.getRandomValues(new BigUint64Array(1))[0].toString(16).padStart(16, "0");
  [input.disabled, bar.hidden, failure.hidden, bar.max] = [true, false, true, file.size || 1];
  let status = 202;
  for (let offset = 0; status === 202; offset += PIECE) {
    bar.value = offset;
    status = await send(file, upload, offset);
  }
  if (status) return location.assign(location.pathname); // which says how it ended
  [input.disabled, bar.hidden, failure.hidden, input.value] = [false, true, false, ""];
});
