"""From one answer to the next, in the marking page and in Formgrader."""

import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from tests.support.browser import chromium, marking_page, server
from tests.support.courses import BATS

OURS, THEIRS = 120, 7  # answers that are timed
# From the key to the frame after the one in which the next answer is drawn.
STOPWATCH = """addEventListener("keydown", event => {
  if (event.key !== "Enter") return;
  const before = document.getElementById("place").textContent;
  window.shown = new Promise(done => {
    const look = () => requestAnimationFrame(() => {
      const isThere = document.getElementById("body").ariaBusy === "false"
        && document.getElementById("place").textContent !== before;
      if (isThere) setTimeout(() => done(performance.now() - event.timeStamp));
      else look();
    });
    look();
  });
}, true)"""


def rows(root: Path, students: int) -> Iterator[tuple[str, str]]:
    """For a graded class whose written answers are unmarked."""
    start = time.perf_counter()
    with marking_page(root, BATS) as url, chromium() as page:
        yield "`mark`, until it serves", f"{time.perf_counter() - start:.1f} s"
        start = time.perf_counter()
        page.goto(url)
        page.locator("#body[aria-busy=false]").wait_for()
        yield "its first answer, in the browser", f"{time.perf_counter() - start:.1f} s"
        page.evaluate(f"() => {{ {STOPWATCH} }}")
        ours = []
        for _ in range(min(OURS, students)):
            page.keyboard.press("1")
            page.keyboard.press("Enter")
            ours.append(page.evaluate("window.shown"))
            time.sleep(0.1)
        page.locator("#saved", has_text="All saved").wait_for()
    yield "the next answer: median, slowest", f"{statistics.median(ours):.0f}, {max(ours):.0f} ms"
    theirs = statistics.median(_in_formgrader(root))
    yield "the next answer in Formgrader", f"{theirs:.0f} ms"
    yield "how much sooner", f"{theirs / statistics.median(ours):.0f}x"


def assistant_rows(shared: Path, marks: Path) -> Iterator[tuple[str, str]]:
    """Marks the whole page, and downloads the file."""
    with chromium() as page:
        start = time.perf_counter()
        page.goto(shared.as_uri())
        page.locator("#body[aria-busy=false]").wait_for()
        seconds, megabytes = time.perf_counter() - start, shared.stat().st_size / 2**20
        yield "an assistant's page: size, first answer", f"{megabytes:.1f} MB, {seconds:.1f} s"
        page.keyboard.type("Simulated assistant\n")
        start, count = time.perf_counter(), 0
        while not page.locator("#done").is_visible():
            page.keyboard.press("1")
            page.keyboard.press("Enter")
            count += 1
        yield "marking one there", f"{1000 * (time.perf_counter() - start) / count:.0f} ms"
        with page.expect_download() as download:
            page.get_by_role("button", name="Download marks").click()
        download.value.save_as(marks)


def _in_formgrader(root: Path) -> Iterator[float]:
    with server([sys.executable, "-m", "autograder", "edit"], root) as url, chromium() as page:
        page.set_default_timeout(300_000)
        page.goto(url("lab"), wait_until="commit")
        page.goto(url(f"formgrader/gradebook/{BATS}/bats"))
        page.goto(page.locator("a.name-hidden").first.evaluate("a => a.href"))
        for _ in range(THEIRS):
            address = page.locator("li.next a").first.evaluate("a => a.href")
            start = time.perf_counter()
            page.goto(address, wait_until="commit")
            page.locator("#c-why").wait_for()
            yield 1000 * (time.perf_counter() - start)
