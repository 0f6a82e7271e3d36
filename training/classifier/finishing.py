"""From trained weights to the shipped file: its thresholds, the languages that it claims, and the everyday entries."""

import random
import re

import numpy as np

from toxcls.compiled.pieces import everyday_key
from toxcls.compiled.scorer import CompiledScorer
from toxcls.compiled.stored import GATES, OUTPUTS
from training.classifier import harmless, lessons, listed, variations, written

NEWS_FLAGGED, MOST_NEWS_FLAGGED, LEAST_WORDS_FOUND = 0.008, 0.03, 0.4
# On the half of the labelled comments that chooses settings, `standard` found no more in these than Toxicity-200 alone.
LIST_DECIDES = ["pol_Latn", "zsm_Latn"]
_FOREIGN_ODDS = 4.0  # logits: an unread text stops a run, so the classifier must be sure
EARLY_DOUBT = 1.0  # logits: the more, the earlier a stream starts to wait
_VERDICTS = GATES + OUTPUTS
_MILD = re.compile("e?st[uú]pid")  # adjectives that are denied, or said of a mistake, as often as they are abuse


def shifted(model, at, logits):
    bias = model.bias.copy()
    bias[at] += round(1024 * logits)
    return model._replace(bias=bias)


def with_threshold(model):
    """So that the same share of held-out news reaches one half as `NEWS_FLAGGED` says. The labels move along."""
    texts = [text for code in written.languages() for text in harmless.news(held_out=True)[code]]
    edge = np.quantile(CompiledScorer("", model).score(texts), 1 - NEWS_FLAGGED)
    return shifted(model, slice(_VERDICTS, _VERDICTS + lessons.FOREIGN), -np.log(edge / (1 - edge)))


def with_early_doubt(model, logits=EARLY_DOUBT):
    return shifted(model, GATES + model.description.doubt, logits)


def calibrated(model):
    return with_early_doubt(shifted(with_threshold(model), _VERDICTS + lessons.FOREIGN, -_FOREIGN_ODDS))


def measured(scorer, code):
    """The share of held-out news that is flagged or unread, and that of listed words found when put into it."""
    news, chance = harmless.news(held_out=True)[code], random.Random(0)
    words = [*listed.unmistakable(code), *written.rude_words(code)]
    planted = [variations.with_words(text, [chance.choice(words)], chance)[0] for text in news]
    results = scorer.analyze(news)
    return np.mean([each.toxic or each.unread for each in results]), np.mean(scorer.score(planted) >= scorer.threshold)


def with_claims(model):
    scorer, claimed = CompiledScorer("", model), []
    for code in sorted({*written.languages(), *lessons.NEIGHBOURS}):
        flagged, found = measured(scorer, code)
        if flagged <= MOST_NEWS_FLAGGED and found >= LEAST_WORDS_FOUND:
            claimed.append(code)
    return model.described(languages=sorted(claimed, key=lambda code: code != "eng_Latn"), list_decides=LIST_DECIDES)


def with_everyday(model):
    """Where the language is not known, an entry is everyday if it is so in any, or is a harmless word of another."""
    codes, scorer = model.description.languages, CompiledScorer("", model)
    own = [(entry, code) for code in codes for entry in listed.everyday(code)]
    own += [(entry, code) for code in codes for entry in listed.doubtful(code) if scorer.score([entry])[0] < 0.5]
    own += [(entry, code) for code in codes for entry in listed.starter(code) if _MILD.match(entry)]
    anywhere = [entry for entry, _ in own]
    for code in codes:
        others = [
            entry for other in codes if other != code for entry in listed.starter(other) or listed.published(other)
        ]
        rude = {*listed.unmistakable(code), *written.rude_words(code)}
        harmless_texts = [*listed.harmless_texts(code), *written.sections(code)["everyday"]]
        anywhere += listed.found_in(harmless_texts, [entry for entry in dict.fromkeys(others) if entry not in rude])
    keys = [*(everyday_key(*each) for each in own), *(everyday_key(entry, None) for entry in anywhere)]
    return model._replace(everyday=np.unique(np.array(keys, np.uint64)))
