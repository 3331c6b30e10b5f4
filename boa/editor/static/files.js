// Files that go out and come in.

import { button, counted, dialog, field, fill, form, h, list, upload } from "./dom.js";
import { act, ask } from "./server.js";

const PURPOSES = {
  export: ["Export", "This writes a draft of the files. Nothing counts as published."],
  publish: ["Publish", "This writes the final files, and sends nothing. It cannot be undone: from " +
    "then on, changes are listed, and a solve changes as little as it can."],
};
const MOST_CHANGES = 500;

export const rows = (headings, lines) => h("div", { className: "rows" }, h("table", {},
  h("tr", {}, headings.map((words) => h("th", {}, words))),
  lines.map((line) => h("tr", {}, line.map((cell) => h("td", {}, cell))))));

function changeList({ changes }) {
  const people = new Set(changes.map(([who]) => who)).size;
  if (!people) return h("p", {}, "Nobody has a change to be told of.");
  return [h("p", {}, `${counted(changes.length, "change")}, for ${people === 1 ? "1 person" : `${people} people`}`,
    changes.length > MOST_CHANGES && `. The first ${MOST_CHANGES} are shown, and changes.csv has them all`, ":"),
  rows(["Who", "Was", "Now"], changes.slice(0, MOST_CHANGES))];
}

function fileList({ folder, files, calendars, notes }) {
  const links = (isPrivate) => list(files.flatMap((name, at) => (name.startsWith("PRIVATE/") === isPrivate
    ? [h("a", { href: `files/${at}` }, name.split("/").at(-1))] : [])));
  return [h("p", {}, "Written to ", h("code", {}, folder)),
    h("h2", {}, "For everyone"), links(false), h("h2", {}, "Private: not for a wall or the web"), links(true),
    calendars && h("p", {}, "Send each person only her own calendar, from ", h("code", {}, calendars)), list(notes)];
}

export async function exportDialog(action, { plan, noun }) {
  const [title, meaning] = PURPOSES[action];
  const zone = h("input", { placeholder: "such as London" });
  const [said, changes] = [h("div", { role: "status" }), h("div")];
  const go = h("button", { className: "main" }, plan.shortcomings ? `${title} anyway` : title);

  async function write() {
    go.disabled = true;
    fill(said, "Writing…");
    const refused = (faults) => fill(said, h("div", { className: "faults" }, list(faults)));
    const answer = await act(action, action === "publish" ? { zone: zone.value.trim() } : {}, refused);
    go.disabled = false;
    if (answer) fill(body, fileList(answer));
  }

  const body = dialog(`${title} the ${noun}`,
    plan.shortcomings && h("p", { className: "faults" }, `✗ Not ready. ${plan.shortcomings}`),
    h("p", {}, meaning), changes,
    form(write, action === "publish" && field("Time zone of the calendars (empty for the same as before)", zone), go), said);
  go.focus();
  const answer = plan.published && (await ask("changes", {}));
  if (answer) fill(changes, changeList(answer));
}

export function publicationsDialog(publications) {
  const changes = h("div");
  const show = async (number) => fill(changes, changeList(await ask("changes", { number })));
  dialog("What was published", rows(["Number", "When", "For", ""], publications.toReversed().map(({ number, at, first, last }) =>
    [number, at, `${first} to ${last}`, button("Changes", () => show(number))])), changes);
}

export function publishedPicker() {
  const picker = h("input", { type: "file", accept: ".xlsx,.xlsm,.xls,.ods,.csv" });
  picker.onchange = async () => act("read_published", { file: await upload(picker.files[0]) });
  picker.click();
}

export async function workbookDialog() {
  const answer = await act("workbook");
  if (!answer) return;
  dialog("Edit in a spreadsheet program",
    h("p", {}, "boa wrote all that it has to ", h("code", {}, answer.path)),
    h("p", {}, "Open that file, edit it and save. This page takes in what you change. The file may say who is sick, so keep it private."),
    list(answer.notes));
}
