// Pictures and voice for the chat's composer. A frame holds 1 MiB, and base64 adds a third.
const MOST_BYTES = 750_000;
const LONGEST_RECORDING = 150_000;

/** Calls `send` with each attachment, or `refuse` with the reason why not. */
export function offerAttachments(send, refuse) {
  const [chooser, attach, record] = ["chooser", "attach", "record"].map((id) => document.getElementById(id));
  let recorder;

  async function take(blob) {
    const isPicture = blob.type.startsWith("image/");
    const small = isPicture && blob.size > MOST_BYTES ? await shrunk(blob).catch(() => blob) : blob;
    if (small.size > MOST_BYTES) return refuse(chooser.dataset.tooLarge);
    const reader = new FileReader();
    reader.onload = () => send({ kind: isPicture ? "image" : "voice", content: reader.result.split(",").pop() });
    reader.readAsDataURL(small);
  }

  attach.addEventListener("click", () => chooser.click());
  chooser.addEventListener("input", () => {
    [...chooser.files].forEach(take);
    chooser.value = "";
  });
  record.hidden = !navigator.mediaDevices; // browsers offer it only on HTTPS and localhost
  record.addEventListener("click", async () => {
    if (recorder?.state === "recording") return recorder.stop();
    const microphone = await navigator.mediaDevices.getUserMedia({ audio: true }).catch(() => refuse(record.dataset.refused));
    if (!microphone) return;
    recorder = new MediaRecorder(microphone, { audioBitsPerSecond: 32_000 });
    const limit = setTimeout(() => recorder.stop(), LONGEST_RECORDING);
    recorder.ondataavailable = ({ data }) => {
      clearTimeout(limit);
      microphone.getTracks().forEach((track) => track.stop());
      record.ariaPressed = "false";
      take(data);
    };
    recorder.start();
    record.ariaPressed = "true";
  });
}

async function shrunk(blob) {
  const picture = await createImageBitmap(blob);
  const scale = Math.min(1280 / Math.max(picture.width, picture.height), 1);
  const canvas = new OffscreenCanvas(picture.width * scale, picture.height * scale);
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.8 });
}
