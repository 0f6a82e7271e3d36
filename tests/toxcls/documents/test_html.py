import pytest

from toxcls import InputError
from toxcls.documents.html import Html


@pytest.mark.parametrize(
    ("markup", "texts"),
    [
        ("Hello <b>big</b>\n  world", ["Hello <g1>big</g1> world"]),
        ("<p> <b><i>All of it</i></b> <p>Fish &amp; chips", ["All of it", "Fish & chips"]),
        ("<code>ls</code> lists <span translate=no>Acme</span>'s files", ["<x1/> lists <x2/>'s files"]),
        ("<pre>a\nb</pre><script>if (a<b) c</script><style>p{}</style><!-- c --><p class=notranslate>d<p>e", ["e"]),
        ("<ul><li translate=no>a<li>b</ul><div translate=no>c<p translate=yes>d</div>e", ["b", "d", "e"]),
        ("""<img src=a.png alt=Cat><input type=submit value='Go'><input value=x>""", ["Cat", "Go"]),
        ('<title>A <b></title><meta name="description" content="B"><meta name=robots content=none>', ["A <b>", "B"]),
        ("<a href=/>Home</a> | <a href=/b>About</a>", ["Home", "|", "About"]),
        ("One<br>\nTwo and<br>three", ["One<x1/>\nTwo and<x2/> three"]),
        ("<svg><text><![CDATA[a > b]]></text><text>c</text></svg>", ["c"]),
        ("<noscript><p>Turn it on</p></noscript>", ["Turn it on"]),
        ("a <b>b <i>c</b> d</i> e", ["a <g1>b <x2/>c</g1> d<x3/> e"]),
        ("Type &lt;g1&gt; <b>here</b>", ["Type <g1> <g2>here</g2>"]),
        ("😀\r\n<p>é\rb <a href=", ["😀", "é b"]),
    ],
)
def test_the_texts(markup, texts):
    document = Html(markup)
    assert document.texts == texts
    assert document.translated(texts) == markup


def test_tags_move_with_their_words_and_attributes_are_translated_inside_them():
    document = Html('<p id=a>\n The <b>red</b> <a href="/?a&b" title=Tip>car</a>.\n</p>')
    given = ["La <g2>voiture</g2> <g1>rouge</g1>.", 'Un "truc"']
    expected = '<p id=a>\n La <a href="/?a&b" title="Un &quot;truc&quot;">voiture</a> <b>rouge</b>.\n</p>'
    assert document.translated(given) == expected


def test_a_translation_stays_text():
    assert Html("<p title='a'>b").translated(["' onclick='x", "<script>&"]) == (
        "<p title='&#39; onclick=&#39;x'>&lt;script&gt;&amp;"
    )


@pytest.mark.parametrize("broken", ["un deux", "un </g1>deux<g1><x2/>", "<g1>un</g1> <g1>deux</g1><x2/>"])
def test_no_tag_is_lost_or_doubled_whatever_the_translation_holds(broken):
    assert Html("This is <b>a</b> <img src=c> d").translated([broken]) == "un deux<b></b><img src=c>"


def test_each_text_needs_its_translation():
    with pytest.raises(InputError, match="2 texts"):
        Html("<p>a<p>b").translated(["c"])
