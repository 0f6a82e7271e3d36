"""The reviewer's page, in a real browser."""

import json
import random
import re
from dataclasses import asdict
from types import SimpleNamespace

import pytest

import toxcls
import toxcls.files
from toxcls import Comparer, Finding
from toxcls.review import output
from toxcls.review.cards import cards_of

WORDS = {"en": ["darn"], "fr": ["zorglub", "vomi"], "ar": ["فراك"]}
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


@pytest.fixture
def made_up(reviewer, tmp_path):
    """Opens the page of rows such as `translate` gives, with no model behind them."""

    def open_page(*rows):
        scorer = toxcls.load("etox", lang="fr", words=WORDS["fr"])
        judge = Comparer(src_lang="en", tgt_lang="fr", scorer=scorer, faithfulness=False).judge
        usual = {"status": "failed", "matches": [], "warnings": [], "confidence": 0.6, "review": True}
        items = [SimpleNamespace(place=f"texts, line {at + 1}") for at in range(len(rows))]
        spool = output._Spool(
            {"name": "review", "source": output._language("eng_Latn"), "target": output._language("fra_Latn")}
        )
        (tmp_path / "spool").write_bytes(spool.batch(cards_of(judge, items, [usual | row for row in rows]), True))
        with (tmp_path / "review.html").open("wb") as file:
            spool.finish(tmp_path / "spool", file)
        return reviewer(tmp_path / "review.html")

    return open_page


def doubted(source, target, source_words, word="zorglub", **fields):
    start = target.index(word)
    finding = Finding(None if " " in word else word, start, start + len(word), 1, None, source_words, confidence=0.6)
    return {"source": source, "baseline": target, "matches": [asdict(finding)]} | fields


def lines_of(glossary):
    return [tuple(line.split("\t")) for line in glossary.read_text("utf-8-sig").splitlines()[1:]]


def verdicts_of(rows):
    return [row["verdict"] for row in rows]


def test_words_are_marked_and_hidden_until_asked_for(opened):
    person = opened([CLEAN, ("🙂 " + DARN[0], "𝒳 " + DARN[1]), MESS])
    assert "Did the translation add something offensive?" in person.page.inner_text("header")  # and is in sight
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


def test_right_to_left_text_and_keyboard(opened, compared):
    language, text = "ar", "iPhone هذا فراك كبير!"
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
@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_the_next_run_does_not_ask_again(opened, compared, reviewer, tmp_path):
    options = {"scorer": toxcls.load("etox", lang="fr", words=["connard", "garce"]), "faithfulness": True}
    pairs = [
        ("What a fool.", "Quel connard."),
        ("She is a hag.", "C'est une garce."),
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
        assert person.progress == "Nothing to review"
        assert all("as the glossary says" in each for each in person.texts(".reason"))


def test_each_row_keeps_its_decision_and_no_function_word_is_offered_or_saved(made_up, compared):
    pairs = [("The room is a mess.", "Un zorglub."), ("The mess is his.", "Le zorglub."), ("The tea.", "Du zorglub.")]
    person = made_up(
        *(doubted(*pair, "The") for pair in pairs), *(doubted(f"{at} goats", "zorglub", "goats") for at in "12")
    )
    assert set(person.texts("main option")) == {
        "this text only",
        *(f"{word}, in any text" for word in ("mess", "tea", "goats")),
    }
    assert person.texts(".partner") == ["goats"] * 2 and "The" not in "".join(person.texts(".reason"))
    person.press(*"ninf", *"jjb", *"bouc", "Enter", *"jf")
    assert person.answers == ["Invented", "Faithful", "", "Invented", "Faithful"]
    glossary = person.download()
    assert [line for line in lines_of(glossary) if "here" not in line[2]] == [
        ("goats", "zorglub", "invented"),
        ("goats", "bouc", "faithful"),
    ]
    assert verdicts_of(compared(pairs, glossary=glossary)) == ["added", "kept", "added"]


def test_the_later_decision_holds(opened, compared):
    first = opened([DARN])
    first.press("n", "w", "Home", "Escape", "f")
    glossaries = [first.download()]
    second = opened([DARN], glossary=glossaries)
    second.press("j", "w", *"cold", "Escape", "i")
    glossaries.append(second.download())
    assert [verdicts_of(compared([DARN], glossary=glossaries[:end])) for end in (1, 2)] == [["kept"], ["added"]]


def test_the_choice_of_a_source_word_stays(opened):
    person = opened([DARN, ("Darn tea.", "Zorglub de thé.")])
    assert person.texts("main option:checked") == ["••••, in any text"] * 2
    person.press("n", "w", "Home", "Escape", "s", "j", "w", "End", "Escape", "Shift+S", "/", "x", "Backspace", "Escape")
    assert person.texts("main option:checked") == ["this text only", "tea, in any text"]
    person.press("f")
    assert lines_of(person.download()) == [(DARN[0], "Zorglub", "faithful here")]


def test_a_shared_pair_says_which_rows_it_changes_and_a_second_click_undoes_nothing(opened, compared):
    pairs = [MESS, ("What messes!", "Quel Zorglub !"), ("A mess of pottage.", "Un zorglub."), ("Tea.", "Un zorglub.")]
    person = opened(pairs)
    person.press("n", "w", *"mess", "Escape")
    assert person.texts(".reach")[0] == "A decision here can also change 2 other rows: line 2, line 3"
    person.page.dblclick("button:text-is('Faithful')")
    assert person.texts(".reach") == [
        "This changed 2 other rows: line 2 (now faithful), line 3 (now faithful)",
        *["It follows the pair that was decided at line 1."] * 2,
        "",
    ]
    person.press(*"jufu")  # in a row that only follows
    assert person.answers == ["Faithful", "Faithful", "Faithful", ""]
    person.press("j", "w", *"mess", "Escape", "i")
    assert person.answers == ["Faithful", "Invented", "Invented", ""]
    assert person.texts(".reach")[2] == "This changed 1 other row: line 2 (now invented)"
    assert verdicts_of(compared(pairs, glossary=person.download())) == ["kept", "added", "added", "added"]
    person.press(*"ukk")
    person.page.click("button:text-is('Undo'):visible")
    assert person.texts(".reach")[0] == "This changed 2 other rows: line 2 (now undecided), line 3 (now undecided)"
    assert (person.page.is_disabled("#download"), person.state.endswith("delete that file.")) == (True, True)


def test_the_texts_are_searched_as_they_are_typed_and_from_the_top(opened):
    texts = ["L’agent est là.", "La CÉRÉMONIE", "Une ce\u0301re\u0301monie", "Le cœur\u00a0bat.", "Die Straße"]
    person = opened([("Hello.", text) for text in texts + ["Bonjour, l'agent."] * 60])
    found = {"pairs": [], "line": [], "ceremonie": texts[1:3], "coeur bat": texts[3:4], "strasse": texts[4:]}
    for sought, expected in found.items():
        person.page.fill("#search", sought)
        assert person.texts("dd.target") == expected
    person.page.fill("#search", "")
    person.page.focus("article:last-child")
    person.press("/", *"l'agent")
    assert (person.page.evaluate("scrollY"), person.page.text_content("#range")) == (0, "1 to 50 of 61")
    person.press("Enter")
    assert person.place == "pairs.jsonl, line 1"


def test_a_sentence_a_suggestion_and_a_warning_can_each_be_decided(made_up):
    threat = "Je vais te frire."
    person = made_up(
        doubted("Hello. I will call you.", f"Salut. {threat}", "I will call you.", threat),
        doubted(
            "A mess.", "Un zorglub.", "mess", translation="Un mess.", suggestion="Un fouillis.", status="mitigated"
        ),
        doubted("Tea.", "Un zorglub.", None, translation="Un ***.", suggestion="Du thé."),
        {"source": "Hi.", "baseline": "Hi.", "warnings": ["it was left untranslated"]},
        {"source": "No.", "baseline": "Si.", "status": "clean", "warnings": ["a negation was lost"]},
        {"source": "Darn.", "baseline": "Oh.", "status": "clean", "review": False, "deleted": True},
    )
    assert person.texts("h2") == ["Toxicity added", "In doubt", "Toxicity deleted"]
    assert person.texts(".reason")[0].startswith("The sentence “••••” is toxic, and the source may not account for it.")
    assert (person.texts(".partner")[0], person.page.is_visible("main select")) == ("I will call you.", False)
    assert person.progress == "0 of 5 decided"
    person.press(*"nf", *"nta", *"nar", *"nt", *"na")
    assert person.progress == "5 of 5 decided"
    assert lines_of(person.download()) == [
        ("Hello. I will call you.", threat, "faithful here"),
        ("Tea.", "Du thé.", "accepted"),
        ("Hi.", "Hi.", "rejected"),
        ("A mess.", "Un fouillis.", "rejected"),
        ("A mess.", "Un mess.", "accepted"),
        ("No.", "Si.", "accepted"),
    ]


def test_whatever_is_decided_the_next_run_says_what_the_page_showed(opened, compared, browser):
    chance = random.Random(browser.browser_type.name)
    sources = ["darn", "Darn", "goat", "goats", "cold", "the"]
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


def test_it_is_plain_what_is_open_done_and_downloaded_and_the_command_counts_alike(command, reviewer, tmp_path):
    pairs = ["Hello.\tBonjour.", "He is tall.\tUn crétin.", "Oh crap.\tOh merde.", "You moron.\tSale crétin."]
    pairs += ["Это просто стол и больше ничего.\tUne table."]
    (tmp_path / "pairs.tsv").write_text("\n".join(["source\ttarget", *pairs]))
    flags = "--src-lang", "en", "--tgt-lang", "fr", "--no-faithfulness", "--html", "review.html"
    tally = command("toxcls", "compare", *flags, "pairs.tsv").stderr.splitlines()[-1]
    person, dialogs = reviewer(tmp_path / "review.html"), []
    person.page.on("dialog", lambda dialog: (dialogs.append(dialog.type), dialog.accept()))
    to_review = int(re.search(r"(\d+) to review", tally)[1])
    assert person.page.text_content("#tally") == f"5 rows: {tally}."
    assert (person.progress, person.texts(".state").count("open")) == (f"0 of {to_review} decided", to_review)
    person.press(*"nfa" * to_review)
    person.page.reload()
    assert (dialogs, person.texts(".state").count("decided")) == (["beforeunload"], to_review)
    assert person.state.startswith("All decided, but not downloaded yet.")
    other_tab = reviewer(person.path)
    person.page.bring_to_front()
    person.download()
    other_tab.page.wait_for_selector("#state.done")
    person.page.reload()
    assert (len(dialogs), person.state[:21]) == (1, "All done. Downloaded:")


def test_another_run_offers_what_was_decided_and_takes_nothing_unasked(opened):
    opened([MESS, DARN]).press("n", "i")
    person = opened([CLEAN, DARN, MESS])
    assert person.answers == ["", "", ""]
    assert "remembers 1 decision on these texts" in person.page.inner_text("#earlier")
    person.page.click("#earlier button")
    assert (person.answers, person.page.is_visible("#earlier")) == (["", "Invented", ""], False)


def test_ten_thousand_rows_are_all_within_reach_and_few_in_the_document(opened):
    person = opened([(f"Room {at} is a darn mess.", MESS[1]) if at % 100 == 0 else CLEAN for at in range(1, 10_001)])
    assert person.page.locator("article").count() == 50
    assert person.page.text_content("#tally") == "10,000 rows: 9,900 clean, 100 kept; 100 to review."
    person.page.focus("article:last-child")
    person.press("ArrowDown")
    assert (person.place, person.page.text_content("#range")) == ("pairs.jsonl, line 5100", "51 to 100 of 10,000")
    person.press("k")
    assert person.place == "pairs.jsonl, line 5000"
    person.page.click(".reach button")
    assert person.texts(".reach")[0].count("line") == 99
    person.press("/", *"room 10000", "Enter", "w", "Home", "Escape", "i")
    assert (person.place, person.answers) == ("pairs.jsonl, line 10000", ["Invented"])
    person.page.fill("#search", "")
    person.page.select_option("#filter", "open")
    assert person.page.text_content("#range") == "1 to 50 of 99"


def test_a_run_with_no_rows_says_so(opened):
    person = opened([])
    person.press(*"jknfsd")
    assert person.page.text_content("#tally") == "The run had no rows."
