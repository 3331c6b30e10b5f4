// A ward's months, and the leave that lies ahead of them.

import { button, dialog, field, fill, form, h, refusal } from "./dom.js";
import { rows } from "./files.js";
import { act, ask } from "./server.js";

const inWords = (day) => new Date(`${day}T12:00`).toLocaleDateString("en-GB", { dateStyle: "medium" });
const dateBox = (value, required = true) => h("input", { type: "date", value, required });
const refusedIn = (element) => (...refused) => fill(element, h("div", { className: "faults" }, refusal(...refused)));

export function monthPicker(view) {
  const onchange = ({ target }) => {
    if (target.value) return act("open_month", { first: target.value });
    target.value = view.first;
    return datesDialog(view);
  };
  const option = ([first, last]) =>
    h("option", { value: first, selected: first === view.first }, `${inWords(first)} to ${inWords(last)}`);
  return [h("select", { "aria-label": "Month", onchange }, view.months.map(option), h("option", { value: "" }, "Other dates…")),
    button("Next month", () => act("next_month"))];
}

function datesDialog(view) {
  const [first, last, said] = [dateBox(view.first), dateBox(view.last), h("div")];
  const turn = async () =>
    (await act("open_month", { first: first.value, last: last.value }, refusedIn(said))) && body.closest("dialog").close();
  const body = dialog("Other dates", h("p", {}, "Shifts and leave stay on their dates, wherever a month begins and ends."),
    form(turn, field("First day", first), field("Last day", last), h("button", { className: "main" }, "Turn to these")), said);
}

export function absencesDialog({ plan }) {
  if (!plan) return;
  const choice = (names) => h("select", {}, names.map((name) => h("option", { value: name }, name)));
  const [who, words, first, last] = [choice(plan.names), choice(plan.absences), dateBox(""), dateBox("", false)];
  const [said, known] = [h("div"), h("div")];

  async function show() {
    const line = (own) => [own.who, own.words, inWords(own.first), inWords(own.last),
      button("Withdraw", () => set(own.who, own.first, own.last, ""))];
    fill(known, rows(["Who", "What", "From", "To", ""], (await ask("absences", {})).absences.map(line)));
  }

  async function set(name, from, to, what) {
    fill(said);
    await act("absence", { who: name, days: `${from} to ${to || from}`, words: what }, refusedIn(said));
    await show();
  }

  const adding = form(() => set(who.value, first.value, last.value, words.value),
    field("Who", who), field("What", words), field("From", first), field("To", last), h("button", { className: "main" }, "Add"));
  adding.className = "inline";
  dialog("Leave and other absences, from this month on", adding, said, known);
  show();
}
