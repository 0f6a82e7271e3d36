"""Picks the class for a document's format."""

from toxcls.corpus.documents.document import Document
from toxcls.corpus.documents.html import Html
from toxcls.corpus.documents.i18n import I18n
from toxcls.corpus.documents.markdown import Markdown
from toxcls.corpus.documents.po import Po
from toxcls.corpus.documents.subtitles import Srt, WebVtt
from toxcls.corpus.documents.tmx import Tmx
from toxcls.corpus.documents.xliff import Xliff

CLASSES: dict[str, type[Document]] = {
    "srt": Srt,
    "vtt": WebVtt,
    "po": Po,
    "xliff": Xliff,
    "tmx": Tmx,
    "i18n": I18n,
    "markdown": Markdown,
    "html": Html,
}
