// Beside a roster: what the selected cells hold, what can be done to them, and answers.

import { button, counted, field, fill, form, h, list } from "./dom.js";
import { act, ask } from "./server.js";

const SIGNS = { broken: "✗ ", wish: "", drawback: "Not ideal: " };
const MOST_WAYS = 8;

export class WardPanel {
  constructor(board) {
    this.board = board;
    this.about = h("div");
    this.answer = h("div", { id: "answer", "aria-live": "polite" });
    this.request = h("input", {
      placeholder: "like off, not N, would like E",
      oninput: () => (this.typedFor ??= board.block),
      onblur: () => this.setRequest(),
    });
    const enter = () => {
      this.setRequest();
      board.grid.cell.focus();
    };
    this.requestForm = form(enter, field("Request", this.request), h("button", {}, "Set"));
    this.requestForm.className = "inline";
    this.questions = h("div");
    this.element = h("section", { id: "selection" },
      this.about, this.requestForm, this.questions, this.answer);
  }

  // Only what was typed counts, and it goes to the cells for which it was typed.
  setRequest() {
    if (this.typedFor) act("request", { ...this.typedFor, words: this.request.value });
    this.typedFor = null;
  }

  show() {
    const { plan, grid, places } = this.board;
    const [row, day] = grid.at;
    const subject = JSON.stringify([grid.at, grid.anchor]);
    const isNewSubject = subject !== this.subject;
    if (isNewSubject || plan !== this.plan) this.asked = fill(this.answer) && null;
    Object.assign(this, { subject, plan });
    const { date, label } = plan.days[day];
    this.requestForm.hidden = row >= plan.names.length;
    if (this.requestForm.hidden) return this.showCover(plan.cover[row - plan.names.length], day);

    const [name, cell, isOne] = [plan.names[row], plan.cells[row][day], places.length === 1];
    if (isNewSubject || document.activeElement !== this.request) {
      this.request.value = isOne ? (cell.request ?? "") : "";
    }
    const shift = plan.shifts.find(({ code }) => code === cell.text);
    const duties = plan.shifts.filter((own) => own.duties.length === 1 && !own.deleted);
    const beside = duties.filter((own) => shift?.duties.every((code) => own.beside.includes(code)))
      .filter((own) => own.code !== cell.missed);
    const several = isOne && shift?.duties.length > 1 ? shift.duties : [];
    const key = (words, press, title = "") => button(words, () => {
      press();
      grid.cell.focus({ preventScroll: true });
    }, { title });
    const put = (words, text, title) => key(words, () => this.board.typed(text), title);
    const withdraw = (action, ...facts) => places.some(([at, on]) => facts.some((fact) => plan.cells[at][on][fact])) &&
      key(`Withdraw ${action}`, () => act(action, this.board.block));
    const totals = Object.entries(plan.totals).filter(([, column]) => column[row]);
    const found = this.board.findingsAt(grid.at).map((one) => SIGNS[one.severity] + one.sentence);
    fill(this.about,
      h("h2", {}, isOne ? `${name}, ${label}` : counted(places.length, "cell")),
      isOne && h("p", {}, h("strong", {}, shift?.name ?? (cell.text || "Off")),
        cell.missed && !cell.part && `, in place of ${cell.missed}`, cell.pinned && `, pinned to ${cell.pinned}`,
        cell.was && `, published as ${cell.was}`, h("br"),
        cell.part && [`Away for part of the day: ${cell.part}`, cell.missed && `. She misses ${cell.missed}.`, h("br")],
        h("small", {}, totals.map(([heading, column]) => `${heading}: ${column[row]}`).join(" · "))),
      isOne && list(found),
      h("div", { className: "keys" },
        duties.map((own) => put(own.code, own.code, own.name)), put("off", ""),
        beside.map((own) => put(`+${own.code}`, `+${own.code}`, `Add ${own.name}`)),
        [...plan.absences, ...several.map((code) => `sick ${code}`)].map((words) => put(words, words)),
        key(this.board.isPinned ? "Unpin" : "Pin", () => this.board.togglePin()),
        withdraw("absence", "absence", "part"), withdraw("request", "request")));

    const why = isOne && !plan.empty && cell.refused && (() => this.ask("why", { name, day: date }));
    const dutiesOf = (code) => plan.shifts.find((own) => own.code === code)?.duties ?? [];
    const left = dutiesOf(cell.missed ?? (shift ? "" : cell.was));
    const coverable = isOne ? [...left, ...dutiesOf(cell.text)] : [];
    const covering = (code) => button(coverable.length > 1 ? `Who can cover ${code}?` : "Who can cover?",
      () => this.ask("cover", { day: date, shift: code, instead_of: left.includes(code) ? "" : name }));
    const sets = places.map(([, on]) => dutiesOf(plan.cells[row][on].text)).filter((own) => own.length > 1);
    this.obvious = why;
    fill(this.questions,
      why && button("Why was it refused?", why), coverable.map(covering),
      !plan.empty && ["", ...new Set(sets.flat())].map((only) => this.swapping(name, only)));
  }

  showCover({ code, counts, missing }, day) {
    const { date, label } = this.plan.days[day];
    const cover = () => this.ask("cover", { day: date, shift: code });
    this.obvious = cover;
    fill(this.about, h("h2", {}, `${code} on ${label}`),
      h("p", {}, `${counts[day]} on duty. `,
        missing[day] > 0 && h("strong", {}, `✗ Minimum cover is short by ${missing[day]}.`)));
    fill(this.questions, button("Who can cover?", cover));
  }

  swapping(name, only) {
    const { names, days } = this.plan;
    const dates = [...new Set(this.board.places.map(([, day]) => days[day].date))];
    const others = names.filter((other) => other !== name);
    const onchange = ({ target: { value: other } }) =>
      other && this.ask("swap", { one: name, other, days: dates, only });
    const label = only ? `Swap only ${only} with` : "Swap with";
    return h("select", { "aria-label": label, onchange },
      h("option", { value: "" }, `${label}…`),
      others.map((other) => h("option", { value: other }, other)));
  }

  // A count asks who can cover, and a refused request asks why. It says whether it asked.
  askTheObvious() {
    return Boolean(this.obvious && this.obvious());
  }

  async ask(question, args) {
    const asked = (this.asked = {});
    fill(this.answer, h("p", {}, "Working it out…"));
    const answer = await ask(question, args, () => asked === this.asked);
    if (!answer) return asked === this.asked && fill(this.answer);
    const doing = (words, action, args) => button(words, () => {
      act(action, args);
      this.board.grid.cell.focus();
    });
    const folded = (words, content) => h("details", {}, h("summary", {}, words), content);
    // A list of several people is for choosing among them, and the last resort must stay in sight.
    const drawbacks = (details) => question === "cover" && details.length > 1 ?
      folded(counted(details.length, "drawback"), list(details)) : list(details);
    const way = ({ sentence, details, cells, sound }) => h("li", {},
      doing(sound ? "Do this" : "Do it anyway", "paste", { cells }), sentence, drawbacks(details));
    const booking = (one) => h("li", {}, doing("Book", "book_agency", one.arguments), one.sentence);
    const [first, rest] = [answer.ways.slice(0, MOST_WAYS), answer.ways.slice(MOST_WAYS)];
    return fill(this.answer, h("p", {}, h("strong", {}, answer.sentence)),
      h("ol", {}, first.map(way)),
      rest.length > 0 && folded(`${rest.length} more`, h("ol", {}, rest.map(way))),
      answer.agency?.length > 0 && [h("p", {}, "As a last resort:"), h("ol", { className: "agency" }, answer.agency.map(booking))],
      answer.cannot.length > 0 && folded(question === "cover" ? `${answer.cannot.length} cannot` : "Why not", list(answer.cannot)));
  }
}
