"""Take the manual's pictures, by following its two walk-throughs in Chromium.

It needs the extras `docs` and `test`, and `chromium` and LibreOffice's `soffice` on the PATH.
"""

import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps
from playwright.sync_api import Page, expect, sync_playwright
from pypdfium2 import PdfDocument

IMAGES = Path(__file__).resolve().parents[1] / "images"
PATIENCE = 180_000
"""Milliseconds. The first solve may have to compile."""
WIDTH, HEIGHT, COLOURS = 1400, 740, 48
_GREY_TEXT = ["--disable-lcd-text"]  # Coloured fringes would use up the palette.


def main() -> None:
    command = [sys.executable, "-m", "boa", "open", "--no-browser"]
    expect.set_options(timeout=PATIENCE)
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as editor,
        sync_playwright() as playwright,
    ):
        try:
            assert editor.stdout
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=_GREY_TEXT
            )
            page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, locale="en-GB")
            page.set_default_timeout(PATIENCE)
            page.goto(editor.stdout.readline())
            ward(page)
            past_rosters(page, next(Path(folder).glob("*/*/for everyone/roster.xlsx")))
            exams(page)
            printed_roster(next(Path(folder).glob("example ward*/*/PRIVATE/*.xlsx")), Path(folder))
            page.goto(next(Path(folder).glob("example ward*/*/PRIVATE/*.html")).as_uri())
            take(page, "report")
            papers(page, next(Path(folder).glob("example exams published/2*")))
        finally:
            editor.terminate()


def ward(page: Page) -> None:
    press(page, "Example ward")
    press(page, "Rules")
    take(page, "ward-rules", height=400)
    press(page, "Roster")
    solve(page)
    publish(page)
    counts = page.locator("tfoot tr:has-text('L on duty') td")
    day = counts.all_inner_texts().index("3", 9)  # The minimum.
    cells = page.locator(f".ward tbody td:nth-of-type({day + 1})")
    on_duty = [row for row, text in enumerate(cells.all_inner_texts()[:-1]) if text[:1] == "L"]
    cells.nth(on_duty[-1]).click()  # The most junior but for the student, so others can cover.
    page.keyboard.type("sick\n")
    expect(counts.nth(day)).to_contain_text("!")
    counts.nth(day).click()
    expect(page.locator("#answer")).to_contain_text("cover")
    take(page, "editor")
    page.get_by_text("More", exact=True).click()
    press(page, "Close this workbook")


def past_rosters(page: Page, roster: Path) -> None:
    page.get_by_label("Past rosters").set_input_files(roster)
    press(page, "Read")
    expect(page.locator("dialog .weeks")).to_be_visible()
    take(page, "past-rosters")
    press(page, "Cancel")


def exams(page: Page) -> None:
    press(page, "Example exams")
    press(page, "Rules")
    take(page, "exam-rules", height=400)
    press(page, "Timetable")
    solve(page)
    page.get_by_role("searchbox").fill("ECO101")
    page.locator("#matches").get_by_role("button", name="ECO101").first.click()
    expect(page.locator(".moves")).to_be_visible()
    take(page, "exam-editor")
    publish(page)


def printed_roster(workbook: Path, folder: Path) -> None:
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--convert-to", "pdf", str(workbook)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with PdfDocument(folder / f"{workbook.stem}.pdf") as printed:
        above_footer = printed[0].render(scale=2, crop=(0, 72, 0, 0))
        sheet = above_footer.to_pil().convert("RGB")
    keep(ImageOps.expand(sheet.crop(ImageOps.invert(sheet).getbbox()), 12, "white"), "ward-roster")


def papers(page: Page, published: Path) -> None:
    names, width, border = ("door-lists", "attendance", "public-timetable"), 620, 8
    page.set_viewport_size({"width": width, "height": 480})
    picture = Image.new("RGB", (len(names) * (width + border) - border, 480), "grey")
    for place, name in enumerate(names):
        page.goto(next(published.rglob(f"{name}.html")).as_uri())
        picture.paste(Image.open(BytesIO(page.screenshot())), (place * (width + border), 0))
    keep(picture, "exam-day")


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).first.click()
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def solve(page: Page) -> None:
    press(page, "Solve")
    expect(page.locator("#headline")).to_contain_text("Cost")
    expect(page.locator("#headline")).to_be_visible()


def publish(page: Page) -> None:
    press(page, "Publish…")
    page.locator("dialog form button").click()
    expect(page.locator("dialog")).to_contain_text("Written to")
    press(page, "Close")


def take(page: Page, name: str, height: int = HEIGHT) -> None:
    page.wait_for_load_state("networkidle")
    shot = page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
    keep(Image.open(BytesIO(shot)).convert("RGB"), name)


def keep(picture: Image.Image, name: str) -> None:
    picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
