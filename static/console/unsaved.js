// Keeps the editor's draft for as long as the tab lives, together with the revision that it was made from.
const KEY = `draft ${location.pathname}`;

export function keepDraft(form, areas) {
  const changed = areas.filter((area) => area.value !== area.defaultValue).map((area) => area.name);
  const texts = Object.fromEntries(areas.map((area) => [area.name, area.value]));
  const earlier = "unsaved" in form.dataset ? (stored()?.changed ?? []) : [];
  sessionStorage.setItem(KEY, JSON.stringify({ base: form.elements.base.value, texts, changed: [...earlier, ...changed] }));
}

/** Returns whether there was one that has not been saved. */
export function restoreDraft(form, areas) {
  const draft = stored();
  if (!draft || "unsaved" in form.dataset) return false;
  if (draft.changed.every((name) => form.elements[name].defaultValue === draft.texts[name])) {
    dropDraft();
    return false;
  }
  form.elements.base.value = draft.base;
  for (const area of areas) area.value = draft.texts[area.name];
  return true;
}

export const dropDraft = () => sessionStorage.removeItem(KEY);

const stored = () => JSON.parse(sessionStorage.getItem(KEY));
