"""Picks the class for a document's format."""

from toxcls.documents.document import Document
from toxcls.documents.html import Html
from toxcls.documents.i18n import I18n
from toxcls.documents.markdown import Markdown
from toxcls.documents.po import Po
from toxcls.documents.subtitles import Srt, WebVtt
from toxcls.documents.tmx import Tmx
from toxcls.documents.xliff import Xliff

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
