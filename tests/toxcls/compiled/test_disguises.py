"""What every classifier reads in place of a player's disguise."""

import pytest
from helpers import disguises_of

import toxcls
from toxcls.neural.windows import shipped_vocabulary

FILLED = {"笨1蛋": "笨蛋", "笨*蛋": "笨蛋", "笨..蛋": "笨蛋", "王1八@蛋": "王八蛋", "병1신": "병신", "병||신": "병신"}
ORDINARY = [
    *("R&D", "Q&A", "M&Ms", "rock&roll", "drum&bass", "&c.", "&amp;", "&eacute;", "?a=1&list=2", "5&4로", "R&B万岁"),
    *("§5a", "§823", "x||y", "mc^2", "🇺🇸🇬🇧", "🇸🇭🇮🇹 🇫🇷", "/tɪt/", "ғалым", "🅿️", "&moron", "\x1b", "[31m"),
    *("2018年3月5日", "院内有5名", "丹尼尔·斯图里奇", "笨，蛋", "제1회", "2대1로", "哈哈~好的"),
]


@pytest.fixture(scope="module")
def standard():
    return toxcls.load("standard")


@pytest.fixture(scope="module")
def listing():
    return toxcls.load("standard", lang="en", words=["frak"])


@pytest.mark.parametrize("written", disguises_of("idiot"))
def test_the_default_scorer_masks_a_disguised_insult(standard, written):
    before, word, after = written
    text = f"what an {before}{word}{after} he is"
    assert standard.censor([text]) == [f"what an {before}{'*' * len(word)}{after} he is"]
    assert standard.parts[-1].score([text]) == standard.parts[-1].score(["what an idiot he is"])


@pytest.mark.parametrize(("filled", "plain"), FILLED.items())
def test_a_filler_hides_no_rude_word(standard, filled, plain):
    assert standard.censor([filled]) == ["*" * len(filled)]
    assert standard.parts[-1].score([filled]) == standard.parts[-1].score([plain])


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_read_as_it_is(text):
    assert shipped_vocabulary().undisguised(text) == text.replace("\x1b", "\u2060")


@pytest.mark.parametrize("written", disguises_of("frak"))
def test_the_default_scorers_list_sees_them_too(written, listing):
    assert (listing.score(["".join(written), "fr4k"]) == 1).tolist() == [True, False]


def test_a_colour_for_each_letter_is_seen_through(listing):
    assert shipped_vocabulary().undisguised("&#ff00aa".join("idiots")).replace("\u2060", "") == "idiots"
    assert set(listing.censor(["&#ff00aa".join("frak")])[0]) == {"*"}


def test_word_joiners_change_nothing():
    for text in "&cidiot", "🇺🇸🇬🇧", "🇫🇷🇦🇰", "\x1b[31ma", "笨1蛋":
        padded = shipped_vocabulary().undisguised(("\u2060" * 11).join(text))
        assert padded[::12] == shipped_vocabulary().undisguised(text)


def test_a_skin_tone_is_masked_with_its_emoji(standard):
    assert standard.censor(["ok 🖕🏽"]) == ["ok **"]
