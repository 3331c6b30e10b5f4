// Any of the workbook's tables: staff, shifts, cover, rules, rooms, periods and the rest.

import { alertWith, button, counted, dialog, field, fill, form, h, list, refusal } from "./dom.js";
import { Grid } from "./grid.js";
import { act, ask } from "./server.js";

// A row is added by typing in the empty one at the end.
const NEW_ROW = { id: "", number: "+", cells: {} };

export class TableView {
  constructor() {
    this.grid = new Grid(this, "Table");
    this.grid.table.ondblclick = ({ target }) => target.closest("td") && this.form(this.row);
    this.find = h("input", { type: "search", placeholder: "Find", "aria-label": "Find in the table", oninput: () => this.load() });
    this.about = h("small");
    this.unwritten = h("div", { className: "unwritten" });
    this.element = h("div", { className: "board tables", hidden: true },
      h("p", {}, button("Add…", () => this.form(NEW_ROW), { className: "main" }), button("Change…", () => this.form(this.row)),
        button("Delete row", () => this.deleteRows()), this.find, this.about),
      h("div", { className: "scroll" }, this.grid.table, this.unwritten));
  }

  show(sheet, view) {
    if (sheet !== this.sheet) {
      this.find.value = "";
      this.grid.at = this.grid.anchor = [0, 0];
      fill(this.grid.table);
    }
    Object.assign(this, { sheet, view });
    this.element.hidden = !sheet;
    if (sheet) this.load();
  }

  async load() {
    const asked = (this.asked = {});
    const table = await ask("table", { sheet: this.sheet, find: this.find.value }, () => asked === this.asked && this.sheet);
    if (!table) return;
    const { columns, forms, count, unwritten } = table;
    Object.assign(this, { columns, forms, rows: [...table.rows, NEW_ROW] });
    const cells = this.rows.map((row) => columns.map(({ name }) => h("td", { tabIndex: -1 }, row.cells[name])));
    const hadFocus = this.grid.table.contains(document.activeElement);
    fill(this.grid.table,
      h("thead", {}, h("tr", {}, h("th"), columns.map(({ heading }) => h("th", { scope: "col" }, heading)))),
      h("tbody", {}, this.rows.map((row, at) =>
        h("tr", {}, h("th", { scope: "row" }, row.sentence ? `${row.number}. ${row.sentence}` : row.number), cells[at]))));
    this.grid.adopt(cells);
    if (hadFocus) this.grid.cell.focus();
    fill(this.about, count > table.rows.length ? `The first ${table.rows.length} of ` : "", `${counted(count, "row")}. `,
      "Type over a cell, or paste from a spreadsheet. ", this.view.months && "A change holds from this month on.");
    fill(this.unwritten, unwritten.length > 0 && [h("h2", {}, "These hold too"), list(unwritten)]);
  }

  get row() {
    return this.rows[this.grid.at[0]];
  }

  deleteRows() {
    const rows = [...new Set(this.grid.selection.map(([row]) => this.rows[row].id))].filter(Boolean);
    return rows.length > 0 && act("delete", { sheet: this.sheet, rows });
  }

  form(row) {
    const inputs = new Map(this.columns.map(({ name }) => [name, h("input", { value: row.cells[name] ?? "" })]));
    const [about, said] = [h("p"), h("div")];
    const fields = this.columns.map(({ name, heading, required, choices }, at) => {
      inputs.get(name).setAttribute("list", `choices-${at}`);
      const offered = h("datalist", { id: `choices-${at}` }, choices.map((value) => h("option", { value })));
      return field(heading + (required ? " (needed)" : ""), [inputs.get(name), offered]);
    });
    // A rule shows only the cells that it takes.
    const narrow = () => {
      const [meaning, takes] = this.forms[inputs.get("rule")?.value] ?? [];
      const isOfRules = (name) => Object.values(this.forms).some(([, own]) => own.includes(name));
      fill(about, meaning);
      this.columns.forEach(({ name }, at) =>
        (fields[at].hidden = takes && isOfRules(name) && !takes.includes(name) && !inputs.get(name).value));
    };
    inputs.get("rule")?.addEventListener("input", narrow);
    narrow();
    const close = (answer) => answer && body.closest("dialog").close();
    const refused = (faults, confirm) =>
      fill(said, h("div", { className: "faults" }, refusal(faults, confirm && (() => confirm().then(close)))));
    const save = () => {
      const cells = Object.fromEntries([...inputs].map(([name, input]) => [name, input.value]));
      act("edit", { sheet: this.sheet, rows: [[row.id, cells]] }, refused).then(close);
    };
    const body = dialog(`${row.id ? "Change" : "Add to"} ${this.sheet}`,
      form(save, fields[0], about, fields.slice(1), said, h("button", { className: "main" }, "Save")));
  }

  textAt([row, column]) {
    return this.rows[row].cells[this.columns[column].name] ?? "";
  }

  pasted(entries) {
    if (entries.some(([, column]) => column >= this.columns.length)) {
      return alertWith(["That block is wider than the table, so nothing was pasted."]);
    }
    const rows = [];
    for (const [row, column, text] of entries) {
      (rows[row] ??= [this.rows[row]?.id ?? "", {}])[1][this.columns[column].name] = text;
    }
    // One cell is seldom a whole row, so the form asks for the rest.
    const [id, cells] = rows.at(-1);
    if (entries.length === 1 && !id) return entries[0][2] && this.form({ id, cells });
    return act("edit", { sheet: this.sheet, rows: rows.filter(Boolean) });
  }

  typed(text) {
    this.pasted(this.grid.selection.map((place) => [...place, text]));
  }

  pressed(key) {
    if (key === "Enter" || key === "F2") this.form(this.row);
    else if (key === "Delete" || key === "Backspace") this.typed("");
    else return false;
    return true;
  }

  isTypable() {
    return true;
  }

  selected() {}

  clicked() {}
}
