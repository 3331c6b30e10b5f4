"""The pages of docs/reference, made from the code's own declarations.

They are committed, so that the manual can be read in the repository too.
"""

import inspect
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any, Literal, get_args, get_origin
from unittest.mock import patch

from sphinx.pycode import ModuleAnalyzer
from typer.main import get_command

import boa
from boa.cli.main import app
from boa.domains.formats import write_example
from boa.model.rules import built_in_rules
from boa.tables.book import Book

Blocks = Iterator[str]

DOMAINS = {
    "ward": "Wards",
    "exam": "Exams",
    "weekly": "Weekly wards",
    "mall": "Malls",
    "cover": "Set covering",
}
RETURNED = (
    "model.score.Score",
    "model.findings.Finding",
    "model.findings.Severity",
    "search.result.SearchResult",
    "search.records.Progress",
    "runs.saved.SavedRun",
    "knowledge.explanation.Explanation",
    "office.record.Record",
    "domains.ward.learning.ward.LearnedWard",
    "domains.ward.daily.working_roster.WorkingRoster",
    "domains.ward.daily.effects.Effect",
    "domains.ward.daily.covering.Covering",
    "domains.ward.daily.swapping.Swap",
    "domains.ward.daily.refusals.Refusal",
    "domains.ward.daily.staffing.Staffing",
    "domains.exam.day.papers.ExamDay",
    "domains.exam.questions.moves.Move",
    "domains.exam.questions.fewest_days.FewestDays",
)
"""Classes that users are handed, and never import."""
MEMBERS = {
    "BOA": "ask tell",
    "LCS": "ask tell",
    "PyramidBOA": "ask tell network",
    "CustomProblem": "",
    "Settings": "",
    "Space": "kinds alphabets",
    "Network": "table marginals shares by_context entropy dependence most_probable query "
    "likelihood log_likelihood edges sampling_edges interactions origin "
    "to_pgmpy from_pgmpy export read",
    "Score": "costs findings shortfall steering hard soft notices shortcomings shareable",
    "SearchResult": "history networks timelines",
    "SavedRun": "",
    "Explanation": "explained patterns changes network effect suggest",
    "Record": "problem schedule do",
    "Pattern": "network stage kind tenth context after times agrees differs takes avoids odds fix "
    "sentence support agreeing searches than effect interval trials size stages items",
    "BoaSampler": "",
}
"""Those that are for users, where a class has others. By default, all that have a docstring."""

undescribed: list[str] = []


def write(docs: Path) -> list[str]:
    """Write every page, and name those that changed."""
    pages = {
        "ward-sheets": sheets_page("Ward sheets and columns", ward_sheets()),
        "ward-rules": ward_rules(),
        "exam-sheets": sheets_page("Exam sheets and columns", sheets("exams")),
        "exam-rules": exam_rules(),
        "other-sheets": sheets_page("Driver and mall sheets", other_sheets()),
        "commands": commands(),
        "actions": actions(),
        "parameters": parameters(),
        "building-rules": building_rules(),
        "python": python(),
    }
    changed = []
    for name, blocks in pages.items():
        path = docs / "reference" / f"{name}.md"
        note = "<!-- Made from the code by docs/site/build.py. Change the code, not this page. -->"
        text = "\n\n".join([note, *filter(None, blocks)]) + "\n"
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")
            changed.append(path.name)
    return changed


def described(text: str | None, what: str) -> str:
    if not text:
        undescribed.append(what)
    # Outside backticks, an option's hyphens would be set as a dash.
    code_or_option = r"`([^`]*)`|(?<![\w-])(--[a-z][a-z-]*)"
    return re.sub(code_or_option, r"`\1\2`", inspect.cleandoc(text or ""))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        plain = (" ".join(str(cell).replace("|", r"\|").split()) for cell in cells)
        return f"| {' | '.join(plain)} |"

    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


def coded(words: Iterable[object]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def figure(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,}".removesuffix(".0")
    return str(value)


def sheets_page(title: str, body: Blocks) -> Blocks:
    yield f"# {title}"
    yield (
        "Columns in **bold** must be there, and filled in. "
        "[Spreadsheets](../spreadsheets.md) says how dates, times and numbers may be typed."
    )
    yield from body


def sheets(kind: str, level: str = "##", more: Mapping[str, str] | None = None) -> Blocks:
    """Readers declare their columns as they read, so watch one read the example."""
    with TemporaryDirectory() as folder:
        write_example(kind, path := Path(folder) / kind)
        with patch.object(Book, "table", autospec=True, side_effect=Book.table) as reads:
            boa.load(path)
    calls = {call.args[1]: (call.args[2], call.kwargs) for call in reads.call_args_list}
    needed_first = sorted(calls.items(), key=lambda call: not call[1][1].get("required", True))
    for name, (columns, told) in needed_first:
        yield f"{level} {name.capitalize()}"
        about = described(told.get("about"), f"the {kind} sheet {name}")
        yield f"*{'Needed' if told.get('required', True) else 'Optional'}.* {about}"
        yield table(["Column", "What to type"], (column_row(c, kind, name) for c in columns))
        yield (more or {}).get(name, "")
        others = [f"{c.name}: {coded(c.aliases)}" for c in columns if c.aliases]
        others += [f"the sheet: {coded(told['aliases'])}"] if told.get("aliases") else []
        if others:
            lines = "\n".join(f"- For {other}" for other in others)
            yield f"<details><summary>Other names that boa knows</summary>\n\n{lines}\n\n</details>"


def column_row(column: Any, kind: str, sheet: str) -> tuple[str, str]:
    name = column.name.capitalize()
    about = described(column.about, f"the column {column.name} of the {kind} sheet {sheet}")
    return f"**{name}**" if column.required else name, about


def ward_sheets() -> Blocks:
    settings = resolve_name("boa.domains.ward.sheets.period:SETTINGS")
    rows = ((f"`{name}`", about) for name, about in settings.items())
    return sheets("ward", more={"ward": table(["Setting", "Value"], rows)})


def other_sheets() -> Blocks:
    for kind, title in (("drivers", "Drivers"), ("mall", "Malls")):
        yield f"## {title}"
        yield from sheets(kind, "###")


def ward_rules() -> Blocks:
    yield "# Ward rules and weights"
    yield (
        "Each rule is a row of [the sheet Rules](ward-sheets.md#rules). "
        "[Priorities and exceptions](../ward-rules.md) work alike for all of them."
    )
    yield from rules(resolve_name("boa.domains.ward.sheets.forms:FORMS"))
    yield from weights(resolve_name("boa.domains.ward.sheets.weights:DEFAULTS"))


def exam_rules() -> Blocks:
    yield "# Exam rules and weights"
    yield (
        "Each rule is a row of [the sheet Rules](exam-sheets.md#rules). "
        "It must hold, unless its priority makes it [a wish](../exam-sheets.md)."
    )
    yield from rules(resolve_name("boa.domains.exam.sheets.rules:FORMS"))
    yield from weights(resolve_name("boa.domains.exam.sheets.weights:DEFAULTS"))


def rules(forms: Mapping[str, Any]) -> Blocks:
    def row(name: str, form: Any) -> tuple[str, ...]:
        cells = form.example.items()
        example = "; ".join(f"{column.capitalize()} `{cell}`" for column, cell in cells)
        link = f"[More](#{name.replace(' ', '-')})" * bool(form.detail)
        return f"`{name}`", example, f"{described(form.about, f'the rule {name}')} {link}"

    yield "## Rules"
    yield table(["Rule", "Example", "Meaning"], (row(*each) for each in forms.items()))
    for name, form in forms.items():
        if form.detail:
            yield f"### {name}\n\n{inspect.cleandoc(form.detail)}"


def weights(defaults: Mapping[str, tuple[object, str]]) -> Blocks:
    yield "## Weights"
    yield "To change one, give it a row on the sheet Weights."
    rows = ((f"`{name}`", figure(cost), about) for name, (cost, about) in defaults.items())
    yield table(["Weight", "Default", "Paid for"], rows)


def commands() -> Blocks:
    yield "# Commands"
    yield "[The command line](../cli.md) explains what they share. Each has `--help`."
    group: Any = get_command(app)
    for name, command in group.commands.items():
        context = command.context_class(command, info_name=name)
        yield f"## boa {name}"
        yield described(command.help, f"boa {name}")
        pieces = " ".join(command.collect_usage_pieces(context))
        yield f"```text\nboa {name} {plainly(pieces)}\n```"
        helps = filter(None, (each.get_help_record(context) for each in command.params))
        rows = (
            (f"`{plainly(use)}`", described(plainly(t), f"boa {name} {use}")) for use, t in helps
        )
        yield table(["Argument or option", "Meaning"], rows)


def plainly(words: str) -> str:
    """Without the Python types, ranges and doubled marks that Typer adds."""
    types, ranges = r" <(?:path|str|int range|list\[\w+\])>", r"; [^];]*x[<>]=\d+|\s+\[x>=\d+\]"
    return re.sub(rf"[{{}}]|{types}|{ranges}|(?<=\.\.\.)\.\.\.", "", words)


def actions() -> Blocks:
    yield "# Actions"
    yield (
        "All that the editor can do is also offered as `boa do WORKBOOK ACTION NAME=VALUE...`, and "
        "in Python as `record.do(action, name=value)`. Arguments in brackets may be left out."
    )
    offered = {}
    for kind in ("ward", "exams"):
        with TemporaryDirectory() as folder:
            write_example(kind, path := Path(folder) / kind)
            with boa.open_record(path) as record:
                offered[kind] = {name: action_row(name, f) for name, f in record.actions().items()}
    ward, exams = (list(rows.values()) for rows in offered.values())
    shared = [row for row in ward if row in exams]
    yield f"## Wards and exams\n\n{table(_ACTION_HEADINGS, shared)}"
    for title, rows in (("Wards", ward), ("Exams", exams)):
        yield f"## {title}\n\n{table(_ACTION_HEADINGS, (r for r in rows if r not in shared))}"


_ACTION_HEADINGS = "Action", "Arguments", "What it does"


def action_row(name: str, action: Any) -> tuple[str, ...]:
    def usage(parameter: inspect.Parameter) -> str:
        word = "COLUMN" if parameter.kind is parameter.VAR_KEYWORD else parameter.name
        return word if parameter.default is parameter.empty else f"[{word}]"

    arguments = coded(map(usage, inspect.signature(action).parameters.values()))
    return f"`{name}`", arguments, described(action.__doc__, f"the action {name}")


def parameters() -> Blocks:
    yield "# Parameters"
    yield (
        "Change one with `--set NAME=VALUE`, or with `settings={...}` in `boa.solve`. "
        "[The default method on your own problem](../methods.md) has none."
    )
    yield f"## All problems\n\n{settings_table(boa.Settings)}"
    for domain, title in DOMAINS.items():
        settings = resolve_name(f"boa.domains.{domain}.settings:{domain.capitalize()}Settings")
        yield f"## {title}\n\n{settings_table(settings)}"


def settings_table(settings: Any) -> str:
    """Those that the class itself declares. A domain may only give one another default."""

    def row(name: str) -> tuple[str, ...]:
        field = settings.model_fields[name]
        about = attribute_doc(settings, name) or attribute_doc(boa.Settings, name)
        about = described(about, f"the parameter {settings.__name__}.{name}")
        if get_origin(field.annotation) is Literal:
            about += f" One of {coded(get_args(field.annotation))}."
        return f"`{name}`", figure(field.default), about

    own = [name for name in inspect.get_annotations(settings) if name in settings.model_fields]
    return table(["Parameter", "Default", "Meaning"], map(row, own))


def attribute_doc(owner: type, name: str) -> str:
    docs = ModuleAnalyzer.for_module(owner.__module__).find_attr_docs()
    return "\n".join(docs.get((owner.__name__, name), ()))


def building_rules() -> Blocks:
    yield "# Building rules"
    yield (
        "Each domain's default alphabet is a file in `rules/`. To try your own, copy it from here, "
        "edit it, and pass it with `--building-rules FILE`. "
        "[The solvers](../solvers.md) explains the keys."
    )
    for domain, title in DOMAINS.items():
        files = built_in_rules(domain)
        yield f"## {title}"
        yield f"```toml\n{files.pop('default').read_text(encoding='utf-8')}```"
        yield f"`--building-rules` also takes these by name: {coded(files)}." * bool(files)


def python() -> Blocks:
    yield "# Python"
    yield "The built site fills this page from the docstrings. In Python, use `help(boa.solve)`."
    yield "## boa"
    yield from map(api_entry, sorted((f"boa.{name}" for name in boa.__all__), key=str.casefold))
    yield "## What the calls return"
    yield from (api_entry(f"boa.{path}") for path in RETURNED)
    for package in ("boa.knowledge", "boa.study", "boa.report", "boa.optuna"):
        module = import_module(package)
        yield f"## {package}"
        own = (name for name in module.__all__ if name not in boa.__all__)
        yield from (api_entry(f"{package}.{n}") for n in own if callable(getattr(module, n)))


def api_entry(path: str) -> str:
    thing, name = resolve_name(path), path.rpartition(".")[2]
    described(thing.__doc__, path)
    lines = [f".. auto{'class' if inspect.isclass(thing) else 'function'}:: {path}"]
    if MEMBERS.get(name):
        lines.append(f"   :members: {', '.join(MEMBERS[name].split())}")
    elif inspect.isclass(thing) and name not in MEMBERS:
        foreign = (c.__name__ for c in thing.__mro__ if not c.__module__.startswith("boa."))
        lines += ["   :members:", f"   :inherited-members: {', '.join(foreign)}"]
    return "\n".join([f"### {name}", "", "```{eval-rst}", *lines, "```"])
