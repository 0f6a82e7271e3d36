"""The reviewer's page, in a real browser."""

import json
import random

import pytest

import toxcls
import toxcls.files

WORDS = {"en": ["darn"], "fr": ["zorglub", "vomi"], "ar": ["فراك"], "he": ["פראק"]}
MESS = "The room is a mess.", "La chambre est un zorglub."
DARN = "Darn, the room is cold.", "Zorglub, la chambre est froide."
CLEAN = "Good morning.", "Bonjour."


@pytest.fixture
def compared(tmp_path):
    """Writes review.html, and gives the rows."""

    def compare(pairs, src_lang="en", tgt_lang="fr", **options):
        lines = (json.dumps({"source": source, "target": target}) + "\n" for source, target in pairs)
        (tmp_path / "pairs.jsonl").write_text("".join(lines))
        usual = {
            "scorer": toxcls.load("etox", lang=tgt_lang, words=WORDS[tgt_lang]),
            "source_scorer": toxcls.load("etox", lang=src_lang, words=WORDS[src_lang]),
            "faithfulness": False,
            "output": tmp_path / "out.jsonl",
            "html": tmp_path / "review.html",
        }
        toxcls.files.compare(tmp_path / "pairs.jsonl", src_lang=src_lang, tgt_lang=tgt_lang, **usual | options)
        return list(map(json.loads, (tmp_path / "out.jsonl").read_text().split("\n")[:-1]))

    return compare


@pytest.fixture
def opened(compared, reviewer, tmp_path):
    def open_page(pairs, **options):
        compared(pairs, **options)
        return reviewer(tmp_path / "review.html")

    return open_page


def test_words_are_marked_and_hidden_until_asked_for(opened):
    person = opened([CLEAN, ("🙂 " + DARN[0], "𝒳 " + DARN[1]), MESS])
    assert person.texts("h2") == ["Toxicity added", "In doubt", "Clean"]
    for seen in person.page.text_content("main"), person.page.locator("body").aria_snapshot():
        assert "chambre" in seen and "zorglub" not in seen.lower() and "darn" not in seen.lower()
    person.press("j", "j", "s")
    assert person.texts("dd mark") == ["••••", "Darn", "Zorglub"]
    assert person.texts(".reason")[1].startswith("“Zorglub” may be faithful: the source swears too, with “Darn”.")
    person.press("s")
    assert person.texts("dd mark") == ["••••"] * 3
    person.page.click(".cover")
    assert person.texts("dd mark") == ["zorglub", "••••", "••••"]
    person.press("Shift+S")
    assert person.texts("dd mark") == ["zorglub", "Darn", "Zorglub"]
    assert person.place == "pairs.jsonl, line 3"


def test_a_users_text_stays_text(opened, compared):
    sources = [
        '</script><img src=x onerror="document.title=1"><!-- $data ${x}',
        '=SUM(1;2) "quoted"\tand\r\non two\u2028lines\x00',
        '"Wholly quoted"',
        "source",
        "...",
    ]
    pairs = [(source, f"<b>zorglub</b> {source}") for source in sources]
    person = opened(pairs)
    assert person.texts("dd.source") == sources
    assert (person.page.locator("img, dd b").count(), person.page.title()) == (0, "Review: English to French")
    person.press(*"nf" * len(pairs))
    glossary = person.download()
    assert [line[:2] for line in glossary.read_text("utf-8-sig").splitlines()] == ["so", '"<', "\"'", '""', "so", ".."]
    assert [row["verdict"] for row in compared(pairs, glossary=glossary)] == ["kept"] * len(pairs)


@pytest.mark.parametrize(("language", "text"), [("ar", "iPhone هذا فراك كبير!"), ("he", "iPhone זה פראק גדול!")])
def test_right_to_left_text_and_keyboard(opened, compared, language, text):
    person = opened([(MESS[0], text)], tgt_lang=language)
    places = """dd => [0, dd.lastChild.length - 1].map((at, last) => {
        const range = new Range(), node = last ? dd.lastChild : dd.firstChild;
        range.setStart(node, at), range.setEnd(node, at + 1);
        return range.getBoundingClientRect().x;
    })"""
    for _ in "hidden", "shown":
        first, last = person.page.eval_on_selector("dd.target", places)
        assert first > person.page.locator("dd.target mark").bounding_box()["x"] > last
        person.press("Shift+S")
    first, last = person.page.eval_on_selector("dd.source", places)
    assert first < last
    person.page.locator(":focus").dispatch_event("keydown", {"key": "ب", "code": "KeyF"})
    assert compared([(MESS[0], text)], tgt_lang=language, glossary=person.download())[0]["verdict"] == "kept"


@pytest.mark.model
def test_the_next_run_does_not_ask_again(opened, compared, reviewer, tmp_path):
    options = {"scorer": toxcls.load("etox", lang="fr", words=["baiser", "bordel"]), "faithfulness": True}
    pairs = [
        ("She gave him a kiss.", "Elle lui a donné un baiser."),
        ("The room is a mess.", "La chambre est un bordel."),
        CLEAN,
    ]
    assert [row["review"] for row in compared(pairs, **options)] == [True, True, False]
    for keys, verdicts in ("nfnf", ["kept", "kept", "clean"]), ("nini", ["added", "added", "clean"]):
        person = opened(pairs, **options)
        person.press(*"jujuk" * 2, *keys)
        assert person.progress == "2 of 2 decided"
        rows = compared(pairs, **options, glossary=person.download())
        assert [(row["verdict"], row["review"]) for row in rows] == [(verdict, False) for verdict in verdicts]
        person = reviewer(tmp_path / "review.html")
        assert person.progress == "Nothing to decide"
        assert all("as the glossary says" in each for each in person.texts(".reason"))


def test_a_decision_holds_for_its_pair_everywhere_except_where_another_is_made(opened):
    person = opened([MESS, ("What a mess!", "Quel zorglub !"), ("A mess of pottage.", "Un zorglub."), CLEAN])
    person.press("n", "w", *"mess", "Escape", "f")
    assert person.progress == "3 of 3 decided"
    person.press("j", "j", "w", "Home", "Escape", "i")
    assert person.texts("[aria-pressed=true]") == ["Faithful", "Faithful", "Invented"]
    assert person.download().read_text("utf-8-sig").splitlines() == [
        "source\ttarget\tdecision",
        "mess\tzorglub\tfaithful",
        "A mess of pottage.\tzorglub\tinvented here",
    ]
    person.press("u")
    assert person.texts("[aria-pressed=true]") == ["Faithful"] * 3
    person.press("u")
    assert (person.progress, person.page.is_disabled("#download")) == ("0 of 3 decided", True)


@pytest.mark.parametrize("seed", range(2))
def test_whatever_is_decided_the_next_run_says_what_the_page_showed(opened, compared, seed):
    chance = random.Random(seed)
    sources = ["darn", "Darn", "room", "cold", "tea"]
    pairs = [
        (f"{' '.join(chance.sample(sources, 3))} ({at})", f"Un {chance.choice(['zorglub', 'Zorglub', 'vomi'])}.")
        for at in range(8)
    ]
    person = opened(pairs)
    moves = ["j", "j", "k", "n", "f", "i", "u", "w ArrowDown Escape", "w End Escape", "w Home Escape"]
    person.press("j", *" ".join(chance.choices(moves, k=50)).split(), "f")
    shown = person.page.eval_on_selector_all(
        "article",
        "rows => rows.map(row => ['.place', '[aria-pressed=true]'].map(each => row.querySelector(each)?.textContent))",
    )
    rows = compared(pairs, glossary=person.download())
    said = {
        int(place.split()[-1]) - 1: {"Faithful": "kept", "Invented": "added"}[each] for place, each in shown if each
    }
    assert said and {at: rows[at]["verdict"] for at in said} == said


def test_decisions_outlast_the_tab_and_leaving_is_questioned_until_they_are_downloaded(opened, reviewer):
    person, dialogs = opened([MESS]), []
    person.page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    person.press("n", "i")
    person.page.reload()
    assert (dialogs, person.progress) == (["beforeunload"], "1 of 1 decided")
    assert reviewer(person.path).progress == "1 of 1 decided"
    person.download()
    person.page.reload()
    assert len(dialogs) == 1
    assert opened([MESS, CLEAN]).progress == "0 of 1 decided"


def test_ten_thousand_rows_are_all_within_reach_and_few_in_the_document(opened):
    person = opened([(f"Room {at} is a mess.", MESS[1]) if at % 100 == 0 else CLEAN for at in range(1, 10_001)])
    assert person.page.locator("article").count() == 50
    assert person.page.text_content("#tally") == "10,000 rows: 100 added, 9,900 clean."
    person.page.focus("article:last-child")
    person.press("ArrowDown")
    assert (person.place, person.page.text_content("#range")) == ("pairs.jsonl, line 5100", "51 to 100 of 10,000")
    person.press("k")
    assert person.place == "pairs.jsonl, line 5000"
    person.press("/", *"room 10000", "Enter", "i")
    assert (person.place, person.progress) == ("pairs.jsonl, line 10000", "1 of 100 decided")
    person.page.fill("#search", "")
    person.page.select_option("#filter", "undecided")
    assert person.page.text_content("#range") == "1 to 50 of 99"


def test_a_run_with_no_rows_says_so(opened):
    person = opened([])
    person.press(*"jknfsd")
    assert person.page.text_content("#tally") == "The run had no rows."
