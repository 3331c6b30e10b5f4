// A table that is worked like a spreadsheet: arrows, a selection, and typing over cells.

import { h } from "./dom.js";

const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const FAR = 10000;
const JUMPS = { ...ARROWS, PageUp: [-15, 0], PageDown: [15, 0], Home: [0, -FAR], End: [0, FAR] };
const AFTER_TYPING = { ...ARROWS, Enter: [1, 0], Tab: [0, 1] };
const SHAKE = 4;

// Rows of cells, as a spreadsheet puts them on the clipboard.
function parsed(text) {
  const rows = [[]];
  const lines = `${text.replace(/\r\n?/g, "\n").replace(/\n$/, "")}\n`;
  for (const [, inQuotes, plain, end] of lines.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\n]*))([\t\n])/g)) {
    rows.at(-1).push(plain ?? inQuotes.replaceAll('""', '"'));
    if (end === "\n") rows.push([]);
  }
  return rows.slice(0, -1);
}

export class Grid {
  // The owner has `selected()`, `typed(text)`, `pressed(key)`, `clicked()` and `isTypable()`,
  // and for the clipboard `textAt(place)` and `pasted(entries)`, each a row, a column and text.
  constructor(owner, label) {
    this.owner = owner;
    this.cells = [];
    this.marked = [];
    this.at = this.anchor = [0, 0];
    this.table = h("table", {
      role: "grid", "aria-label": label, "aria-multiselectable": "true",
      onkeydown: (event) => (this.input ? this.keyWhileTyping(event) : this.key(event)),
      onmousedown: (event) => (this.pressedAt = this.point(event, event.shiftKey)),
      onmousemove: (event) => this.isDragged(event) && this.point(event, true),
      onclick: (event) => this.places.has(event.target.closest("td")) && owner.clicked(),
    });
    for (const name of ["copy", "paste"]) {
      document.addEventListener(name, (event) => {
        if (!this.places?.has(document.activeElement)) return;
        event.preventDefault();
        this[name](event.clipboardData);
      });
    }
  }

  // A hand that shakes during a click selects nothing more.
  isDragged({ buttons, clientX, clientY }) {
    if (buttons !== 1) this.pressedAt = null;
    return this.pressedAt && Math.hypot(clientX - this.pressedAt[0], clientY - this.pressedAt[1]) > SHAKE;
  }

  copy(clipboard) {
    const quoted = (text) => (/[\t\n"]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
    const rows = [];
    for (const place of this.selection) (rows[place[0]] ??= []).push(quoted(this.owner.textAt(place)));
    clipboard.setData("text/plain", rows.flatMap((row) => `${row.join("\t")}\n`).join(""));
  }

  // A block goes in from the top left of the selection. One cell fills all of it.
  paste(clipboard) {
    if (!clipboard.getData("text/plain")) return;
    const block = parsed(clipboard.getData("text/plain"));
    const [top, left] = this.selection[0];
    this.owner.pasted(block.flat().length === 1
      ? this.selection.map((place) => [...place, block[0][0]])
      : block.flatMap((row, down) => row.map((text, across) => [top + down, left + across, text])));
  }

  // These are now the table's cells, by row and column.
  adopt(cells) {
    this.cells = cells;
    this.places = new Map(cells.flatMap((row, r) => row.map((cell, c) => [cell, [r, c]])));
    this.input = null;
    [this.at, this.anchor] = [this.at, this.anchor].map((place) => this.within(place));
    this.mark();
  }

  get cell() {
    return this.cells[this.at[0]][this.at[1]];
  }

  get selection() {
    const [rows, columns] = [0, 1].map((axis) => {
      const [low, high] = [this.at[axis], this.anchor[axis]].sort((a, b) => a - b);
      return Array.from({ length: high - low + 1 }, (_, step) => low + step);
    });
    return rows.flatMap((row) => columns.map((column) => [row, column]));
  }

  select(place, extend = false, scroll = true) {
    this.finishTyping();
    this.at = this.within(place);
    if (!extend) this.anchor = this.at;
    this.mark();
    this.cell.focus({ preventScroll: true });
    if (scroll) this.cell.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.owner.selected();
  }

  within([row, column]) {
    const clamp = (value, count) => Math.max(0, Math.min(value, count - 1));
    return [clamp(row, this.cells.length), clamp(column, this.cells[0].length)];
  }

  mark() {
    for (const cell of this.marked) Object.assign(cell, { ariaSelected: null, tabIndex: -1 });
    this.marked = this.selection.map(([row, column]) => this.cells[row][column]);
    for (const cell of this.marked) cell.ariaSelected = "true";
    this.cell.tabIndex = 0;
  }

  point(event, extend) {
    const place = this.places.get(event.target.closest("td"));
    if (!place || event.target === this.input) return null;
    event.preventDefault();
    this.select(place, extend, false);
    return [event.clientX, event.clientY];
  }

  step([down, across], extend) {
    this.select([this.at[0] + down, this.at[1] + across], extend);
  }

  key(event) {
    if (!this.places.has(event.target)) return;
    const isCommand = (event.ctrlKey && !event.altKey) || event.metaKey;
    if (event.key in JUMPS) {
      this.step(JUMPS[event.key].map((steps) => steps * (isCommand ? FAR : 1)), event.shiftKey);
    } else if (isCommand) {
      return;
    } else if (!this.owner.pressed(event.key)) {
      const isText = event.key.length === 1 || ["Dead", "Process", "F2"].includes(event.key);
      if (isText && this.owner.isTypable()) this.startTyping();
      return;
    }
    event.preventDefault();
  }

  startTyping() {
    this.input = h("input", { "aria-label": "Cell", onblur: () => this.finishTyping() });
    this.cell.append(this.input);
    this.input.focus();
  }

  keyWhileTyping(event) {
    if (event.isComposing) return;
    if (event.key === "Escape") this.input.value = "";
    else if (!(event.key in AFTER_TYPING)) return;
    event.preventDefault();
    this.step(AFTER_TYPING[event.key] ?? [0, 0]);
  }

  finishTyping() {
    const { input } = this;
    if (!input) return;
    this.input = null;
    input.remove();
    if (input.value.trim()) this.owner.typed(input.value);
  }
}
