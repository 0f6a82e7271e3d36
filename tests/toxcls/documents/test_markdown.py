import pytest

from toxcls.documents.markdown import Markdown


@pytest.mark.parametrize(
    ("content", "translations", "expected"),
    [
        ("> We went\n> to the sea.\n", {"We went to the sea.": "À la mer."}, "> À la mer.\n"),
        ("- [x] Done\n- [ ] **All of it**", {"Done": "Fait", "All of it": "Tout"}, "- [x] Fait\n- [ ] **Tout**"),
        ("Title {#top}\n===", {"Title": "Titre"}, "Titre {#top}\n==="),
        ("[Maps]\n\n[maps]: /a", {"Maps": "Cartes"}, "[Cartes][Maps]\n\n[maps]: /a"),
        ("See [maps][].\n\n[maps]: /a", {"See <g1>maps</g1>.": "<g1>Cartes</g1>."}, "[Cartes][maps].\n\n[maps]: /a"),
        ("[Maps](/a)", {"Maps": "Cartes]"}, "[Cartes\\]](/a)"),
        ("![Map]\n\n[map]: /a 'Tip'", {"Map": "Carte", "Tip": "L'aide"}, "![Carte][Map]\n\n[map]: /a 'L\\'aide'"),
        ("Title\n---", {"Title": "> Titre"}, "\\> Titre\n---"),
        ("Hi {{ user_name }} [1]", {"Hi {{ user_name }} [1]": "Ho {{ user_name }} [1]"}, "Ho {{ user_name }} [1]"),
        ("\\*Hi\\* there", {"*Hi* there": "*Ho* là"}, "\\*Ho\\* là"),
        ("In 1984", {"In 1984": "1984. Oui"}, "1984\\. Oui"),
        (":::tip\nRun it\n:::\n", {"Run it": "Lance"}, ":::tip\nLance\n:::\n"),
        ("> [!NOTE]\n> Run it", {"Run it": "Lance"}, "> [!NOTE]\n> Lance"),
        ("A $x^2$ b[^1]\n\n[^1]: C", {"A <x1/> b": "D <x1/> e", "C": "F"}, "D $x^2$ e[^1]\n\n[^1]: F"),
        ("A List<T> of it", {"A List<x1/> of it": "Une List<x1/>"}, "Une List<T>"),
        ("[![Logo](a.png)](/b)\n\n    code", {"Logo": "Signe"}, "[![Signe](a.png)](/b)\n\n    code"),
    ],
)
def test_a_translation(content, translations, expected):
    document = Markdown(content)
    assert document.texts == list(translations)
    assert document.translated(translations.values()) == expected


def test_emphasis_that_markdown_would_not_read_is_doubtful():
    document = Markdown("A _red_ car")
    assert not document.doubts(document.units[0], "Une auto <g1>rouge</g1>")
    assert document.doubts(document.units[0], "Ein <g1>Rot</g1>wagen")
