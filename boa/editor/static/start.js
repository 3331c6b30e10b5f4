// The start page: past rosters, a workbook, or an example.

import { button, field, form, h } from "./dom.js";
import { learning } from "./learning.js";
import { act } from "./server.js";

export function startPage({ folder, workbooks, damaged }) {
  const path = h("input", { required: true });
  const learn = learning();
  const open = async (name) => {
    const rosters = (await act("open", { path: name }))?.rosters;
    if (rosters) learn.dispatchEvent(new CustomEvent("rosters", { detail: rosters }));
  };
  return h("main", { className: "start" },
    h("h1", {}, "boa"),
    h("p", {}, "Rosters and exam timetables. Nothing leaves this computer. New files go in ",
      h("code", {}, folder)),
    damaged && h("section", { className: "faults", role: "alert" },
      h("h2", {}, `Your work on ${damaged.name} cannot be read`),
      h("p", {}, `${damaged.name}.boa is damaged. It will be kept under another name.`),
      button(damaged.offer, () => act("restore"), { className: "main" })),
    h("div", { className: "choices" },
      learn,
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
