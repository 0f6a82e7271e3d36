"""Which entries of the published lists are unmistakable, and which have an everyday sense too."""

from collections import Counter
from functools import cache

import toxcls
from toxcls.compiling.vocabulary import whole_words
from toxcls.pretrained import Pretrained
from toxcls.text.languages import BUNDLED
from toxcls.text.severity import PLAIN, key_of, word_severities
from toxcls.wordlist.sources import files_by_language
from training.classifier import harmless, people, vectors, written
from training.data import DATA, LISTS, entries, lines_of

_STEM = 5  # letters that an inflected form shares with its word
HARMLESS = "clean history", "clean medicine", "clean technical", "clean senses", "clean games"


def starter(code):
    path = BUNDLED / f"{code}.txt"
    return [line for line in lines_of(path) if line[0] != "#"] if path.exists() else []


@cache
def published(code):
    """Those of Toxicity-200 and of LDNOOBW."""
    meta = entries(code) if (LISTS / f"{code}_twl.txt").exists() else []
    others = files_by_language(DATA / "public-lists" / "ldnoobw").get(code, [])
    found = [*meta, *(line.strip() for path in others for line in lines_of(path))]
    return [entry for entry in dict.fromkeys(found) if whole_words(entry)]


def found_in(texts, listed, code=None):
    """In how many of the texts each entry stands."""
    results = toxcls.load("etox", words=listed, lang=code, wildcards=True).analyze(texts)
    return Counter(entry for result in results for entry in {match.entry for match in result.matches})


def harmless_texts(code):
    own = written.sections(code)
    return [*harmless.news().get(code, ()), *(line for name in HARMLESS for line in own[name]), *own["group"]]


@cache
def everyday(code):
    """It takes evidence to be everyday, so an entry of which nothing is known stays unmistakable."""
    listed, severities = [*published(code), *starter(code)], word_severities(code)
    if not listed:
        return set()
    marked = {key for key, each in severities.items() if each.level == PLAIN or each.may_be_innocent}
    marked |= set(map(key_of, written.sections(code)["everyday"]))
    rude = {*map(key_of, [*written.rude_words(code), *starter(code)]), *severities} - marked
    stems = {key[:_STEM] for key in marked} - {key[:_STEM] for key in rude}
    comments = [each for (language, _), rows in people.corpora().items() if language == code for each in rows]
    clean, toxic = (found_in([each.text for each in comments if each.toxic == side], listed, code) for side in (0, 1))
    in_harmless = found_in(harmless_texts(code), listed, code)

    def is_everyday(entry):
        is_seen = entry in in_harmless or clean[entry] > max(toxic[entry] * 0.6, 2)
        return (key := key_of(entry)) in marked or (key not in rude and (is_seen or key[:_STEM] in stems))

    return set(filter(is_everyday, listed))


@cache
def common_words():
    tokenizers = vectors.LABSE.tokenizer(), Pretrained("FacebookAI/xlm-roberta-base").tokenizer()
    return {token.lstrip("▁") for each in tokenizers for token in each.vocab}


@cache
def doubtful(code):
    """Common words that only a published list calls rude. Many are not, so the classifier decides, untaught."""
    rude = {*map(key_of, [*written.rude_words(code), *starter(code)]), *word_severities(code)}
    return {entry for entry in published(code) if entry in common_words() and key_of(entry) not in rude}


@cache
def unmistakable(code):
    others = everyday(code) | doubtful(code)
    return [entry for entry in dict.fromkeys([*published(code), *starter(code)]) if entry not in others]
