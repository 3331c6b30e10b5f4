// Building the page. Text only ever becomes text nodes, so a name cannot become markup.

const DOUBLE_CLICK_MS = 500;
const DOUBLE_CLICK_PIXELS = 5;
let lastClick = {};

export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.includes("-")) element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

// The second click of a double click does nothing, unless the button `repeats`. By then it may
// fall on another button, such as Unpin in the place of Pin.
document.addEventListener("click", (event) => {
  if (!event.detail) return;
  const click = { at: event.timeStamp, x: event.clientX, y: event.clientY };
  const isAgain = event.detail > 1 && click.at - lastClick.at < DOUBLE_CLICK_MS &&
    Math.hypot(click.x - lastClick.x, click.y - lastClick.y) < DOUBLE_CLICK_PIXELS;
  const pressed = event.target.closest("button");
  lastClick = click;
  if (!isAgain || !pressed || pressed.repeats) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

export const button = (label, onclick, more = {}) => h("button", { type: "button", onclick, ...more }, label);

export const field = (label, input) => h("label", {}, h("span", {}, label), input);

export const list = (lines) =>
  lines.length > 0 && h("ul", {}, lines.map((line) => h("li", {}, line)));

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const number = (value) => Math.round(value).toLocaleString("en");

export function form(onsubmit, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onsubmit();
  };
  return h("form", { onsubmit: submit }, children);
}

export function dialog(title, ...children) {
  const body = h("div", {}, children);
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove() });
  fill(box, h("h2", {}, title), body, button("Close", () => box.close()));
  document.body.append(box);
  box.showModal();
  return body;
}

// What boa refused. If it only asked about an unusual value, `confirm` says that it is meant.
export const refusal = (lines, confirm) => [
  list(lines.map((line) => line.replace(/ If you mean it, add the line .* the sheet Confirmed\.$/, ""))),
  confirm && button("I mean it", confirm),
];

export function alertWith(lines, confirm) {
  const box = document.getElementById("alert");
  fill(box, refusal(lines, confirm), button("Dismiss", () => alertWith([])));
  box.hidden = !lines.length;
}

export function upload(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: reader.result.split(",")[1] ?? "" });
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });
}
