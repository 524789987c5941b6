// Small helpers for the page. Text always goes in as text.

export const $ = (id) => document.getElementById(id);

export const setup = JSON.parse($("setup").textContent);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const button = (onclick, ...children) =>
  element("button", { type: "button", onclick }, ...children);

export const key = (name) => element("kbd", { ariaHidden: "true" }, name);

export const points = (number) => String(Math.round(number * 1000) / 1000);

export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** A comma or a point is the decimal mark. Anything that is no plain number gives NaN. */
export function readNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : Number.NaN;
}

/** A live region speaks whenever it is written to. */
export function say(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

export function notice(text, ...actions) {
  if ([...$("notices").children].some((box) => box.firstChild.textContent === text)) return;
  const box = element("div", { className: "notice" }, element("span", {}, text), ...actions);
  box.append(button(() => {}, "Dismiss"));
  box.addEventListener("click", (event) => event.target.closest("button") && box.remove());
  $("notices").append(box);
}

export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
}
