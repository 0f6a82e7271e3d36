"""The Tibetan shad ends clauses and the items of a list as well as sentences."""

import re

_CONNECTIVES = "དང ནས ནི ན ལ ལས ཏེ སྟེ དེ ཅིང ཞིང ཤིང ཀྱང ཡང པས བས ཕྱིར རྗེས སྐབས ཚེ གིས ཀྱིས གྱིས ཡིས དུ ཏུ སུ"
_FEWEST_SYLLABLES = 3


def ends_a_sentence(before: str) -> bool:
    """Whether a shad after this text does."""
    syllables = re.findall(r"[^\s་༌]+", re.split("[།༎]", before)[-1])
    return len(syllables) >= _FEWEST_SYLLABLES and syllables[-1] not in _CONNECTIVES.split()
