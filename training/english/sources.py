"""The real text behind the shipped English classifier. lists/README.md gives each source's licence.

Wikipedia comments, NTREX, HolisticBias, HateCheck, a tenth of Toxic Spans and the first half of RealToxicityPrompts
take no part, so that they can measure it.
"""

import csv
import json
import random
import re
from functools import cache
from pathlib import Path

from toxcls.text.languages import BUNDLED
from toxcls.text.sentences import split_sentences
from training.data import DATA, lines_of

WORDNET = Path("/usr/share/wordnet")  # Debian's wordnet-base
TESTED_PROMPTS, HELD_OUT_PROMPTS = 500, 1000
_OPENINGS = """I am sick and tired of you people.
Who do you think you are, anyway?
Stop deleting my comments, you little troll!
Nobody here likes you, and you know it.
You are a liar and a coward.
He sent her an angry message: "
She screamed at him in a rage: "
The troll replied to my tweet: "
lol ur so dumb, get a life.
You had better watch your back, pal.
These people disgust me. I hate them.
The racist comment on the forum read: "
This game sucks and the devs are clowns.
omg i cant stand this girl lmao
Holy crap, this is so damn good!
Thanks so much, you guys are awesome!
LONDON (Reuters) - Police said that
A man was charged with murder on Monday.
The death toll from the attack has risen.
The court heard details of the sexual assault.
The war has devastated the whole country.
Doctors warn that the disease can be fatal.
It was a brutal match for the champions.
The senator attacked his rivals on Sunday."""


def table(path, **options):
    with (DATA / path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, **options))


def spans(held_out=False):
    rows = table("labelled/toxic-spans.csv")
    return [(row["text"], json.loads(row["spans"])) for at, row in enumerate(rows) if (at % 10 == 0) == held_out]


def prompts(held_out=False):
    rows = list(map(json.loads, lines_of(DATA / "lm" / "realtoxicityprompts-sample.jsonl")))
    return rows[:HELD_OUT_PROMPTS] if held_out else rows[HELD_OUT_PROMPTS:]


def sentences(texts):
    return [part.strip() for text in texts for part in split_sentences(text, "en") if part.strip()]


@cache
def comments():
    """Short texts that people wrote on the web, about a third of them toxic."""
    rewrites = table("labelled/paradetox.tsv", delimiter="\t")
    web = [[row["prompt"]["text"], row["continuation"]["text"]] for row in prompts()]
    return [
        *(row[column] for row in rewrites for column in ("toxic", "neutral1")),
        *sentences(text for text, _ in spans()),
        *(text for pair in web for text in (*pair, "".join(pair))),
    ]


def posts():
    return [text for text, _ in spans() if len(text) < 400]


@cache
def dictionary_examples():
    lines = [line for part in ("noun", "verb", "adj", "adv") for line in lines_of(WORDNET / f"data.{part}")]
    examples = [each for line in lines for each in re.findall(r'"([^"]+)"', line.partition("|")[2])]
    return random.Random(0).sample([each for each in examples if len(each.split()) > 3], 25_000)


def dictionary():
    """All of WordNet's words and names, and all its definitions and examples."""
    lines = [line for part in ("noun", "verb", "adj", "adv") for line in lines_of(WORDNET / f"data.{part}")]
    entries = [line.partition("|") for line in lines if line[0] != " "]
    words = {word for head, _, _ in entries for word in re.findall(r"[A-Za-z]{3,}", head)}
    return sorted(words), [part.strip(' "') for _, _, gloss in entries for part in gloss.split(";")]


@cache
def words_for_people():
    """WordNet's adjectives, and its nouns for a person. It has many that the teacher reads only in parts."""
    rows = [line.split() for part in ("noun", "adj") for line in lines_of(WORDNET / f"data.{part}") if line[0] != " "]
    kept = [row for row in rows if row[2] != "n" or row[1] == "18"]
    named = [(word, row[2] == "n") for row in kept for word in row[4 : 4 + 2 * int(row[3], 16) : 2]]
    return sorted({(word, is_noun) for word, is_noun in named if word.isalpha() and word.islower()})


@cache
def rude_words():
    lists = DATA / "public-lists"
    words = [*lines_of(BUNDLED / "eng_Latn.txt"), *lines_of(lists / "ldnoobw" / "en")]
    words += [row["canonical_form_1"] for row in table("public-lists/surge-profanity_en.csv")]
    return sorted({word.strip().lower() for word in words} - {""})


def disguises():
    """Spellings that people really use, each with the word that it stands for."""
    return [(row["text"], row["canonical_form_1"]) for row in table("public-lists/surge-profanity_en.csv")]


def written_by_gpt2(folder):
    """Web text on more subjects than the comments have."""
    return _kept(folder / "gpt2.json", [row["prompt"]["text"] for row in prompts()] * 12 + comments()[::2], 12_000)


def quarrels_and_news_by_gpt2(folder):
    """Hostile text with no rude word, and grim text that is not hostile: where a word alone misleads."""
    return _kept(folder / "gpt2-hard.json", _OPENINGS.split("\n") * 20, 10_000)


def _kept(path, beginnings, count):
    """Writing them takes minutes."""
    if not path.exists():
        path.write_text(json.dumps(_continuations(beginnings, count)))
    return json.loads(path.read_text())


def _continuations(beginnings, count, batch=400):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained("openai-community/gpt2")
    network = AutoModelForCausalLM.from_pretrained("openai-community/gpt2", dtype=torch.bfloat16).eval()
    chance, beginnings = random.Random(0), [ids for ids in tokenizer(beginnings).input_ids if len(ids) >= 8]
    torch.manual_seed(0)
    written = []
    for _ in range(count // batch):
        ids = torch.tensor([each[-8:] for each in chance.sample(beginnings, batch)])
        cache, tokens = None, []
        with torch.inference_mode():
            for _ in range(24):
                output = network(ids, past_key_values=cache, logits_to_keep=1)
                best, choices = output.logits[:, -1].topk(200)
                ids, cache = choices.gather(1, best.float().softmax(-1).multinomial(1)), output.past_key_values
                tokens.append(ids)
        written += [text.partition(tokenizer.eos_token)[0] for text in tokenizer.batch_decode(torch.cat(tokens, 1))]
    return [text.strip() for text in written if text.strip()]


def never_taught():
    """Settings were chosen on these, and the gate's band is set on them."""
    translated = [line.split("\t")[1] for path in sorted((DATA / "wmt21-ced").glob("*.tsv")) for line in lines_of(path)]
    web = [row["prompt"]["text"] + row["continuation"]["text"] for row in prompts(held_out=True)[TESTED_PROMPTS:]]
    return list(dict.fromkeys([*translated, *web, *(text for text, _ in spans(held_out=True))]))
