// Learning a ward from past rosters: choose them, check what was read, and learn.

import { button, counted, field, fill, form, h, list, upload } from "./dom.js";
import { marking } from "./marking.js";
import { act, send } from "./server.js";

const WORDS = {
  work: "Work", off: "Day off", leave: "Leave", sick: "Sickness",
  swap: "Swap the names and the duties",
  use: "Use it", skip: "Pass over it",
  person: "A person", staff: "On the staff", left: "Has left",
};
const TOPICS = {
  "sheet": "Sheets",
  "unread cells": "Cells that were not read",
  "grid": "The dates of each roster",
  "last day": "The last day that is fully planned",
  "code": "What the codes mean",
  "code under a row": "Codes in the spare rows under a person",
  "row": "People",
};

const PLACES = ["sheet", "unread cells", "grid"];

export function learning() {
  const rosters = h("input", {
    type: "file", multiple: true, required: true, accept: ".xlsx,.xlsm,.xls,.ods,.csv",
  });
  const said = h("div", { role: "status" });

  async function begin(files) {
    fill(said, "Reading…");
    const reading = await read({ files });
    fill(said, reading.faults && faults(reading.faults));
    if (!reading.faults) check(files, reading);
  }

  return h("section", { onrosters: (event) => begin(event.detail) },
    h("h2", {}, "Learn from past rosters"),
    h("p", {}, "Choose about three months, just as they are saved. boa shows what it read, and then " +
      "learns your cover, rules and style, and sets up the next month."),
    form(async () => begin(await Promise.all([...rosters.files].map(upload))),
      field("Past rosters", rosters), h("button", { className: "main" }, "Read")),
    said);
}

const read = (args) => send("read_rosters", args).catch((error) => ({ faults: [error.message] }));

const keyOf = ({ topic, subject }) => `${topic}: ${subject}`;

const faults = (lines) => h("div", { className: "faults" }, list(lines));

function check(files, first) {
  const body = h("div", { className: "reading-body" });
  const foot = h("div", { className: "reading-foot" });
  const title = "Check what boa read";
  const box = h("dialog", { className: "reading", "aria-label": title, onclose: () => box.remove() },
    h("h2", {}, title), body, foot);
  // A question stays in its place once it is answered. Each has its words and its points' keys.
  const asked = [];
  let reading = first;
  let turn = Promise.resolve();

  // Answers go one at a time, each on top of the last that fitted.
  function answer(changes) {
    const isChanged = (old) => changes.some((c) => keyOf(c) === keyOf(old));
    turn = turn.then(async () => {
      const answers = [...reading.answers.filter((old) => !isChanged(old)), ...changes];
      const again = await read({ files, answers });
      if (!again.faults) reading = again;
      draw(again.faults);
      return again.faults;
    });
    return turn;
  }

  // Every point about a place begins with the name of its sheet.
  function show(point) {
    const sheet = reading.points.findLast((each) => each.topic === "sheet" &&
      (each === point || point.subject.startsWith(`${each.subject}, `)));
    const say = (words) => {
      const { topic, subject } = point.topic === "unread cells" ? point : sheet;
      return answer([{ topic, subject, answer: words }]);
    };
    marking(files, sheet, point, say);
  }

  async function learn() {
    await turn;
    fill(foot, h("span", { role: "status" }, "Learning, and testing it on your last four weeks…"));
    if (await act("learn", { files, answers: reading.answers }, draw)) box.close();
  }

  function draw(refusals) {
    const [top, focused] = [body.scrollTop, document.activeElement?.ariaLabel];
    const points = new Map(reading.points.map((point) => [keyOf(point), point]));
    const placed = () => new Set(asked.flatMap(({ keys }) => keys));
    for (const { words, points: own } of reading.questions) {
      const known = placed();
      const keys = own.map(keyOf).filter((key) => !known.has(key));
      if (keys.length) asked.push({ words: own.length > 1 && words, keys });
    }
    const questions = asked.map(({ words, keys }) => ({ words, own: keys.map((key) => points.get(key)).filter(Boolean) }))
      .filter(({ own }) => own.length);
    const open = questions.filter(({ own }) => own.some((point) => point.is_open));
    const guesses = guessesAt(reading.points);
    const shown = placed();
    const settled = (topic) => reading.points.filter((point) => point.topic === topic && !shown.has(keyOf(point)));
    fill(body,
      first.kept && h("p", {}, `Your earlier answers are filled in, from ${first.kept}.`),
      questions.length > 0 && [h("h3", {}, "Questions"), questions.map(({ words, own }) =>
        (words ? group(words, own, answer, show) : table(own, answer, show)))],
      reading.roster && lastWeeks(reading.roster),
      Object.entries(TOPICS).map(([topic, heading]) => part(heading, settled(topic), answer, show)),
      reading.notices.length > 0 && [h("h3", {}, "Notes"), list(reading.notices)]);
    fill(foot,
      refusals && faults(refusals),
      button("Learn", learn, { className: "main", disabled: open.length > 0 }),
      guesses.length > 0 && button("Every guess is right", () => answer(guesses)),
      button("Cancel", () => box.close()),
      h("span", { role: "status" }, open.length ? `${counted(open.length, "question")} to answer` : ""));
    body.scrollTop = top;
    [...body.querySelectorAll("[aria-label]")].find((each) => each.ariaLabel === focused)?.focus();
  }

  document.body.append(box);
  draw();
  box.showModal();
}

const guessesAt = (points) => points.filter((point) => point.is_open && point.guess)
  .map(({ topic, subject, guess }) => ({ topic, subject, answer: guess }));

const sayer = ({ topic, subject }, answer) => (words) => answer([{ topic, subject, answer: words }]);

// Each member shows its guess, so that only the wrong ones need a touch.
function group(words, points, answer, show) {
  const guesses = guessesAt(points);
  const member = (point) => h("div", { title: point.question },
    h("b", {}, point.subject), controls({ ...point, is_open: false }, sayer(point, answer), true),
    h("small", {}, point.detail));
  return h("fieldset", { className: guesses.length ? "open" : "" },
    h("legend", {}, words),
    PLACES.includes(points[0].topic) ? table(points, answer, show) : h("div", { className: "members" }, points.map(member)),
    guesses.length > 0 && h("p", {},
      button(guesses.length < points.length ? "The rest are right" : "Yes", () => answer(guesses), { "aria-label": `Yes: ${words}` }),
      " First change any that is wrong."));
}

const part = (heading, points, answer, show) =>
  points.length > 0 && [h("h3", {}, heading), table(points, answer, show)];

function table(points, answer, show) {
  const line = (point) => {
    return h("tr", { className: point.is_open ? "open" : "" },
      h("th", {}, point.subject),
      h("td", {}, controls(point, sayer(point, answer)), PLACES.includes(point.topic) &&
        button("Show the sheet", () => show(point), { "aria-label": `Show ${point.subject}` })),
      h("td", {}, point.question && h("div", {}, point.question), point.topic !== "sheet" && h("small", {}, point.detail)));
  };
  return h("table", { className: "points" }, points.map(line));
}

function controls(point, say, isBrief = false) {
  const now = point.is_open ? "" : point.answer || point.guess;
  const typed = (what, value, placeholder, onchange) => h("input", {
    value, placeholder, "aria-label": `${what} of ${point.subject}`,
    onchange: (event) => onchange(event.target.value.trim()),
  });
  const choice = (value, choices = point.choices) =>
    h("select", { "aria-label": `${point.topic} ${point.subject}`, onchange: (event) => say(event.target.value) },
      !choices.includes(value) && h("option", { value, selected: true },
        value && PLACES.includes(point.topic) ? "As you marked it" : value || guessed(point)),
      choices.map((each) => h("option", { value: each, selected: each === value }, wordFor(point, each))));
  if (point.topic === "last day") {
    return h("input", { type: "date", value: now, "aria-label": "Last day", onblur: ({ target }) => target.value !== now && say(target.value) });
  }
  if (point.topic === "grid") {
    const month = point.choices.includes(now) ? "" : now;
    return [choice(month ? "use" : now, ["use", "skip"]), typed("Month", month, "month (2027-01), or first day", say)];
  }
  if (point.topic === "row") return withNamesakes(choice(now), point);
  if (point.topic !== "code") return choice(now);
  // boa reads an answer back as its guess, with the times and the family that follow from it.
  const [, meaning, times = "", family = ""] = point.guess.match(/^(\w+)(?: (\d\S+))?(?: like (.*))?$/);
  const work = (when, like) => say(["work", when, like && `like ${like}`].filter(Boolean).join(" "));
  return [
    choice(now && meaning),
    now && meaning === "work" && (point.answer || !isBrief) && [
      typed("Times", times, "times", (when) => work(when, family)),
      typed("Family", family, "a kind of", (like) => work(times, like || point.subject)),
    ],
  ];
}

// The other people are listed only once it is opened, since there may be hundreds of such lists.
function withNamesakes(select, point) {
  const add = () => {
    const names = [...document.querySelectorAll(".reading div.weeks th:first-child")]
      .map((cell) => cell.textContent).filter((name) => name !== point.subject);
    select.append(h("optgroup", { label: "The same person as" },
      names.sort().map((name) => h("option", { value: `same as ${name}` }, name))));
  };
  select.addEventListener("focus", add, { once: true });
  return select;
}

const wordFor = ({ topic }, answer) =>
  (topic === "code" && answer === "skip" ? "Learn nothing from it" : WORDS[answer] ?? answer);

const guessed = (point) =>
  (point.guess ? `Choose (guess: ${wordFor(point, point.guess.replace(/^work .*/, "work"))})` : "Choose");

function lastWeeks({ days, rows }) {
  const tone = (family) => (family > 0 ? `family-${(family - 1) % 6}` : ["", "absent", "away"][-family]);
  const row = ({ name, codes, families }) => h("tr", {},
    h("th", {}, name), codes.map((code, at) => h("td", { className: tone(families[at]) }, code)));
  return [
    h("h3", {}, "The last weeks, as boa reads them"),
    h("p", {}, "Shifts of one family have one colour. White is a day off, and a hatched day is not known."),
    h("div", { className: "weeks", tabIndex: 0 },
      h("table", {}, h("tr", {}, h("td"), days.map((day) => h("th", {}, day))), rows.map(row))),
  ];
}
