"""The review page, in Chromium: from a click to the next run's links."""

import csv
import json
import re
import shutil

import pytest

from spacy_genbioel import load_vocabulary
from spacy_genbioel.corpora.document import Annotation, Document
from spacy_genbioel.corpora.page import write_wordings
from spacy_genbioel.corpora.writing import write_documents
from spacy_genbioel.linking.corrections import read_corrections
from spacy_genbioel.linking.link import Candidate, Link

from ..helpers import genbioel, write

FLAGS = (
    "--headless",
    "--no-sandbox",  # CI runs as root
    "--disable-dev-shm-usage",
    "--window-size=1280,900",
    # The browser reaches for nothing by itself, and could look up no host.
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
)
NAMES = {"MI": "Myocardial Infarction", "HF": "Heart Failure", "CC": "Common Cold", "CT": "Cold Temperature"}


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs Debian's chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.arguments.extend(FLAGS)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


class Page:
    def __init__(self, browser, folder):
        self.browser, self.folder, self.path = browser, folder, folder / "review.html"

    def open(self, *documents):
        if documents:
            write_documents(documents, "html", self.path)
        self.browser.get(self.path.as_uri())

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        return [one.text for one in self.all(selector) if one.is_displayed()]

    def click(self, selector, place=0):
        self.all(selector)[place].click()

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)

    @property
    def wording(self):
        return self.texts("#wording")[0]

    @property
    def warns(self):
        return not self.browser.execute_script("return dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    def download(self):
        from selenium.webdriver.support.wait import WebDriverWait

        self.browser.execute_cdp_cmd(
            "Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(self.folder)}
        )
        self.click("#download")
        path = self.folder / "corrections.csv"
        WebDriverWait(None, 60, 0.05).until(lambda _: path.exists() and path.stat().st_size)
        return path


@pytest.fixture
def page(browser, tmp_path):
    yield Page(browser, tmp_path)
    assert browser.get_log("browser") == []  # no error, and nothing that the policy had to block


def link(*scored, linked=1, verdict=""):
    candidates = tuple(Candidate(one, NAMES.get(one, one), "", score) for one, score in scored)
    return Link(candidates, tuple(one.id for one in candidates[:linked]), verdict)


def note(name, *entities):
    """Of (text, link, assertion) entities."""
    document = Document(name, "")
    for text, found, assertion in entities:
        start, document.text = len(document.text), f"{document.text}{text}, and then\n"
        document.annotations.append(
            Annotation(start, start + len(text), ids=found.ids, link=found, assertion=assertion)
        )
    return document


NOTES = (
    note(
        "one",
        ("infarct", link(("MI", 0.99), ("HF", 0.001)), "present"),
        ("weak heart", link(("MI", 0.5), ("HF", 0.3)), "absent"),
        ("chill", link(("CT", 0.4), ("CC", 0.1)), "family"),
        ("settled", link(("CC", 1), verdict="accept"), "present"),
    ),
    note("two", ("Weak Heart", link(("MI", 0.5)), "present"), ("sniffle", link(("CC", 0.1), linked=0), "possible")),
)


def test_from_a_click_to_the_next_run(page, kb_file, tmp_path):
    text = "Weak pump (WP) after aspirin. Her WP is worse in the cold. Heart attack."
    spans = [
        {"start": one.start(), "end": one.end()} for one in re.finditer("Weak pump|WP|aspirin|cold|Heart attack", text)
    ]
    command = ("link", write(tmp_path / "notes.jsonl", json.dumps({"text": text, "spans": spans})), "--kb", kb_file)
    genbioel(*command, "-o", page.path)
    page.open()
    page.click("mark", 1)
    assert (page.wording, page.texts("#count")) == ("Weak pump", ["3 mentions"])
    page.all("#other")[0].send_keys("HF\n")
    for place, button in [(2, "#reject"), (4, "#no-mention"), (5, "#accept")]:
        page.click("mark", place)
        page.click(button)
    path = page.download()

    linked = json.loads(genbioel(*command, "--corrections", path, "--format", "jsonl").stdout)["spans"]
    assert [span["kb_id"] for span in linked] == ["HF", "HF", None, "HF", None, "MI"]
    assert "ASA" not in json.dumps(linked) and linked[-1]["score"] == 1
    genbioel(*command, "--corrections", path, "-o", page.path)
    page.open()
    assert len(page.all("mark.accepted")) == 4 and page.texts("#progress")[0].startswith("0 of 1 wording ")


def test_a_review_by_keyboard_takes_doubtful_wordings_first(page, kb_file):
    page.open(*NOTES)
    assert page.texts("#queue span:first-child") == ["weak heart", "chill", "sniffle", "infarct", "settled"]
    assert not page.warns
    page.press("2rau")  # an entity with no link cannot be accepted, so that leaves the rejection to undo
    assert page.wording == "chill" and page.warns
    page.press("njn")
    assert page.wording == "sniffle"
    page.press("1")
    assert page.texts("#progress") == ["4 of 4 wordings decided, 0 doubtful left · not downloaded"]
    page.press("jjr")
    assert page.wording == "settled" and "edit that file" in page.texts("#note")[0]
    corrections = read_corrections([page.download()], load_vocabulary(kb_file))
    decided = {one.wording: one.accepted for one in corrections if one.verdict}
    assert decided == {"weak heart": ("HF",), "chill": (), "sniffle": ("CC",), "infarct": ()}
    assert not page.warns
    assert page.browser.execute_script("return localStorage.length + sessionStorage.length + document.cookie") == "0"
    page.press("u")
    assert page.warns


def test_concepts_are_set_apart_by_assertion_and_follow_decisions(page):
    page.open(*NOTES)
    assert page.texts("mark em") == ["absent", "family", "possible"]
    before = page.texts(".concepts > div")
    assert before == [
        "Present\nMyocardial Infarction MI\nCommon Cold CC",
        "Absent\nMyocardial Infarction MI",
        "In a relative\nCold Temperature CT",
        "Present\nMyocardial Infarction MI",
    ]
    page.press("2r1")
    assert page.texts(".concepts > div")[1:] == [
        "Absent\nHeart Failure HF",
        "Present\nHeart Failure HF",
        "Possible\nCommon Cold CC",
    ]
    page.press("uuu")
    assert page.texts(".concepts > div") == before and not page.warns


def test_a_wording_with_several_answers_is_doubtful_and_a_rejection_is_of_one(page):
    page.open(note("one", *(("cold", link((one, 0.9)), "") for one in ("CC", "CT", "CC"))))
    assert page.texts("#state") == ["doubtful"] and "different answers" in page.texts("#note")[0]
    page.press("r")
    assert len(page.all("mark.rejected")) == 2 and page.texts(".concepts li") == ["Cold Temperature CT"]


def test_without_scripts_it_reads_and_hides_negligible_alternatives(page):
    page.browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        page.open(*NOTES)
        assert not page.texts("aside, #download") and "Myocardial Infarction MI 0.99" in page.texts("mark")[0]
        for place, shown in [(1, "absent\nHeart Failure HF 0.30"), (0, "present")]:
            page.click("mark > span:first-child", place)
            assert page.texts(".more") == [shown]
    finally:
        page.browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})


def test_text_stays_text_in_the_page_and_in_the_file(page):
    texts = ['</template></script><img src="x">', '=1+1,"a"', "$content &amp; \u202e\U0001f600"]
    page.open(note("<i>", *((text, link((text, 0.5)), text) for text in texts)))
    page.press("aaa")
    assert len(page.all("script")) == 1 and not page.all("img, i")
    rows = list(csv.reader(page.download().read_text("utf-8-sig").splitlines()))[1:]
    assert [row[0] for row in rows] == [texts[0], f"'{texts[1]}", "$content &amp;  \U0001f600"]
    assert rows[1][2:4] == [f"'{texts[1]}"] * 2


def test_the_policy_allows_no_other_script(page):
    write_documents(NOTES, "html", page.path)
    write(page.path, page.path.read_text().replace("<main", "<script>document.title = 'ran'</script><main"))
    page.open()
    assert (page.browser.title, page.wording) == ("Linked entities", "weak heart")
    [refusal] = page.browser.get_log("browser")
    assert "Content Security Policy" in refusal["message"]


def test_a_sheet_s_wordings_and_a_page_with_none(page):
    with page.path.open("w", encoding="utf-8") as stream:
        write_wordings(
            [("MI", link(("MI", 0.9)), 9), ("chill", link(("CT", 0.4)), 1), ("Chill", link(("CT", 0.4)), 2)], stream
        )
    page.open()
    assert page.texts(".rows mark > span") == ["chill", "Chill", "MI"] and page.texts("#count") == ["3 rows"]
    page.press("r")
    assert page.download().read_text().splitlines()[1] == '"chill","","CT","Cold Temperature","reject"'
    page.open(Document("empty", "Nothing here."))
    assert page.wording == "Nothing to review"


def test_a_long_page_lays_out_only_what_is_in_view(page):
    page.open(note("long", *((f"term {number % 3000}", link(("MI", 0.5)), "present") for number in range(10_000))))
    page.press("a")
    is_laid_out = "mark => mark.checkVisibility({contentVisibilityAuto: true})"
    laid_out = f"return [...document.querySelectorAll('mark')].filter({is_laid_out}).length"
    assert len(page.all("mark.accepted")) == 4 and len(page.all("#queue li")) < 200
    assert page.browser.execute_script(laid_out) < 500
