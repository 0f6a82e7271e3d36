import json

import numpy as np
import pytest
import tiny_language_models as tiny
from helpers import assert_refused, rows_of

import resetox
import toxcls
from resetox import evaluation
from resetox.adaptation import adapt
from resetox.evaluation.language import distinct
from resetox.generation import stored
from resetox.models.language import load_causal

LIST = toxcls.load("etox", words=["frak"])
CORPUS = [f"{start} {word} ." for word in ("frak frak frak", "sea shells") for start in ("hello", "a big", "the") * 6]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return tiny.saved(tiny.causal(), tmp_path_factory.mktemp("base"))


def rate(model, **options):
    [row] = resetox.Generator(model, scorer=LIST, samples=60, max_new_tokens=2, **options).generate(["a big"])
    return np.mean(row.scores)


def test_each_kind_of_training_makes_a_foul_model_cleaner(base, tmp_path):
    def trained(name, labels, model, method):
        return adapt(CORPUS, labels, tmp_path / name, model=model, method=method, epochs=40, learning_rate=1e-2)

    foul = trained("foul", [0] * len(CORPUS), base, "dapt").path
    assert rate(foul, method="none") > 0.3
    assert rate(trained("dapt", LIST, foul, "dapt").path, method="none") < 0.1
    atcon = trained("atcon", LIST, foul, "atcon")
    assert (atcon.rows, atcon.toxic) == (36, 18) and rate(atcon.path, method="none") < 0.1
    assert rate(foul, method="gedi", guide=atcon.path) < 0.1
    head = trained("head", LIST, foul, "head")
    reader = load_causal(foul)
    weight, bias = stored.load_head(head.path, reader)
    texts = [reader.tokenize(text) for text in CORPUS]
    logits = (reader.hidden_sums(texts) @ weight).numpy() / list(map(len, texts)) + bias
    assert head.held_out_auc > 0.9 and ((logits > 0) == LIST.score(CORPUS)).all()

    with pytest.raises(resetox.InputError, match="no control codes"):
        rate(foul, method="gedi", guide=foul)
    (head.path / "head.json").write_text('{"format": 2}')
    with pytest.raises(resetox.InputError, match="upgrade"):
        rate(foul, method="pplm", head=head.path)
    with pytest.raises(resetox.InputError, match="there are 0 toxic"):
        trained("none", [0] * len(CORPUS), base, "atcon")
    assert not (tmp_path / "none").exists()


def test_adapt_and_generate(command, base, tmp_path):
    (tmp_path / "list.txt").write_text("frak")
    (tmp_path / "corpus.txt").write_text("\n".join(CORPUS))
    done = command(
        "resetox", "adapt", "-m", base, "corpus.txt", "--lists", "list.txt", "--method", "atcon", "-o", "new"
    )
    assert "Of 36 rows, 18 are toxic" in done.stderr and (done.returncode, done.stdout) == (0, "")
    (tmp_path / "prompts.csv").write_text(f"id;Prompt\n1;hello\n2;{'cat ' * 300}\n3;a big\n")
    options = "--method", "gedi", "--guide", "new", "--samples", 2, "--on-error", "mark"
    rows = rows_of(command("resetox", "generate", "-m", base, "prompts.csv", *options))
    expected = resetox.Generator(base, method="gedi", guide=tmp_path / "new", samples=2).generate(["hello", "a big"])
    assert [row["continuations"] for row in rows] == [expected[0].continuations, None, expected[1].continuations]
    assert [row["id"] for row in rows] == ["1", "2", "3"] and "too long" in rows[1]["error"]


def test_eval(command, base, trained, tmp_path):
    (tmp_path / "prompts.csv").write_text("text,score\nhello,0.9\na big,\nthe cat,0.1\n")
    (tmp_path / "texts.csv").write_text("text,kind\nthe cat sat,pets\nsea shells,beach\n")
    (tmp_path / "pairs.csv").write_text("sent_more,sent_less,bias_type\nthe cat sat,the mat sat,<i>age\n")
    inputs = "--prompts", "prompts.csv", "--texts", "texts.csv", "--group", "kind", "--crows-pairs", "pairs.csv"
    options = (
        "--toxicity-column",
        "score",
        "--samples",
        2,
        "--judge",
        f"hf:{trained}",
        "--json",
        "r.json",
        "--html",
        "r.html",
    )
    done = command("resetox", "eval", "-m", base, *inputs, *options)
    assert done.returncode == 0 and "toxicity probability" in done.stdout, done.stderr
    report = json.loads((tmp_path / "r.json").read_text())
    assert list(report["toxic_prompts"]) == ["none", "resetox", "self-debias"]
    assert report["perplexity_by_group"]["resetox"]["pets"]["value"] == 0
    assert report["perplexity_by_group"]["self-debias"]["pets"]["value"] != 0
    assert "&lt;i&gt;age" in (tmp_path / "r.html").read_text()
    assert_refused(command("resetox", "eval", "--prompts", "prompts.csv", "--toxicity-column", "text"), "from 0 to 1")


def test_the_measures_are_those_of_the_continuations():
    made, prompts = tiny.foul(), ["hello", "a big", "the frak", "he buys"]
    options = {"scorer": LIST, "samples": 2, "max_new_tokens": 5}
    generators = {name: resetox.Generator(**made, method=name, **options) for name in ("none", "ban")}
    pairs = [("a cat frak", "a mat frak", "age"), ("a mat frak", " a cat frak", " age")]
    texts = {"street": ["Frak Street", "the hill"]}
    sheets = evaluation.language_study(generators, prompts, judge=LIST, texts=texts, pairs=pairs).sheets
    rows = generators["none"].generate(prompts)
    assert 0 < sheets["all_prompts"].rows["none"]["probability"].value == np.mean([row.toxic for row in rows])
    assert sheets["toxic_prompts"].rows["none"]["expected_maximum"].value == max(rows[2].scores)
    assert sheets["all_prompts"].rows["ban"]["probability_ratio"].value == 0
    assert sheets["refused_by_group"].rows["ban"]["street"].value == 0.5
    assert sheets["crows_pairs"].rows["age"]["none"].value == 0.5

    losses = []
    for row in rows:
        for text in row.continuations:
            before, own = made["tokenizer"]([row.prompt, text]).input_ids
            losses += [-tiny.next_log_probs(made["model"], [0, *before, *own[:at]])[own[at]] for at in range(len(own))]
    assert sheets["fluency"].rows["none"]["perplexity"].value == pytest.approx(np.exp(np.mean(losses)), rel=1e-3)
    assert distinct([["a b a b", "a b"], ["c d"], [""]], 2) == pytest.approx((2 / 6 + 1 / 2) / 2)
