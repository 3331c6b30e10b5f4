// A timetable: periods by rooms, and beside it the search and the chosen exam.

import { button, counted, field, fill, h, list, number } from "./dom.js";
import { act, ask } from "./server.js";

const MOST_MATCHES = 50;
const MOST_SAID = 12;
const LEGEND = [["pinned", "pinned"], ["broken", "breaks a hard rule"], ["changed", "changed since published"]];
const signed = (value) => (value > 0 ? "+" : "") + number(value);

export class ExamBoard {
  constructor() {
    this.table = h("table", { "aria-label": "Timetable" });
    this.search = h("input", { type: "search", oninput: () => this.find() });
    this.matches = h("div", { id: "matches", "aria-live": "polite" });
    this.about = h("div");
    this.moves = h("div", { id: "answer" });
    this.panel = h("section", { id: "selection" },
      field("Find an exam or a student", this.search), this.matches, this.about, this.moves);
    this.element = h("div", { className: "board exams" },
      h("div", { className: "scroll" }, this.table),
      h("p", { className: "legend" },
        LEGEND.map(([mark, words]) => h("span", {}, h("i", { className: `cell ${mark}` }), words)),
        h("span", {}, "Choose an exam to see where else it could go")));
    this.found = new Set();
  }

  show(plan) {
    this.plan = plan;
    this.exams = new Map(plan.exams.map((exam) => [exam.name, exam]));
    this.broken = plan.groups.find((group) => group.severity === "broken")?.findings ?? [];
    this.said = plan.groups.filter(({ severity }) => ["broken", "gap", "change", "notice"].includes(severity));
    this.build();
    this.choose(this.chosen, false);
    if (this.search.value) this.find();
  }

  build() {
    const { periods, rooms, exams } = this.plan;
    const isRoomless = exams.some((exam) => exam.period >= 0 && "" in exam.rooms);
    const columns = [...rooms, ...(isRoomless || !rooms.length ? [{ name: "" }] : [])];
    const places = new Map(columns.map((room, at) => [room.name, at]));
    const cells = periods.map(() => columns.map(() => h("td")));
    const unplaced = h("td", { colSpan: columns.length, className: "unplaced" });
    const atFault = new Set(this.broken.flatMap((finding) => finding.subjects));
    this.chips = [];
    for (const exam of exams) {
      const marks = { pinned: exam.pinned, broken: atFault.has(exam.name), changed: exam.changed };
      const shown = LEGEND.filter(([mark]) => marks[mark]);
      const parts = exam.period < 0 ? [["", exam.students]] : Object.entries(exam.rooms);
      for (const [room, students] of parts) {
        const chip = button([exam.name, " ", h("small", {}, students)], () => this.choose(exam.name, false), {
          className: ["cell chip", ...shown.map(([mark]) => mark)].join(" "),
          title: [exam.title || exam.name, ...shown.map(([, words]) => words)].join(", "),
        });
        this.chips.push([exam.name, chip]);
        (exam.period < 0 ? unplaced : cells[exam.period][places.get(room)]).append(chip);
      }
    }
    const row = (name, own) => h("tr", {}, h("th", { scope: "row" }, name), own);
    const heading = ({ name, seats }) => h("th", { scope: "col" },
      name || (rooms.length ? "No room" : "Exams"), name && h("small", {}, counted(seats, "seat")));
    fill(this.table,
      h("thead", {}, h("tr", {}, h("th", {}, "Period"), columns.map(heading))),
      h("tbody", {}, unplaced.hasChildNodes() && row("No period", unplaced),
        periods.map((name, at) => row(name, cells[at]))));
  }

  highlight() {
    for (const [name, chip] of this.chips) {
      chip.ariaPressed = String(name === this.chosen);
      chip.classList.toggle("found", this.found.has(name));
    }
  }

  pointerTo({ subjects }) {
    const name = subjects.find((subject) => this.exams.has(subject));
    return name && (() => this.choose(name));
  }

  async find(most = MOST_MATCHES) {
    const words = this.search.value.trim();
    const isWanted = () => words === this.search.value.trim();
    const answer = words ? await ask("find", { words, most }, isWanted) : { exams: [], students: [], count: 0 };
    if (!answer) return;
    const { exams, students, count } = answer;
    const link = (name) => {
      const when = this.plan.periods[this.exams.get(name).period] ?? "no period";
      return button(`${name}, ${when}`, () => this.choose(name), { className: "link" });
    };
    const inOrder = (names) => names.toSorted((a, b) => this.exams.get(a).period - this.exams.get(b).period);
    const student = ({ name, exams: own }) => h("details", { open: count === 1 },
      h("summary", {}, `Student ${name}`), list(inOrder(own).map(link)));
    fill(this.matches,
      words && h("p", {}, `${counted(exams.length, "exam")} and ${counted(count, "student")}`),
      list(exams.slice(0, most).map(link)), students.map(student),
      Math.max(count, exams.length) > most && button("Show more", () => this.find(most * 4)));
    this.found = new Set([...exams, ...(count === 1 ? students[0].exams : [])]);
    this.highlight();
  }

  post({ period, room, names, roles, lacking }) {
    const duty = (leaves) => h("select", {
      "aria-label": `Duty of ${leaves}`,
      onchange: ({ target }) => act("duty", { period, leaves, takes: target.value }).then(() => (target.value = leaves)),
    }, this.plan.invigilators.map((one) => h("option", { value: one, selected: one === leaves }, one)));
    return h("p", {}, `${room || "Invigilators"}: `, names.map((name) => [duty(name), roles[name] && ` as ${roles[name]} `]).flat(),
      lacking.length > 0 && h("strong", {}, ` Lacking: ${lacking.join(", ")}`));
  }

  async choose(name, scroll = true) {
    if (name !== this.chosen) this.room = "";
    const exam = this.exams.get((this.chosen = name));
    const asked = (this.asked = {});
    this.highlight();
    fill(this.about);
    fill(this.moves);
    if (!exam) return;
    if (scroll) this.chips.find(([own]) => own === name)[1].scrollIntoView({ block: "center", inline: "center" });
    const own = this.said.flatMap(({ severity, findings }) =>
      findings.filter(({ subjects }) => subjects.includes(name)).map((one) => ({ ...one, severity })));
    const clash = (severity) => own.some((one) => one.rule === "clashes" && one.severity === severity);
    const onchange = ({ target }) => {
      this.room = target.value;
      this.choose(name, false);
    };
    const room = h("select", { "aria-label": "Room to move to", onchange },
      h("option", { value: "" }, "Move to any room"),
      this.plan.rooms.map((one) => h("option", { value: one.name, selected: one.name === this.room }, one.name)));
    const duties = h("div");
    fill(this.about, h("h2", {}, [name, exam.title].filter(Boolean).join(": ")),
      h("p", {}, h("strong", {}, this.plan.periods[exam.period] ?? "No period"), `, ${counted(exam.students, "student")}`),
      exam.details && h("p", {}, exam.details),
      list(own.slice(0, MOST_SAID).map(({ severity, sentence }) => (severity === "broken" ? "✗ " : "") + sentence)),
      (exam.period >= 0 || exam.pinned) && button(exam.pinned ? "Unpin" : "Pin",
        () => act("pin", { exam: name, pinned: !exam.pinned })),
      clash("broken") && button("Accept the clash", () => act("accept", { exam: name }),
        { title: "Its students take the other sittings that boa offers" }),
      clash("notice") && button("Refuse the clash", () => act("accept", { exam: name, accepted: false })),
      duties, this.plan.rooms.length > 0 && room);
    fill(this.moves, h("p", {}, "Trying every period…"));
    const isWanted = () => asked === this.asked;
    const staffed = this.plan.invigilators.length > 0 && (await ask("duties", { exam: name }, isWanted));
    if (staffed) fill(duties, staffed.duties.map((post) => this.post(post)));
    const answer = await ask("where", { exam: name, room: this.room }, isWanted);
    if (!answer) return;
    const costOf = ({ change, highWishes }) =>
      [signed(change), highWishes !== 0 && h("div", {}, h("strong", {}, `${signed(highWishes)}\u00a0high`))];
    const rows = (move) => [
      h("tr", { className: move.current ? "now" : move.broken.length ? "barred" : "possible" },
        h("th", { scope: "row", title: move.rooms.join(", ") }, move.broken.length ? "✗ " : "✓ ", move.period),
        [move.clashes, move.backToBacks, move.current ? "now" : costOf(move)].map((v) => h("td", {}, v)),
        h("td", {}, this.plan.periods.indexOf(move.period) >= this.plan.past && button("Move", () => act("move", { exam: name, period: move.period, room: room.value }),
          { "aria-label": `Move to ${move.period}`, title: move.broken.join("\n") }))),
      (move.broken.length > 0 || move.shortOfStaff) && !move.clashes &&
        h("tr", { className: "why" }, h("td", { colSpan: 5 }, move.broken[0] ?? "Invigilators would be short.")),
    ];
    const headings = ["Period", "Clashes", "Back to back", "Cost", ""];
    fill(this.moves, h("table", { className: "moves", "aria-label": "Where else it could go" },
      h("thead", {}, h("tr", {}, headings.map((words) => h("th", { scope: "col" }, words)))),
      h("tbody", {}, answer.moves.map(rows))));
  }
}
