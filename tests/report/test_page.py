import re

import pytest

import boa
from boa.report import render_report, write_report
from tests.report.results import NAMES, Awkward, rent, solved, weekly


def test_the_page_shows_the_schedule_its_cost_and_both_networks(browse, tmp_path):
    result = weekly(tmp_path)
    seen = browse(
        result,
        """return {
          cells: all(".sheet tbody tr").map((r) => [...r.cells].slice(1).map((c) => c.textContent)),
          total: shown("#total"),
          first: all("section")[0].id,
          build: shown("#build h3"),
          rebuild: shown("#rebuild h3"),
          drawn: all("img").every((image) => image.naturalWidth > 0),
          fetched: performance.getEntriesByType("resource").length,
          overflows: document.documentElement.scrollWidth > innerWidth,
        }""",
    )
    assert seen["cells"] == result.problem.grid(result.solution).cells
    assert seen["total"] == [f"{result.cost:,.0f}"]
    assert {"By stage", "Pathways"} <= set(seen["build"])
    assert {"Over time", "By phase", "By stage", "Pathways"} <= set(seen["rebuild"])
    assert (seen["first"], seen["drawn"]) == ("verdict", True)
    assert (seen["fetched"], seen["overflows"]) == (0, False)


def test_users_text_stays_text(browse):
    seen = browse(
        solved(Awkward(hard=NAMES, soft=NAMES, notices=NAMES)),
        """return {
          names: ["#verdict li", "#notices li", "#wishes li", ".sheet tbody th"].map(shown),
          bold: all("b").length,
          title: document.title,
          drawn: all("img").every((image) => image.naturalWidth > 0),
        }""",
    )
    assert seen == {"names": [NAMES] * 4, "bold": 0, "title": NAMES[0], "drawn": True}


def test_a_year_of_150_staff_has_pages_and_can_be_searched(browse):
    staff, days = [f"Nurse {n:03}" for n in range(150)], [f"{day}" for day in range(1, 365)]
    seen = browse(
        solved(Awkward(staff, days, stages=["only"])),
        """const atFirst = shown(".sheet td").length;
        all("#pages button").at(-1).click();
        find("nurse 149");
        const found = [shown(".sheet tbody th"), shown(".sheet thead th").at(-1)];
        find("nobody");
        return [all(".sheet td").length, atFirst, ...found, shown("#matches")]""",
    )
    assert seen == [150 * 364, 150 * 28, ["Nurse 149"], "364", ["Nothing matches."]]


def test_rent_is_shown_as_rent():
    result = rent()
    page = render_report(result)
    assert f'<dt>Rent</dt><dd id="total">{-result.cost:g}<' in page
    assert "a rent above 1,000" in page
    assert not re.search(r'class="number">-', page)


def test_impossible_is_said_only_with_a_proof():
    problem = Awkward(hard=["A works twice"])
    result = solved(problem, learning=False)
    page = render_report(result)
    assert "1 hard rule is broken" in page
    assert "impossible" not in page
    assert "Learning was turned off" in page
    problem.impossibilities = lambda: ["Nobody can work on Monday"]
    page = render_report(solved(problem, learning=False))
    assert re.search("impossible.*Nobody can work on Monday", page, re.DOTALL)


def test_patterns_are_given_in_sentences(monkeypatch):
    monkeypatch.setattr("boa.report.page.find_patterns", lambda runs: [f"{len(runs)} <run>"])
    assert "<li>1 &lt;run&gt;</li>" in render_report(solved(Awkward(stages=["a"], rules=["b"])))


def test_a_method_without_a_network_has_a_page_that_never_replaces_the_input(tmp_path):
    result = weekly(tmp_path, method="ga", generations=2)
    write_report(result, tmp_path / "page.html")
    assert "no network to show" in (tmp_path / "page.html").read_text("utf-8")
    with pytest.raises(boa.InputError, match="is an input"):
        write_report(result, tmp_path / "week.json")
