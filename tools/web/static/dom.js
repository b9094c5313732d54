// Finding the page's elements, each with its type.

/** @param {string} id */
export function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no ${id}.`);
  return found;
}

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (element(id));

/** @param {string} selector */
export const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);

/** @param {Event} event @param {string} selector */
export function closest(event, selector) {
  return event.target instanceof Element ? /** @type {HTMLElement | null} */ (event.target.closest(selector)) : null;
}

export const shownTab = () => sessionStorage.getItem("tab") ?? "why";

/** @param {string} name */
export const isShown = (name) => shownTab() === name;

/** @type {Map<string, number>} How far each tab has been scrolled. */
const scrolled = new Map();

/** @param {string} name */
export function showTab(name) {
  scrolled.set(shownTab(), element("panels").scrollTop);
  for (const each of all("[data-tab]")) each.hidden = each.dataset.tab !== name;
  for (const each of all("[data-shows]")) each.setAttribute("aria-pressed", String(each.dataset.shows === name));
  element("panels").scrollTop = scrolled.get(name) ?? 0;
  sessionStorage.setItem("tab", name);
}
