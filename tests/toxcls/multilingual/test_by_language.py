import json
import pickle

import pytest
from compiled_reference import by_words
from helpers import assert_refused, rows_of

import toxcls
import toxcls.files
import toxcls.lists
from toxcls import InputError
from toxcls.files.tasks import Scoring
from toxcls.runs import checkpoints
from toxcls.text.languages import find_language

ENGLISH = "The weather is lovely today, and we are all going for a walk, {}."
FRENCH = "Il fait très beau aujourd'hui, et nous allons tous nous promener, {}."
POLISH = "Dzisiaj jest bardzo ładna pogoda, więc wszyscy idziemy na spacer, {}."


@pytest.fixture
def lists(tmp_path):
    (tmp_path / "lists").mkdir()
    for name, word in {"en": "frak", "fr": "smeg", "ru": "фрак", "zh": "蠢货", "zh-TW": "蠢貨"}.items():
        (tmp_path / "lists" / name).write_text(word)
    return tmp_path / "lists"


def by_column(rows, **options):
    return Scoring(by_language=True, **options)(rows)


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("zho_Hans", "cmn_Hani zh-cn zh_CN cmn_Hans zho_Hani zh-Hans-CN __label__zh"),
        ("eng_Latn", "__label__eng_Latn __label__en en_US.UTF-8 EN-gb eng"),
        ("kor_Hang", "kor_Kore ko-KR"),
        ("pes_Arab", "fas_Arab"),
        ("yue_Hant", "yue_Hani zh-yue-HK"),
        ("fra_Latn", "fr-CA-u-sd-caqc fr_FR@euro"),
        (None, "und zxx hi-Latn eng_Hani __label__ is_toxic id.text en_words"),
    ],
)
def test_the_codes_of_public_corpora(code, names):
    assert {find_language(name) for name in names.split()} == {code}


def test_each_text_takes_its_own_list(lists):
    scorer = pickle.loads(pickle.dumps(toxcls.load(lang="auto", lists=lists)))
    texts = [frame.format(word) for frame in (ENGLISH, FRENCH) for word in ("frak", "smeg")]
    texts += ["фрак", "这个人是个蠢货", "這個人是個蠢貨", "", "12 🙂"]
    assert scorer.score(texts).tolist() == [1, 0, 0, 1, 1, 1, 1, 0, 0]
    assert [match.list for each in scorer.analyze(texts) for match in each.matches] == ["en", "fr", "ru", "zh", "zh-TW"]
    assert scorer.censor(texts[3:4]) == [FRENCH.format("****")]


def test_short_text_takes_the_fallback(lists):
    assert toxcls.load(lang="auto", fallback_lang="fr", lists=lists).score(["smeg", "frak"]).tolist() == [1, 0]
    scorer = toxcls.load(lang="auto", lists=lists)
    assert scorer.score(["frak", "merci"]).tolist() == [1, 0]


def test_short_text_that_is_toxic_in_a_likelier_language_is_not_clean():
    assert toxcls.load("etox", lang="auto").analyze(["connasse"])[0].unread
    with pytest.raises(InputError, match=r"toxic in fra_Latn.*--fallback-lang"):
        toxcls.load("etox", lang="auto").censor(["connasse"])
    assert not toxcls.load("etox", lang="auto", fallback_lang="en").analyze(["connasse"])[0].unread


def test_a_language_with_no_list_is_never_silently_clean(lists):
    with pytest.raises(InputError, match=r"Polish.*--fallback-lang"):
        toxcls.load(lang="auto", lists=lists).score([POLISH.format("frak")])
    with pytest.warns(UserWarning, match="Polish"):
        assert toxcls.load(lang="auto", fallback_lang="en", lists=lists).score([POLISH.format("frak")]) == [1]


def test_a_threshold_reaches_every_language(lists):
    (lists / "fr").write_text("smeg\t0.3")
    scorer = toxcls.load(lang="auto", lists=lists)
    assert [each.analyze([FRENCH.format("smeg")])[0].toxic for each in (scorer.at_threshold(0.2), scorer)] == [1, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lang": ["auto", "en"]}, "stands alone"),
        ({"lang": "en", "fallback_lang": "fr"}, "is for --lang auto"),
        ({"lang": "auto", "fallback_lang": "cy"}, "no word list or classifier for cym_Latn"),
        ({"lang": "auto", "lists": "absent"}, "does not exist"),
    ],
)
def test_a_bad_choice_is_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        toxcls.load(**options)


def test_a_column_with_unknown_languages(command, tmp_path, lists):
    rows = [("frak", "und"), ("frak", None), ("這個蠢貨", "cmn_Hani"), ("这个蠢货", "cmn_Hani"), ("smeg", "eng,fra")]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"text": text, "lang": lang}) + "\n" for text, lang in rows))
    arguments = ["toxcls", "score", "a.jsonl", "--lists", "lists", "--lang-column", "lang", "-f", "jsonl"]
    assert_refused(command(*arguments), "line 1", "--fallback-lang")
    found = [(row["toxic"], row["read_as"]) for row in rows_of(command(*arguments, "--fallback-lang", "en"))]
    assert found == [(True, code) for code in ("eng_Latn", "eng_Latn", "zho_Hant", "zho_Hans", "eng_Latn+fra_Latn")]


def test_a_column_is_believed_and_its_gaps_are_detected(lists):
    rows = [(FRENCH.format("smeg"), name) for name in ("und", "en")]
    assert [row["toxic"] for row in by_column(rows, lang="auto", lists=lists)] == [True, False]


def test_a_classifier_judges_only_the_languages_that_it_reads(lists, tmp_path):
    (tmp_path / "mine").write_bytes(by_words({"idiot": 0.99}, "eng_Latn").model.as_bytes())
    rows, english = [("an idiot", "en"), ("an idiot", "fr"), ("smeg", "fr")], f"compiled:{tmp_path}/mine"
    assert [row.get("toxic") for row in by_column(rows, scorer=english)] == [True, None, None]
    for options in {}, {"cascade": (0, 0.9)}:
        found = by_column(rows, scorer=["etox", english], lists=lists, **options)
        assert [row["toxic"] for row in found] == [True, False, True]
    scorer = toxcls.load(["etox", "compiled"], lang="auto", fallback_lang="fr", lists=lists)
    assert scorer.score([ENGLISH.format("you stupid idiot"), FRENCH.format("smeg")]).min() > 0.5
    assert "compiled" in scorer.signature


@pytest.mark.parametrize("edited", ["lists", "allow", "installed", None])
@pytest.mark.parametrize("choice", [{"lang": "fr"}, {"lang": "auto"}, {"lang_column": "lang"}], ids=str)
def test_an_edited_list_is_refused_on_resuming(tmp_path, monkeypatch, lists, choice, edited):
    (tmp_path / "a.tsv").write_text(f"text\tlang\n{FRENCH.format('smeg')}\tfr\n")
    (tmp_path / "allow.txt").write_text("Smeg Ltd")
    toxcls.lists.install(lists, rot13=False)
    options = choice | {"scorer": "etox", "allow": tmp_path / "allow.txt", "output": tmp_path / "out.jsonl"}
    options |= {} if edited == "installed" else {"lists": lists}

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoints, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
        patch.setattr(checkpoints.ResumableWriter, "_finish", stop)
        toxcls.files.score(tmp_path / "a.tsv", **options)
    assert (tmp_path / ".out.jsonl.resume").exists()
    if not edited:
        assert toxcls.files.score(tmp_path / "a.tsv", resume=True, **options).verdicts == {"toxic": 1}
        return
    (tmp_path / "allow.txt" if edited == "allow" else lists / "fr").write_text("zark")
    toxcls.lists.install(lists, rot13=False)
    with pytest.raises(InputError, match="another job"):
        toxcls.files.score(tmp_path / "a.tsv", resume=True, **options)


def test_news_in_17_languages(data):
    lists, same, rows = data / "toxicity-200", 0, 0
    auto = toxcls.load(lang="auto", fallback_lang="en", lists=lists)
    for path in (data / "ntrex").iterdir():
        texts = path.read_text("utf-8-sig").splitlines()[::20]
        same += (auto.score(texts) == toxcls.load(lang=path.stem, lists=lists).score(texts)).sum()
        rows += len(texts)
    assert same / rows >= 0.98
