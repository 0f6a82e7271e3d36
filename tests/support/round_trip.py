"""Checks a document's round trip with a second reader for each format, which shares no code with the first.

Every text gets its letter case swapped. The second reader must then see each of its texts swapped, and all else equal.
"""

import io
import json
import re
from xml.etree import ElementTree

from toxcls.documents.document import Change

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
CODE = {"script", "style", "pre", "code", "kbd", "samp", "var", "tt", "math", "textarea", "xmp", "plaintext"}
WORDY = {"alt", "title", "placeholder", "label", "aria-label", "aria-description"}
SWAP = {letter: letter ^ 32 for letter in (*range(65, 91), *range(97, 123))}


def swapped(text):
    """A program's placeholders stay."""
    parts = re.split(r"(%[\d$.]*(?:\(\w+\))?l*[a-z]|\{[a-z_]+\})", text)
    return "".join(part if at % 2 else part.translate(SWAP) for at, part in enumerate(parts))


def translator(text):
    return "".join(part if at % 2 else swapped(part) for at, part in enumerate(re.split(r"(</?g\d+>|<x\d+/>)", text)))


def changed(document):
    """Old translations are changed too, as `repair` would."""
    units = [unit for unit in document.units if not unit.is_locked]
    return document.written({unit: Change(translator(unit.original.marked)) for unit in units})


def faults(kind, document):
    """How the second reader's view differs from the right one; nothing, if all is well."""
    if document.translated(document.texts) != document.content:
        return "a translator that returns its input changed the file"
    wanted, found = VIEWS[kind](document.content, swapped), VIEWS[kind](changed(document), None)
    if wanted == found:
        return None
    return next((pair for pair in zip(wanted, found, strict=False) if pair[0] != pair[1]), (len(wanted), len(found)))


def tight(text):
    return " ".join(text.split())


def subtitles(content, change):
    """Words may pass to the next cue, so the times and the words are compared apart."""
    import pysubs2

    content = re.sub(r"\r\n?", "\n", content) + "\n"
    is_webvtt = content.startswith("WEBVTT")
    if is_webvtt:
        import webvtt

        cues = [((cue.identifier, cue.start, cue.end), cue.raw_text) for cue in webvtt.from_string(content)]
    else:
        cues = [
            ((cue.start, cue.end), cue.text) for cue in pysubs2.SSAFile.from_string(content, "srt", keep_html_tags=True)
        ]
    parts = re.split(
        r"(<[^<>]*>|&\w+;)" if is_webvtt else r"(<[^<>]*>|\{\\.*?\})",
        " ".join(text.replace("\\N", " ") for _, text in cues),
    )
    words = [*(change or str)("".join(parts[::2])).split(), *parts[1::2]]
    others = [block for block in content.split("\n\n") if is_webvtt and "-->" not in block and block.strip()]
    return [*((times, bool(text)) for times, text in cues), *re.findall("-->.*", content), *others, *words]


def po(content, change):
    from babel.messages.pofile import read_po

    catalog = read_po(io.StringIO(content.replace("=INTEGER", "=2"), newline=None))
    view = [list(catalog.obsolete)]
    for entry in catalog:
        if entry.id:
            ids, texts = ([each] if isinstance(each, str) else each for each in (entry.id, entry.string))
            if change and entry.id != "translator-credits":
                texts = [change(text or ids[min(form, len(ids) - 1)]) for form, text in enumerate(texts)]
            notes = entry.user_comments, entry.auto_comments, entry.locations, sorted(entry.flags), entry.previous_id
            view.append((entry.context, entry.id, notes, [(tight(each), each.count("\n")) for each in texts[:2]]))
    return view


def i18n(content, change):
    def walked(value, path):
        if isinstance(value, list):
            return [each for at, inner in enumerate(value) for each in walked(inner, (*path, at))]
        if isinstance(value, tuple):
            return walked(value[1], (*path, value[0]))
        is_text = change and isinstance(value, str) and not str(path[1:2]).startswith("('@")
        return [(path, change(value) if is_text else value)]

    return [*walked(json.loads(content, object_pairs_hook=list), ()), re.sub(r'"(\\.|[^"\\])*"', "", content)]


def local(element):
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else "comment"


def flat(element, change=None, skipped=(), ignored=()):
    """The tree as a list, without the `skipped` elements and the `ignored` attributes."""
    if local(element) in ("ph", "bpt", "ept", "it", "ut", "comment") or element.get("mtype") == "protected":
        change = None
    view = [(local(element), {name: value for name, value in element.items() if name not in ignored})]
    view += (change or str)(element.text or "").split()
    for child in element:
        view += (
            []
            if child in skipped
            else flat(child, None if child.get("translate") == "no" else change, skipped, ignored)
        )
        view += (change or str)(child.tail or "").split()
    return [*view, "end"]


def parsed(content):
    return ElementTree.fromstring(content, ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True)))


def has_words(element):
    return element is not None and flat(element, swapped) != flat(element)


def xliff(content, change):
    root, view, targets = parsed(content), [], set()

    def walk(element, is_locked):
        is_locked = element.get("translate", "no" if is_locked else "yes") == "no"
        if local(element) in ("trans-unit", "segment"):
            source, target = element.find("{*}seg-source"), element.find("{*}target")
            source = element.find("{*}source") if source is None else source
            if has_words(source) or has_words(target):
                shown = (
                    target
                    if is_locked or not change or (target is not None and "".join(target.itertext()).strip())
                    else source
                )
                view.append(None if shown is None else flat(shown, None if is_locked else change)[1:])
            targets.add(target)
        for child in element:
            walk(child, is_locked)

    walk(root, False)
    return view + flat(root, None, targets, ("state", "subState", "approved", "target-language", "trgLang"))


def tmx(content, change):
    root = parsed(content)
    segments = root.findall(".//{*}seg")
    return [flat(each, change) for each in segments] + flat(root, None, set(segments))


def html(content, change):
    import html5lib

    def walk(element, is_text):
        name, wish = local(element), element.get("translate")
        is_text = wish == "yes" or (is_text and wish != "no" and "notranslate" not in element.get("class", "").split())
        wordy = set(WORDY)
        if re.search("description|title|keywords|image:alt", element.get("name", element.get("property", "")), re.I):
            wordy |= {"content"} if name == "meta" else set()
        if name == "input" and element.get("type") in ("submit", "button", "reset"):
            wordy.add("value")
        yield name, {key: spelt(value, is_text) if key in wordy else value for key, value in element.items()}
        is_text = name != "comment" and (wish == "yes" or (is_text and name not in CODE))
        yield spelt(element.text, is_text)
        for child in element:
            yield from walk(child, is_text)
            yield spelt(child.tail, is_text)

    def spelt(text, is_text):
        return tight(change(text or "") if change and is_text else text or "")

    return list(walk(html5lib.parse(content), True))


def markdown(content, change):
    from markdown_it import MarkdownIt

    content = re.sub(r"\r\n?", "\n", content)
    front = re.match(r"(?s)---\n.*?\n(---|\.\.\.)\n|", content)
    reader = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    blocks = reader.parse(content[front.end() :])
    for token in (token for block in blocks for token in block.children or ()):
        if token.markup == "autolink" and token.nesting > 0:
            token.attrSet("translate", "no")
    return [front[0], *html(reader.renderer.render(blocks, reader.options, {}), change)]


VIEWS = {"srt": subtitles, "vtt": subtitles} | {each.__name__: each for each in (po, xliff, tmx, i18n, markdown, html)}
