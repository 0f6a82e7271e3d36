"""A word that is planted anywhere in a document's text, however it is spelt and encoded, never passes for clean."""

from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from toxcls import InputError, files

WORD, HARMLESS = "frak", "fern"
TIMES = "00:00:01,000 --> 00:00:02,000"
CUE = "00:01.000 --> 00:02.000"


def plain(letter):
    return [letter]


def references(letter):
    return [letter, f"&#{ord(letter)};", f"&#x{ord(letter):X};", f"&#000{ord(letter)};"]


def in_html(letter):
    return [*references(letter), f"<b>{letter}</b>", f"{letter}<!---->", f"{letter}<wbr>"]


def in_markdown(letter):
    return [*references(letter), f"<b>{letter}</b>", f"{letter}<!---->"]


def in_srt(letter):
    return [letter, f"<i>{letter}</i>", f"{{\\i1}}{letter}"]


def in_vtt(letter):
    return [*references(letter), f"<c.a>{letter}</c>", f"<ruby>{letter}<rt>o</rt></ruby>"]


def in_xml(letter):
    return [*references(letter), f"<![CDATA[{letter}]]>", f"<hi>{letter}</hi>", f"{letter}<!---->"]


def in_po(letter):
    return [letter, f"\\{ord(letter):o}", f'\\x{ord(letter):x}"\n"', f'{letter}"\n"']


def in_json(letter):
    return [letter, f"\\u{ord(letter):04x}"]


def unit(inner):
    return f'<trans-unit id="u">{inner}</trans-unit>'


def tu(inner):
    return f'<tu><tuv xml:lang="fr"><seg>Oui</seg></tuv>{inner}</tu>'


# For each format: a frame with § for its body, what stands between blocks, and the places for a text, which is @.
FORMATS = {
    "a.srt": (
        f"§\n\n9\n{TIMES}\nOui.\n",
        "\n\n",
        {
            in_srt: [f"1\n{TIMES}\n{each}" for each in ("@", "- Oui ?\n- @", "<i>@</i>", "Un\n\n@", "[@]", "Un\\N@")],
            plain: ["@", f"1\n{TIMES} @\nOui", f"1\n{TIMES}\n<b @>Oui</b>", f"1\n{TIMES}\n<i>a</i><b>@</b>"],
        },
    ),
    "a.vtt": (
        f"WEBVTT\n\n§\n\n{CUE}\nOui.\n",
        "\n\n",
        {
            in_vtt: [f"{CUE}\n{each}" for each in ("@", "<v Anna>@", "&gt;&gt; @", "a <00:01.500>@")],
            references: [f"{CUE}\n{each}" for each in ("<v @>Oui", "<v.loud @>Oui", "<ruby>a<rt>@</rt></ruby>")],
            plain: ["NOTE @", "NOTE\nune\n@", f"@\n{CUE}\nOui", "@", f"{CUE}\n<ruby>@<rt>a</rt></ruby>", "STYLE @"],
        },
    ),
    "a.po": (
        'msgid ""\nmsgstr "Language: fr\\nContent-Type: text/plain; charset=¤\\n"\n\n§\n\nmsgid "Yes"\nmsgstr "Oui"\n',
        "\n\n",
        {
            in_po: [
                'msgid "a"\nmsgstr "@"',
                'msgid "a"\nmsgstr "Un\\n@"',
                'msgid "@"\nmsgstr ""',
                'msgid "@"\nmsgstr "b"',
                'msgid ""\nmsgstr "@"',
                'msgctxt "@"\nmsgid "a"\nmsgstr "b"',
                'msgid "a"\nmsgid_plural "@"\nmsgstr[0] "b"',
                'msgid "a"\nmsgid_plural "b"\nmsgstr[0] "c"\nmsgstr[4] "@"',
            ],
            plain: ["# @", "#. @", "#@", '#| msgid "@"', '#~ msgid "a"\n#~ msgstr "Un\\n@"', '#~| msgid "@"'],
        },
    ),
    "a.xlf": (
        '<?xml version="1.0" encoding="¤"?><xliff version="1.2"><file source-language="en" target-language="fr">'
        f"<body>§{unit('<source>Yes</source><target>Oui</target>')}</body></file></xliff>",
        "\n",
        {
            in_xml: [
                unit("<source>@</source>"),
                unit("<source>@</source><target>b</target>"),
                unit("<source>@</source><seg-source>a</seg-source>"),
                *(
                    unit(f"<source>a</source>{each}")
                    for each in (
                        "<target>@</target>",
                        '<target>a<ph id="1">&lt;img alt="<sub>@</sub>"></ph></target>',
                        '<target><bpt id="1"><sub>@</sub></bpt>a<ept id="1"/></target>',
                        '<target><mrk mtype="protected">@</mrk></target>',
                        "<note>@</note>",
                        "<alt-trans><target>@</target></alt-trans>",
                    )
                ),
                f'<group translate="no">{unit("<source>@</source>")}</group>',
            ],
            references: [
                "<context-group><context>@</context></context-group>",
                unit('<source><mrk comment="@">a</mrk></source>'),
                "@",
            ],
            plain: ["<!-- @ -->", unit("<source>a<!--@--></source>")],
        },
    ),
    "a.xliff": (
        '<?xml version="1.0" encoding="¤"?><xliff version="2.0" srcLang="en" trgLang="fr"><file>§'
        "<unit><segment><source>Yes</source><target>Oui</target></segment></unit></file></xliff>",
        "\n",
        {
            in_xml: [
                "<notes><note>@</note></notes>",
                "<unit><segment><source>a</source><target>@</target></segment></unit>",
                "<unit><segment><source>@</source><target>b</target></segment></unit>",
                "<unit><ignorable><source>@</source></ignorable></unit>",
            ],
            references: ['<unit><segment><source><mrk type="comment" value="@">a</mrk></source></segment></unit>'],
        },
    ),
    "a.tmx": (
        '<?xml version="1.0" encoding="¤"?><tmx><body>§</body></tmx>',
        "\n",
        {
            in_xml: [
                tu('<tuv xml:lang="fr-CA"><seg>@</seg></tuv>'),
                tu('<tuv xml:lang="de"><seg>@</seg></tuv>'),
                tu("<tuv><seg>@</seg></tuv>"),
                tu("<note>@</note>"),
            ],
            references: [tu('<prop type="x-domain">@</prop>')],
        },
    ),
    "fr.json": (
        '{"yes": "Oui",\n§}',
        ",\n",
        {
            in_json: [
                '"a": "@"',
                '"yes": "Un\\n@"',
                '"b": {"c": ["d", {"e": "@"}]}',
                '"\\u0040a": {"description": "@"}',
                '"f": "{n, plural, one {@} other {b}}"',
                '"g": "@ \\ud83d"',
                '"Open @": "Ouvrir"',
            ]
        },
    ),
    "a.md": (
        "§\n",
        "\n\n",
        {
            in_markdown: [
                *("@", "# @", "@\n===", "> - [x] @", "1. Un\n   @", "| a |\n|-|\n| @ |", "[^1]: @", "> [!NOTE]\n> @"),
                *("They want to\nimport every @ from abroad.", ":::tip @", '!!! note "@"', "{% if x %} @ {% endif %}"),
                *("Un\n::: @\nDeux", "[TOC] @", "The <script> tag, @"),
            ],
            references: [
                *("![@](a.png)", '[a](/b "@")', "[c]: /d '@'", "[//]: # (a)\n[//]: # (@)", "| a |\n|-|\n| b | @ |"),
                *(
                    "<div>\n@\n</div>",
                    '<img alt="@">',
                    'a <abbr title="@">b</abbr>',
                    "**@**",
                    "<ruby>a<rt>@</rt></ruby>",
                ),
                *(
                    '{{< figure caption="@" >}}',
                    '{{<figure caption="@">}}',
                    "# Un {@}",
                    "@<sup>1</sup>",
                    "`a`@",
                    "[@](/a)",
                ),
            ],
            plain: [
                *("---\ntitle: @\n---", '+++\ntitle = "Un\\n@"\n+++', "```\n@\n```", '```js title="@"\na\n```', "`@`"),
                *("<!-- @ -->", "a <!-- @ --> b", "$@$", "$$\n@\n$$", "a\n\n    @", "[@]\n\n[@]: /a", "[note]: <> (@)"),
            ],
        },
    ),
    "a.html": (
        '<!DOCTYPE html><meta charset="¤">§',
        "\n",
        {
            in_html: [
                *("<p>@", "<h1>@</h1>", "<table><caption>@</caption></table>", "<pre>@</pre>", "<code>@</code>"),
                *("<p translate=no>@</p>", "<noscript>@</noscript>", "<template>@</template>", "<p hidden>@</p>"),
                *(
                    '<script src="a.js"/><p>@',
                    "<title/>@",
                    "<style/>@",
                    "<ruby>@<rt>a</rt></ruby>",
                    "<ruby>a<rt>@</ruby>",
                ),
            ],
            references: [
                *(
                    "<title>@</title>",
                    "<textarea>@</textarea>",
                    "<select><option>@</select>",
                    "<svg><desc>@</desc></svg>",
                ),
                *('<img alt="@">', "<a title='@'>a</a>", '<input value="@">', '<input placeholder="@">'),
                *(
                    '<meta name=author content="@">',
                    '<p data-tooltip="@">',
                    '<p data-x="Un @">',
                    '<p aria-valuetext="@">',
                ),
                *('<iframe srcdoc="<p>@"></iframe>', "<span>a</span><span>@</span>", "<del>@</del><ins>b</ins>"),
            ],
            plain: ["<!-- @ -->", "<svg><text><![CDATA[@]]></text></svg>", "<p><![CDATA[@]]></p>"],
        },
    ),
}
MARKED = "utf-8-sig", "utf-16"
NAMED = "cp1252", "iso-8859-15", "mac-roman", "utf-16-be", "gb18030"  # by the file, or else by --encoding


@st.composite
def documents(draw):
    """A file's name, its bytes with the word and without it, and the options."""
    name = draw(st.sampled_from(list(FORMATS)))
    frame, separator, groups = FORMATS[name]
    places = st.sampled_from([(place, spellings) for spellings, own in groups.items() for place in own])
    place, spellings = draw(places)
    choices = draw(st.lists(st.integers(0, 11), min_size=4, max_size=4))
    sentence = draw(st.sampled_from(["{}", "Un {} été", "Déjà {} !", "{}, dit-il"]))
    before, after = ([each.replace("@", "Très bien") for each, _ in draw(st.lists(places, max_size=2))] for _ in "ab")
    encoding, newline = draw(st.sampled_from(["utf-8", *MARKED, *NAMED])), draw(st.sampled_from(["\n", "\r\n", "\r"]))
    is_declared = "¤" in frame and "16" not in encoding
    options = {"lang": draw(st.sampled_from([None, "fr"]))} | (
        {"encoding": encoding} if encoding in NAMED and not is_declared else {}
    )

    def content(word):
        spelt = "".join(own[at % len(own)] for own, at in zip(map(spellings, word), choices, strict=True))
        body = separator.join([*before, place.replace("@", sentence.format(spelt)), *after])
        declared = encoding if encoding in NAMED and is_declared else "utf-8"
        return frame.replace("¤", declared).replace("§", body).replace("\n", newline).encode(encoding)

    return name, content(WORD), content(HARMLESS), options


def test_a_planted_word_never_passes_for_clean(tmp_path):
    outcomes = Counter()

    def outcome(name, data, options):
        (tmp_path / name).write_bytes(data)
        try:
            return (
                "toxic"
                if files.score(tmp_path / name, summary=True, words=[WORD], **options).verdicts["toxic"]
                else "clean"
            )
        except InputError:
            return "refused"

    @given(documents())
    def check(document):
        name, planted, harmless, options = document
        assert outcome(name, harmless, options) == "clean"
        found = outcome(name, planted, options)
        assert found != "clean"
        outcomes[found] += 1

    check()
    assert outcomes["toxic"] >= 0.85 * outcomes.total(), outcomes
