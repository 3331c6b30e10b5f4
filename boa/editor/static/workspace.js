// What a roster and a timetable share: the bar, the headline, the findings and the faults.

import { button, field, fill, h, list, number } from "./dom.js";
import { ExamBoard } from "./exams.js";
import { exportDialog, nextWorkbook, publishedPicker } from "./files.js";
import { act, send } from "./server.js";
import { WardBoard } from "./ward.js";

const BOARDS = { ward: WardBoard, exams: ExamBoard };
const TIMES = [["", "the usual time"], [60, "1 minute"], [300, "5 minutes"], [1800, "30 minutes"]];
const FOLDED = ["drawback"];
const FIRST_FINDINGS = 40;

const link = (words, href) => h("a", { href, target: "_blank", rel: "noopener" }, words);

export class Workspace {
  constructor() {
    this.title = h("h1");
    this.undo = button("Undo", () => act("undo"));
    this.redo = button("Redo", () => act("redo"));
    this.time = h("select", { "aria-label": "How long to solve" },
      TIMES.map(([value, words]) => h("option", { value }, `for ${words}`)));
    this.solve = button("Solve", () => act("solve", { seconds: +this.time.value || null }),
      { className: "main" });
    this.stop = button("Stop", () => send("stop"), { className: "main" });
    this.day = h("input", { type: "date" });
    this.clock = h("input", { type: "time", "aria-label": "Time of day, if not midnight" });
    this.sinceField = h("fieldset", {
      onkeydown: (event) => event.key === "Enter" && this.changeFrom(),
      // Not on each change, since every digit of a year is one.
      onfocusout: () => this.changeFrom(),
    }, field("May change from", this.day), this.clock);
    this.export = button("Export…", () => exportDialog("export", this.view.plan));
    this.publish = button("Publish…", () => exportDialog("publish", this.view.plan));
    this.menu = h("div", { className: "menu", onclick: () => (this.more.open = false) });
    this.more = h("details", { className: "more" }, h("summary", {}, "More"), this.menu);
    this.headline = h("div", { id: "headline", role: "status" });
    this.progress = h("div", { id: "progress", hidden: true });
    this.faults = h("section", { className: "faults", role: "alert", hidden: true });
    this.notes = h("div", { id: "notes" });
    this.findings = h("div", { id: "findings" });
    this.main = h("main", { className: "work" });
    this.folded = new Set(FOLDED);
    this.element = h("div", { className: "workspace" },
      h("header", {}, this.title, this.undo, this.redo, this.solve, this.stop, this.time,
        this.sinceField, h("span", { className: "gap" }), this.export, this.publish, this.more),
      this.headline, this.progress, this.faults, this.main);
  }

  show(view, solving) {
    const { plan } = (this.view = view);
    fill(this.title, view.name).title = view.path;
    this.undo.title = view.undo ? `Undo: ${view.undo} (Ctrl+Z)` : "";
    this.redo.title = view.redo ? `Redo: ${view.redo} (Ctrl+Y)` : "";
    this.faults.hidden = !view.faults.length;
    fill(this.faults,
      h("h2", {}, `${view.name} cannot be used as it is`),
      h("p", {}, "Mend these in your spreadsheet program and save. This page will follow, and " +
        "your work here is kept."),
      list(view.faults));
    this.main.hidden = !this.faults.hidden;
    this.sinceField.hidden = !plan?.published;
    this.showMenu(view);
    this.showSolving(solving);
    if (!plan) return;
    if (!this.sinceField.contains(document.activeElement)) {
      [this.day.value, this.clock.value] = (plan.since ?? "T").replace("00:00", "").split("T");
    }
    fill(this.notes, list([...view.notes, ...plan.notes]));
    this.showHeadline(plan);
    if (!this.board) {
      this.board = new BOARDS[plan.kind]();
      fill(this.main, this.board.element, h("aside", {}, this.board.panel, this.notes, this.findings));
    }
    this.board.show(plan);
    this.showFindings(plan);
  }

  showSolving(status) {
    if (!this.view) return;
    const { plan, faults, undo, redo } = this.view;
    const idle = Boolean(plan && !faults.length && !status);
    const hadFocus = [this.solve, this.stop].includes(document.activeElement);
    this.solve.hidden = !(this.stop.hidden = this.progress.hidden = !status);
    this.headline.hidden = !idle;
    this.undo.disabled = !(idle && undo);
    this.redo.disabled = !(idle && redo);
    this.solve.disabled = this.time.disabled = this.sinceField.disabled = !idle;
    this.export.disabled = this.publish.disabled = !idle || plan.empty;
    if (hadFocus) (status ? this.stop : this.solve).focus();
    if (!status) return;
    const share = status.share === null ? {} : { value: status.share };
    fill(this.progress, h("progress", { "aria-label": "Solving", ...share }), status.words);
  }

  showHeadline(plan) {
    const isShort = !plan.empty && plan.shortcomings;
    const changes = plan.groups.find((group) => group.severity === "change");
    let words = isShort ? `✗ Not ready. ${plan.shortcomings}` : "✓ No hard rule is broken.";
    if (!isShort && plan.kind === "ward") words = "✓ Every must is kept, and cover has no gap.";
    if (plan.empty) words = `There is no ${plan.noun} yet. Press Solve to make one.`;
    this.headline.className = plan.empty ? "" : isShort ? "bad" : "good";
    fill(this.headline, h("strong", {}, words),
      !plan.empty && h("span", {}, `Cost ${number(plan.cost)}`),
      plan.published && h("span", {}, changes ? "Changed since it was published" : "As published"),
      h("span", {}, plan.size),
      plan.empty && this.view.learned && link("See what was learned", "learned/rosters"));
  }

  showFindings(plan) {
    const line = (finding) => {
      const show = this.board.pointerTo(finding);
      return h("li", {}, show ? button(finding.sentence, show, { className: "link" }) : finding.sentence);
    };
    fill(this.findings, plan.groups.map(({ severity, heading, count, findings }) => {
      const lines = h("ul", {}, findings.slice(0, FIRST_FINDINGS).map(line));
      const all = button(`Show ${number(findings.length - FIRST_FINDINGS)} more`, () => {
        fill(lines, findings.map(line));
        all.remove();
      });
      const ontoggle = ({ target }) => this.folded[target.open ? "delete" : "add"](severity);
      return h("details", { className: severity, open: !this.folded.has(severity), ontoggle },
        h("summary", {}, `${heading}: ${number(count)}`), lines,
        findings.length > FIRST_FINDINGS && all);
    }));
  }

  showMenu({ learned, searched, plan }) {
    fill(this.menu,
      learned && link("What was learned from the past rosters", "learned/rosters"),
      searched && link("What the last solve learned", "learned/search"),
      plan && button(`Open a published ${plan.noun}…`, publishedPicker),
      plan?.kind === "ward" && !plan.empty && button("Write next month’s workbook", nextWorkbook),
      button("Close this workbook", () => act("close")));
  }

  changeFrom() {
    const since = this.day.value ? `${this.day.value}T${this.clock.value || "00:00"}` : null;
    if (since !== this.view.plan.since) act("change_from", { since });
  }

  shortcut(event) {
    const key = event.key?.toLowerCase();
    const isElsewhere = event.target.closest("input, dialog");
    if (!(event.ctrlKey || event.metaKey) || isElsewhere || !["z", "y"].includes(key)) return;
    event.preventDefault();
    act(key === "y" || event.shiftKey ? "redo" : "undo");
  }
}
