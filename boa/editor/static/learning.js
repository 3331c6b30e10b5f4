// Learning a ward from past rosters.

import { field, fill, form, h, list, upload } from "./dom.js";
import { act } from "./server.js";

export function learning() {
  const rosters = h("input", {
    type: "file", multiple: true, required: true, accept: ".xlsx,.xlsm,.xls,.ods,.csv",
  });
  const [off, leave, work, start, sheets] = ["RD, DO", "AL, S", "X", "2027-01", "Jan, Feb"].map((example) =>
    h("input", { placeholder: `such as ${example}` }));
  const said = h("div", { role: "status" });
  const more = h("details", {},
    h("summary", {}, "Codes and dates, if boa asks"),
    field("Days off (--off)", off),
    field("Leave or sickness (--leave)", leave),
    field("Shifts that look like time off (--work)", work),
    field("First month, if the rosters lack it (--start)", start),
    field("The only sheets to read (--sheet)", sheets));

  async function learn() {
    fill(said, "Learning…");
    const files = await Promise.all([...rosters.files].map(upload));
    const codes = { off: off.value, leave: leave.value, work: work.value, start: start.value };
    await act("learn", { files, ...codes, sheets: sheets.value }, (faults) => {
      fill(said, h("div", { className: "faults" }, list(faults)));
      more.open = true;
    });
  }

  return h("section", {},
    h("h2", {}, "Learn from past rosters"),
    h("p", {}, "Choose about three months, with a row for each person and a column for each day. " +
      "boa learns your cover, rules and habits, and sets up the next month."),
    form(learn, field("Past rosters", rosters), more, h("button", { className: "main" }, "Learn")),
    said);
}
