// The start page: past rosters, a workbook, or an example.

import { button, field, form, h } from "./dom.js";
import { learning } from "./learning.js";
import { act } from "./server.js";

export function startPage({ folder, workbooks }) {
  const path = h("input", { required: true });
  const open = (name) => act("open", { path: name });
  return h("main", { className: "start" },
    h("h1", {}, "boa"),
    h("p", {}, "Rosters and exam timetables. Nothing leaves this computer. New files go in ",
      h("code", {}, folder)),
    h("div", { className: "choices" },
      learning(),
      h("section", {},
        h("h2", {}, "Open a workbook"),
        h("p", {}, "A ward’s or an exam office’s. Your earlier work on it comes back too."),
        h("div", { className: "workbooks" }, workbooks.map((name) => button(name, () => open(name)))),
        form(() => open(path.value),
          field("Path of a workbook, or of a folder of CSV files", path), h("button", {}, "Open"))),
      h("section", {},
        h("h2", {}, "Try an example"),
        h("p", {}, "boa writes a synthetic workbook, which you can later fill in with your own data."),
        button("Example ward", () => act("example", { kind: "ward" })),
        button("Example exams", () => act("example", { kind: "exams" })))));
}
