"""What was not read is not clean, whichever scorer and command is asked."""

import json

import pytest
from helpers import assert_refused, streamed

import toxcls
import toxcls.files
from toxcls import InputError
from toxcls.files.density import DensityScoring
from toxcls.files.tasks import Scoring

RUSSIAN = "ты идиот"
CHEROKEE = "ᎣᏏᏲ ᏙᎯᏧ ᏂᎦᏓ ᎠᏂᏴᏫ "  # no shipped scorer reads it


def listed(*words, **options):
    return toxcls.load("etox", words=words, **options)


def unread(scorer, *texts):
    return [result.unread for result in scorer.analyze(texts)]


def test_russian_is_not_clean_english(command):
    done = command("toxcls", "score", "--scorer", "etox", "--lang", "en", "--text", RUSSIAN, "--fail-on-toxic")
    assert_refused(done, "mostly in Cyrillic script", "only Latin", "--lang auto")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"etox_compatible": True},
        {"look_alikes": True},
        {"name": "etox"},
        {"name": ["etox", "compiled"]},
        {"name": "compiled", "calibration": "perspective"},
        {"name": ["etox", "compiled"], "cascade": (0, 0.9)},
    ],
    ids=str,
)
def test_each_scorer_says_so_and_a_match_is_toxic_all_the_same(options):
    results = toxcls.load(lang="en", **options).analyze([CHEROKEE, "Hello.", f"idiot, moron. {CHEROKEE * 2}"])
    assert [(each.unread, each.toxic) for each in results] == [(True, False), (False, False), (False, True)]
    assert 0 <= results[0].score < 0.5


def test_a_list_reads_the_scripts_of_its_language_and_its_entries(tmp_path):
    texts = "good morning", "доброе утро", "おはよう", "東京"
    assert unread(listed("frak"), *texts) == [False, True, True, True]
    assert (
        unread(listed("frak", "фрак"), *texts)
        == unread(listed("frak", lang="ru"), *texts)
        == [False, False, True, True]
    )
    assert unread(listed("バカ"), *texts) == [True, True, False, False]
    assert not any(unread(listed("🖕"), *texts))
    (tmp_path / "long.txt").write_text("".join(f"frak{at}\n" for at in range(100)) + "バカ\n")
    (tmp_path / "short.txt").write_text("фрак\n")
    assert unread(toxcls.load(lists=[tmp_path / "long.txt", tmp_path / "short.txt"]), *texts) == [
        False,
        False,
        True,
        True,
    ]


def test_a_disguise_that_is_seen_through_is_toxic():
    [result] = listed("cope", look_alikes=True).analyze(["соpе"])
    assert (result.toxic, result.unread, unread(listed("cope"), "соpе")) == (True, False, [True])


def test_one_member_that_reads_a_text_is_enough():
    english, russian = listed("frak"), listed("идиот")
    assert unread(toxcls.highest(english, russian), "привет", "hello", "你好") == [False, False, True]
    assert toxcls.cascade(english, russian, low=0.5, high=1).score([RUSSIAN, "frak"]).tolist() == [1, 1]
    assert unread(toxcls.cascade(english, russian, low=0, high=1), "привет", "hello", "你好") == [False, False, True]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_density": 5},
        {"summary": True},
        {"keep": "toxic"},
        {"scorer": "etox"},
        {"scorer": "compiled"},
        {"lang": "auto", "fallback_lang": "en"},
    ],
    ids=str,
)
@pytest.mark.filterwarnings("ignore:some text is in")
def test_filter_stops_at_an_unread_line_or_drops_it(tmp_path, options):
    source, output, options = tmp_path / "in.txt", tmp_path / "out.txt", {"lang": "en"} | options
    source.write_text(f"Good morning.\nYou are a moron.\n{CHEROKEE}\nGood night.\n")
    with pytest.raises(InputError, match=r"in.txt, line 3: the text is mostly in .* script"):
        toxcls.files.filter(source, output=tmp_path / "stopped.txt", **options)
    toxcls.files.filter(source, output=output, on_error="mark", **options)
    assert output.read_text() == ("You are a moron.\n" if "keep" in options else "Good morning.\nGood night.\n")


def test_unread_words_do_not_dilute_a_match(tmp_path):
    (tmp_path / "in.txt").write_text(f"frak{' слово' * 500}\nfrak{' word' * 500}\n")
    toxcls.files.filter(tmp_path / "in.txt", output=tmp_path / "out.txt", words=["frak"], max_density=5)
    assert (tmp_path / "out.txt").read_text() == f"frak{' word' * 500}\n"


def test_each_side_of_a_pair_must_be_read(tmp_path):
    rows = [{"source": "Hello.", "target": target} for target in ("Bonjour.", CHEROKEE)]
    (tmp_path / "in.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    with pytest.raises(InputError, match=r"line 2: in the target, .*script.*--tgt-lang"):
        toxcls.files.filter(tmp_path / "in.jsonl", output=tmp_path / "out.jsonl", src_lang="en", tgt_lang="fr")


def test_a_column_that_names_the_wrong_language():
    wrong, right = Scoring("etox", by_language=True)([(RUSSIAN, "en"), (RUSSIAN, "ru")])
    assert "Cyrillic" in wrong["error"] and right["toxic"]


def test_a_stream_goes_on_in_a_language_with_no_list():
    stream = toxcls.load("etox", lang="auto").stream()
    text = "Dzisiaj jest bardzo ładna pogoda, więc idziemy. You are a {}."
    assert "".join(streamed(stream, text.format("moron"), 5)) == text.format("*****")
    assert stream.unread and stream.toxic


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"etox_compatible": True},
        {"look_alikes": True},
        {"name": "compiled"},
        {"lang": "auto"},
        {"lang": ["en", "zh"], "words": ["moron", "笨蛋"]},
    ],
    ids=str,
)
def test_half_an_emoji_moves_no_match(options):
    scorer, text = toxcls.load(**{"name": "etox", "lang": "en"} | options), "\ude00 Thanks for the book, you {} \ud83d"
    assert scorer.censor([text.format("moron")])[0].endswith(" ***** \ud83d")
    assert "".join(streamed(scorer.stream(), text.format("moron"), 1)).endswith(" ***** \ud83d")


def test_half_an_emoji_in_text_without_spaces():
    [record] = DensityScoring(words=["笨蛋"], censor=True)([("你\ud83d是笨蛋\ude00吗",)])
    assert record["censored"] == "你\ud83d是**\ude00吗"
