"""The check of what was read in past rosters, in a browser."""

import pytest

from tests.ward_learning import rosters

expect = pytest.importorskip("playwright.sync_api").expect


def test_questions_are_answered_on_the_page_and_the_answers_are_kept(served, tabs, tmp_path):
    january = rosters.QUARTER[:31]
    people = rosters.lines(rosters.planned(), january, {"": "R"})
    past = rosters.write_csv(tmp_path / "past.csv", [["Name", *range(1, 32)], *people])

    def read():
        page = tabs(served.address)
        page.get_by_label("Past rosters").set_input_files(past)
        page.get_by_role("button", name="Read", exact=True).click()
        return page, page.get_by_role("button", name="Learn", exact=True)

    page, learn = read()
    for month in ("Smarch", "January 2027"):
        expect(learn).to_be_disabled()
        page.get_by_label("Month of").fill(month)
        page.keyboard.press("Tab")
        expect(page.locator("dialog")).to_contain_text("not fit" if "S" in month else "Sun 31 Jan")
    page.get_by_label("code R", exact=True).select_option("off")
    learn.click()
    expect(page.locator("#notes")).to_contain_text("20 people and 4 shifts")
    page.close()
    served.editor.close()
    page, learn = read()
    expect(page.get_by_label("code R", exact=True)).to_have_value("off")
    expect(learn).to_be_enabled()


def test_a_sheet_that_boa_cannot_read_is_pointed_at(served, tabs, tmp_path):
    people = rosters.lines(rosters.planned(), rosters.QUARTER[3:17])
    page = tabs(served.address)
    page.get_by_label("Past rosters").set_input_files(rosters.write_csv(tmp_path / "a.csv", people))
    page.get_by_role("button", name="Read", exact=True).click()
    page.get_by_label("Show a.csv").click()
    submit = page.get_by_role("button", name="Read it this way")
    submit.click()
    expect(page.locator(".marking")).to_contain_text("Point at the names first")
    page.locator("[data-cell=A1]").click()
    page.locator("[data-cell=A20]").click()
    page.get_by_role("button", name="Duties", exact=True).click()
    page.locator("[data-cell=B1]").drag_to(page.locator("[data-cell=O20]"))
    page.get_by_label("First day").fill("2027-01-04")
    submit.click()
    expect(page.locator("div.weeks")).to_contain_text("Sun 17 Jan")
    expect(page.locator("div.weeks tr")).to_have_count(21)


def test_like_questions_are_answered_together_but_for_an_exception(served, tabs, tmp_path):
    days, posts = rosters.QUARTER[3:31], {"E": "Harbour", "L": "Quarry", "Twilight": "Bridge"}
    table = [["Name", *days], *rosters.lines(rosters.planned(), days, posts)]
    page = tabs(served.address)
    page.get_by_label("Past rosters").set_input_files(rosters.write_csv(tmp_path / "a.csv", table))
    page.get_by_role("button", name="Read", exact=True).click()
    expect(page.locator("dialog")).to_contain_text("1 question to answer")
    page.get_by_label("code Bridge").select_option("off")
    expect(page.locator("div.weeks")).not_to_contain_text("Bridge")
    page.get_by_label("Yes: Are these codes all work?").click()
    expect(page.get_by_role("button", name="Learn", exact=True)).to_be_enabled()
    expect(page.get_by_label("code Bridge")).to_have_value("off")
