// The boxes in which players are named: templates/parts/names.html.

import { api, make } from "./page.js";

// The sheet lists only the latest customers. Others are added as their names are typed.
document.addEventListener("input", async ({ target }) => {
  const { list, value } = target;
  if (list?.id !== "customers" || !value.trim()) return;
  const found = await api("GET", `/api/players?${new URLSearchParams({ q: value })}`).catch(() => []);
  const listed = new Set([...list.options].map((option) => option.value));
  list.append(...found.filter(({ name }) => !listed.has(name)).map(({ name }) => make("option", { value: name })));
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-names]");
  if (!button) return;
  const names = JSON.parse(button.dataset.names);
  button.form.querySelectorAll("[name='players[]']").forEach((box, seat) => (box.value = names[seat]));
  button.form.dispatchEvent(new Event("input", { bubbles: true }));
});
