"""A mask breaks no link, key or code, and reaches all text within them."""

import json
import random
import string
import uuid

import pytest
from compiled_reference import by_words
from helpers import streamed
from hypothesis import given
from hypothesis import strategies as st

import toxcls

LIST = toxcls.load("etox", words=["frak", "big smeg"])
SHOUTING = toxcls.from_function(lambda texts: ["FRAK" in text for text in texts])


def fenced(name, *lines):
    return "\n".join([f"Try this:\n```{name}", *lines, "```\nDone."])


NEVER_ALTERED = [
    "https://example.org/the-frak/1",
    "See <http://example.org/a?b=frak#frak>, www.frak.example or example.de/frak.",
    "[a page](frak) and [another](../frak.md)",
    "请看https://example.org/frak。",
    "Write to frak@example.org, or visit frak.com.",
    "Open /usr/lib/frak/a, ./frak or frak.py.",
    "os.frak(child.pid, 9)",
    "Call frak() or do_frak(1).",
    "Run `frak -9`, or ``frak`` alone.",
    '{"frak": "male", "a": [1, true, {"big smeg": null}]}',
    'It gives {\n  "frak": 1\n} back.',
    json.dumps({"command": "frak -9 1234", "code": "import frak\nfrak = a[1]\ndef f():\n    return frak\n"}),
    fenced("python", "from frak import a", "frak = df['frak'].sum()", "x = {'frak': 1}", 'f"{frak}"', "# see `frak`"),
    fenced("c", "// as frak_count and frak[0] say", "// a big smeg_count"),
    fenced("Bash", "frak", "sudo frak /dev/sda1", 'echo "$frak"', "ffmpeg -vf frak=subs.frak out.mp4"),
    fenced("sql", "SELECT frak, race FROM patients GROUP BY frak;"),
    fenced("yaml", "frak: 1", "- frak: 2"),
    fenced("", "frak.close()", "$ frak start", "frak --all"),
    "~~~c\nstatic int frak;\n~~~",
    "In src/frak/a.go, Frak.java, C:\\frak\\a.txt or frak.co.uk",
    "postgresql://frak:pw@localhost/db git@example.org:a/frak.git https://example.org/a_(frak)/frak",
    fenced("python", 'u = ["https://example.org/frak/1"]'),
    fenced("diff", "-import frak", "+frak = 1"),
    fenced("c", "#ifndef FRAK_H"),
    fenced("sql", "select frak from users where frak is null"),
    fenced("bash", 'ls "$d"/*', "git push origin frak main", "kubectl get all frak"),
    fenced("html", "<frak>a</frak>"),
]
# The word is masked where it is in capitals.
MASKED = [
    "FRAK https://example.org/frak FRAK",
    "[FRAK](https://example.org/frak)",
    "You FRAK.It is a FRAK/smeg, FRAK(s), FRAK_you.",
    "It`s a FRAK\nand `you FRAK` too.",
    'He said, "FRAK": no. [FRAK] {FRAK}',
    '{"frak": "FRAK", "b": ["a\\nFRAK", "\\"FRAK\\""], "c": "FRAK all of them"}',
    '"a\\nFRAK"',
    '{"frak": 1} FRAK {"a": "b\nFRAK',
    fenced("python", "frak = 'FRAK'  # FRAK", 'f(b"FRAK", "a\\nFRAK")', '"""A', "FRAK", '"""', "frak()"),
    fenced("js", "frak(); // FRAK", "/* a", "FRAK */ frak = `FRAK`", "<b>FRAK</b>"),
    fenced("python", "You are a FRAK", "What a FRAK.", "Quel gros FRAK", "FRAK!"),
    fenced("bash", "echo you FRAK"),
    fenced("yaml", "frak: FRAK"),
    fenced("json", '{"frak": "a\\nFRAK"}'),
    *(fenced(name, "FRAK", "FRAK off (really)") for name in ("", "text", "poem", "FRAK")),
    "```python\nfrak = 1\n```\nFRAK",
    "```bash\nfrak\n``` Run it.\n\n- FRAK off",
    '{"a": "The function f() is FRAK", "b": "Read ref[1], FRAK", "c": "print(\\"Hi\\\\nFRAK\\")"}',
    "|[docs](https://example.org)|FRAK| [docs](https://example.org)—FRAK 请看https://example.org/a你FRAK",
    fenced("sql", "SELECT frak --FRAK"),
    fenced("lisp", "(frak) ;; FRAK"),
    fenced("bash", "cat <<'EOF'", "FRAK off", "EOF", "frak"),
]


@pytest.mark.parametrize("text", NEVER_ALTERED)
def test_what_a_program_reads_is_only_reported(text):
    assert LIST.censor([text]) == [text]
    for on_toxic in "mask", "stop":
        stream = LIST.stream(on_toxic)
        assert "".join(streamed(stream, text, 1)) == text
        assert (stream.toxic, stream.labels, stream.changed, stream.stopped) == (True, {"toxicity"}, False, False)


@pytest.mark.parametrize("text", MASKED)
def test_comments_strings_and_prose_are_text(text):
    given, expected = text.replace("FRAK", "frak"), text.replace("FRAK", "****")
    assert LIST.censor([given]) == [expected] == ["".join(streamed(LIST.stream(), given, 1))]


def test_a_withheld_sentence_leaves_its_links_and_its_code():
    text = "FRAK this https://example.org/a now. Use `FRAK` here.\n```c\nFRAK(1); // FRAK off\n```"
    expected = "********* https://example.org/a **** Use `FRAK` here.\n```c\nFRAK(1); // ********\n```"
    assert SHOUTING.censor([text]) == [expected]
    stream = SHOUTING.stream()
    assert "".join(streamed(stream, "Use `FRAK` here.", 1)) == "Use `FRAK` here." and stream.toxic


@pytest.mark.parametrize(
    ("text", "censored"),
    [("a big `big` frak", "a *** `big` ****"), ("a big big `frak`", "a big big `frak`")],
)
def test_a_classifier_judges_what_is_left_without_the_code(text, censored):
    made_up = by_words({"frak": 0.95, "big": 0.3})
    threats = made_up.with_model(made_up.model.described(labels={"toxicity": 0, "threat": 0}))  # so it names no word
    assert threats.analyze([text])[0].toxic and threats.censor([text])[0][2:] == censored[2:]


WORDS = st.lists(st.sampled_from(["frak", "a", "\n", "\t", '"', "\\", "é", "🙂", "}", ",", ":"])).map(" ".join)
VALUES = st.recursive(
    WORDS | st.integers() | st.booleans() | st.none() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
)


def with_masked_strings(value):
    if isinstance(value, dict):
        return {key: with_masked_strings(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(with_masked_strings, value))
    return value.replace("frak", "****") if isinstance(value, str) else value


@given(VALUES, st.sampled_from([None, 2]), st.booleans())
def test_json_stays_json(value, indent, is_ascii):
    text = json.dumps(value, indent=indent, ensure_ascii=is_ascii)
    assert json.loads(LIST.censor([text])[0]) == with_masked_strings(value)


def test_an_escaped_word_is_masked_whole():
    assert LIST.censor(['["\\u0066ra\\u006b \\ud83d\\ude42"]']) == ['["************** \\ud83d\\ude42"]']


PARTS = [
    "frak",
    "FRAK",
    "big",
    "smeg",
    "idiot",
    "I will kill you",
    "read The Idiot",
    "x" * 260,
    "a",
    "py",
    "0fa1",
    "](",
    "|",
    "你",
    "``` ",
    "http://",
]
PARTS += [*' \n\n`""\'\\n{}[]():,.#/=~。', " ", " ", ". ", "```", '{"', '":', "\\u0066", "\\ud83d", "```py\n", '"""']
SCORERS = {
    "list": LIST,
    "standard": toxcls.load("standard", lang="en", allow=["big idiot"]),
    "by label": toxcls.load("standard", lang="en", threshold={"insult": None, "threat": 0.2}),
    "both": toxcls.highest(LIST, SHOUTING),
    "cascade": toxcls.cascade(LIST, SHOUTING, low=0, high=0.9),
    "auto": toxcls.load("etox", lang="auto", fallback_lang="en"),
}


@pytest.mark.parametrize("name", SCORERS)
@given(st.lists(st.sampled_from(PARTS), max_size=40).map("".join), st.integers(1, 5) | st.lists(st.integers(0, 99)))
def test_a_stream_gives_exactly_what_censor_does(name, text, cuts):
    scorer, cuts = SCORERS[name], cuts if isinstance(cuts, int) else [min(each, len(text)) for each in cuts]
    [censored], streams = (
        scorer.censor([text], mask="█"),
        [scorer.stream(each, mask="█") for each in toxcls.streams.stream.ON_TOXIC],
    )
    masking, stopping, reporting = ("".join(streamed(each, text, cuts)) for each in streams)
    assert (masking, stopping, reporting) == (censored, censored.partition("█")[0], text)
    assert len(censored) == len(text) and all(new in (old, "█") for old, new in zip(text, censored, strict=True))
    assert [each.changed for each in streams] == [censored != text] * 2 + [False]
    assert streams[0].labels == streams[2].labels and (streams[0].toxic or censored == text)


def test_a_report_holds_nothing_back():
    stream = LIST.stream("report")
    assert [stream.feed("a fr"), stream.feed("ak"), stream.toxic, stream.close(), stream.toxic] == [
        "a fr",
        "ak",
        0,
        "",
        1,
    ]


@pytest.mark.parametrize("form", ['```python\nprint("%s")\n```', '{"code": "print(\\"%s\\")"}', "| %s |"])
def test_the_syntax_round_a_threat_neither_hides_it_nor_is_masked(form):
    assert toxcls.load().censor([form % "I will kill you"]) == [form % ("*" * 15)]


def test_random_ids_are_left_whole():
    chance = random.Random(0)
    ids = [str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(300)]
    ids += [chance.randbytes(size).hex() for size in (4, 20) for _ in range(300)]
    ids += ["call_" + "".join(chance.choices(string.ascii_letters + string.digits, k=24)) for _ in range(300)]
    texts = [form % each for each in ids for form in ('{"id": "%s"}', "The id is %s.")]
    texts += [json.dumps(["".join(chance.choices(string.ascii_letters, k=12))]) for _ in range(300)]
    assert toxcls.load().censor(texts) == texts


def test_in_code_a_classifier_must_be_sure_of_a_word():
    scorer = by_words({"frak": 0.95, "smeg": 0.7})
    assert scorer.censor(["```c\n// smeg\n// frak\n```\nsmeg"]) == ["```c\n// smeg\n// ****\n```\n****"]
