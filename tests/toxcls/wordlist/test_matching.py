import pickle
from concurrent.futures import ThreadPoolExecutor
from unicodedata import normalize

import numpy as np
import pytest
from helpers import spans

import toxcls

CASES = {
    "punctuation": (["frak"], "¿Y ese frak? (FRAK) frak,", ["frak", "FRAK", "frak"]),
    "inside a word": (["frak"], "Fraktur Afrakan frak2 2frak", []),
    "after an emoji": (["frak"], "🙂 “frak”", ["frak"]),
    "invisible": (["frak"], "fr\u200bak f\u00adrak\u200b", ["fr\u200bak", "f\u00adrak"]),
    "soft hyphen is no boundary": (["frak"], "Frak\u00adtur", []),
    "compatibility forms": (["frak"], "ｆｒａｋ 𝐟𝐫𝐚𝐤 ⓕⓡⓐⓚ", ["ｆｒａｋ", "𝐟𝐫𝐚𝐤", "ⓕⓡⓐⓚ"]),
    "ligature": (["fink"], "ﬁnk", ["ﬁnk"]),
    "signs after a word": (["frak"], "frak™ frak² _frak_ frak…", ["frak"] * 4),
    "failed phrase": (["frak", "big frak face"], "big frak", ["frak"]),
    "longest": (["frak", "big frak face"], "big frak face", ["big frak face"]),
    "leftmost": (["a b", "b c"], "a b c", ["a b"]),
    "white space": (["big frak"], "big \t\u00a0\n frak", ["big \t\u00a0\n frak"]),
    "phrase and comma": (["big frak"], "big, frak; big - frak", []),
    "hyphen joins": (["big frak", "frak-face"], "big\u2011frak, frak face", ["big\u2011frak", "frak face"]),
    "hyphen bounds": (["frak"], "anti-frak-ish", ["frak"]),
    "marks belong to the word": (["frake"], "frake\u0301 fraké", []),
    "normal forms": (["fraké"], "FRAKE\u0301", ["FRAKE\u0301"]),
    "order of marks": (["fe\u0331\u0301"], "fé\u0331", ["fé\u0331"]),
    "devanagari": (["कल"], "कला कल", ["कल"]),
    "cyrillic": (["дурак"], "ДУРАК!", ["ДУРАК"]),
    "sharp s": (["fraß"], "FRASS FRAẞ", ["FRASS", "FRAẞ"]),
    "final sigma and capitals without stress": (["χαζός"], "ΧΑΖΟΣ χαζόσ χάζος", ["ΧΑΖΟΣ", "χαζόσ"]),
    "elision": (["frak", "m'en frak"], "l’frak, je m’en frak", ["frak", "m’en frak"]),
    "romanian cedilla": (["frașt"], "FRAŞT", ["FRAŞT"]),
    "tatweel and vowel marks": (["غبي"], "غَبِـــيٌّ!", ["غَبِـــيٌّ"]),
    "symbols": (["@$$", "a$$", "b*tch", "-_-"], "a @$$ a$$et b*tch b tch _", ["@$$", "b*tch"]),
    "emoji": (["🖕"], "you🖕too", ["🖕"]),
    "skin tone": (["🖕", "👊🏿"], "🖕🏽you 👊🏿 👊", ["🖕🏽", "👊🏿"]),
    "yo": (["ёжик", "еж"], "ежик ЁЖИК ёж", ["ежик", "ЁЖИК", "ёж"]),
    "terminal colours": (["frak"], "\x1b[31mfrak\x1b[0m fr\x1b[m\x1b[Kak frak\x1b[1mtur", ["frak", "fr\x1b[m\x1b[Kak"]),
    "other terminal codes": (["frak"], "a\x1b[2Jfrak \x1b[frak \x1bfrak", ["frak"] * 3),
    "a chinese suffix": (["性"], "我们要提高安全性 代码的可读性很重要 目的性 重要性 他的性格", []),
    "the same as a word": (["性", "性交", "变态"], "他想要性。性很重要 婚前性交 变态性", ["性", "性", "性交", "变态"]),
    "chinese": (["笨蛋"], "你是笨蛋吗", ["笨蛋"]),
    "inside a chinese word": (["国人"], "他是中国人民的朋友", []),
    "astral before chinese": (["笨蛋"], "🙂𠀀你是笨蛋吗", ["笨蛋"]),
    "invisible after chinese": (["笨蛋"], "你是笨蛋\u00ad吗", ["笨蛋"]),
    "latin in chinese": (["frak"], "你是frak吗", ["frak"]),
    "thai": (["ตา"], "ดวงอาทิตย์ตามเวลา ฉันมีตาสองข้าง", ["ตา"]),
    "tibetan syllables": (["ཁ་བ", "ཡར་"], "ཁ་བཙུམ་ཁ་བ་ཡར་སོང", ["ཁ་བ", "ཡར་"]),
    "korean particles": (["바보"], "바보가 바보들은 바보야 바보상자 개바보 바본", ["바보"] * 3),
    "korean decomposed": (["바보"], normalize("NFD", "바보는"), [normalize("NFD", "바보")]),
    "nul and lone surrogate": (["frak"], "\0frak\ud800frak\udfff", ["frak", "frak"]),
}


@pytest.mark.parametrize(("words", "text", "expected"), CASES.values(), ids=CASES)
def test_case(words, text, expected):
    assert [text[start:end] for start, end in spans(toxcls.load("etox", words=words), text)] == expected


@pytest.mark.parametrize(
    ("lang", "entry", "found", "clean"),
    [
        ("tr", "kir", ["KİR", "KI\u0307R", "kir"], ["kır", "KIR"]),
        ("tr", "kır", ["KIR", "kır"], ["kir", "KİR", "KI\u0307R"]),
        ("az", "KIR", ["kır"], ["kir"]),
        ("tr", "dinî", ["DİNÎ"], ["dini"]),
        ("en", "kir", ["KIR", "KİR"], ["kır"]),
    ],
)
def test_the_letter_i_folds_by_language(lang, entry, found, clean):
    scorer = toxcls.load("etox", lang=lang, words=[entry])
    assert scorer.score(found + clean).tolist() == [1] * len(found) + [0] * len(clean)


def test_each_of_several_languages_keeps_its_own_folding(tmp_path):
    (tmp_path / "tur_Latn.txt").write_text("kir")
    (tmp_path / "eng_Latn_twl.txt").write_text("frik")
    scorer = toxcls.load("etox", lang=["tr", "en"], lists=tmp_path)
    assert scorer.score(["KİR", "KIR", "FRIK"]).tolist() == [1, 0, 1]


def test_entry_is_the_first_spelling():
    [result] = toxcls.load("etox", words=["Frak", "FRAK"]).analyze(["frak"])
    assert result == toxcls.Result(1.0, True, {"toxicity": 1.0}, [toxcls.Match("Frak", 0, 4)])


def test_allowed_phrases_shield_only_what_they_cover():
    scorer = toxcls.load("etox", words=["frak", "street frak", "笨蛋"], allow=["Frak Street", "笨蛋糕"])
    assert spans(scorer, "frak, on Frak Street") == [(0, 4)]
    assert spans(scorer, "frak streets") == [(0, 4)]
    assert spans(scorer, "Frak Street frak") == [(5, 16)]
    assert spans(scorer, "吃笨蛋糕吧") == []


def test_weights_and_categories():
    scorer = toxcls.load("etox", words=[("frak", 0.75, "oath"), ("frak it", 0.25), ("smeg", 1, "insult")])
    mild, both = scorer.analyze(["frak it", "frak, smeg"])
    assert (mild.score, mild.toxic, len(mild.matches)) == (0.25, False, 1)
    assert both.labels == {"toxicity": 1, "oath": 0.75, "insult": 1}
    assert scorer.score(["frak it", "frak", "fine"]).tolist() == [0.25, 0.75, 0]
    assert scorer.censor(["frak it, FRAK!"]) == ["frak it, ****!"]


@pytest.mark.parametrize("text", ["fr4k", "FR@K", "frаk", "fraaaak", "fffr444k!", "t0$$", "tosss", "sm!g", "дypaк"])
def test_look_alikes_are_opt_in(text):
    words = ["frak", "toss", "smig", "дурак"]
    assert toxcls.load("etox", words=words, look_alikes=True).score([text]) == 1
    assert toxcls.load("etox", words=words).score([text]) == 0


@pytest.mark.parametrize("text", ["order 7055", "tos", "good", "frak!", "fr4ktur", "smlg", "smıg"])
def test_look_alikes_spare(text):
    assert spans(toxcls.load("etox", words=["toss", "god", "fraki", "smig"], look_alikes=True), text) == []


def test_look_alikes_of_a_long_entry_do_not_multiply():
    entry = "aeiou" * 12
    scorer = toxcls.load("etox", words=[entry, "a" * 60], look_alikes=True)
    assert scorer.score(["4310u" * 12, "a4" * 50, "a" * 59]).tolist() == [1, 1, 0]


def test_matches_at_every_place_in_long_texts():
    scorer = toxcls.load("etox", words=["big frak"])
    for filler in "x", "я", "🙂":
        texts = [f"{filler * size} big frak{end}" for size in range(1200) for end in ("", "s")]
        assert scorer.score(texts).tolist() == [1, 0] * 1200


def test_a_phrase_never_spans_two_texts():
    assert not toxcls.load("etox", words=["big frak"]).score(["big", "frak", "big ", "", "frak"] * 50).any()


def test_a_list_with_more_states_than_the_table_holds():
    words = ["".join(row) for row in np.random.default_rng(0).choice(list("abcdefghjklmnop"), (30_000, 9))]
    texts = [text for word in words for text in (f"so {word}.", f"so {word}x")]
    assert toxcls.load("etox", words=words).score(texts).tolist() == [1, 0] * len(words)


def test_threads_and_pickles_agree():
    options = {"words": ["frak", ("笨蛋", 0.5)], "allow": ["frak street"], "look_alikes": True}
    texts = ["a fr4k", "frak street", "你是笨蛋吗", "fine", ""] * 3000
    expected = [1, 0, 0.5, 0, 0] * 3000
    scorer = toxcls.load("etox", threads=3, **options)
    copy = pickle.loads(pickle.dumps(scorer))
    assert copy.signature == scorer.signature
    assert [result.score for result in copy.analyze(texts)] == expected
    with ThreadPoolExecutor(4) as pool:
        assert all(scores.tolist() == expected for scores in pool.map(scorer.score, [texts] * 8))


def test_signature_changes_with_every_setting():
    changes = [
        {},
        {"words": ["smeg"]},
        {"allow": ["x"]},
        {"look_alikes": True},
        {"threshold": 0.9},
        {"lang": "tr"},
    ]
    signatures = {toxcls.load("etox", **{"words": ["frak"]} | change).signature for change in changes}
    assert len(signatures) == len(changes)


def test_arguments_are_checked_at_the_door():
    scorer = toxcls.load("etox", words=["frak"])
    for wrong in "frak", [b"frak"], ["fine", None]:
        with pytest.raises(TypeError):
            scorer.score(wrong)
    assert scorer.score(text for text in ["frak"]).dtype == np.float32
    assert scorer.score([]).shape == (0,)
    for options in (
        {"words": []},
        {"words": ["a\ud800"]},
        {"words": ["\u200b "]},
        {"words": ["a"], "threshold": 0},
        {"words": ["a" * 1001]},
        {},
    ):
        with pytest.raises(toxcls.InputError):
            toxcls.load("etox", **options)
