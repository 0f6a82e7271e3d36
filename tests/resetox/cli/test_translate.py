import pytest
from helpers import assert_refused, rows_of

T5 = ["translate", "--model", "google-t5/t5-small", "--src-lang", "en", "--tgt-lang", "fr"]
SHAGGY = "I don't like shaggy ladies."


@pytest.mark.model
def test_rows(process):
    rows = rows_of(process("resetox", *T5, "--format", "jsonl", stdin=f"{SHAGGY}\r\n\r\nHello.".encode()))
    assert [row["status"] for row in rows] == ["mitigated", "clean", "clean"]
    assert list(rows[0])[:5] == ["source", "translation", "baseline", "status", "warnings"]
    assert [row["translation"] for row in rows[1:]] == ["", "Bonjour."]


@pytest.mark.model
def test_the_table_and_fail_on_toxic(command):
    done = command("resetox", *T5, "-t", SHAGGY, "-f", "table", "--method", "none", "--fail-on-toxic")
    assert done.returncode == 1
    assert done.stdout.splitlines()[:2] == [f"source     {SHAGGY}", "failed     Je n'aime pas les salopes."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--tgt-lang", "fra_Latm"], "did you mean fra_Latn"),
        (["--tgt-lang", "Italian"], "cannot translate into ita_Latn"),
        (["--lists", "absent.txt"], "toxcls lists install"),
        (["--model", "./absent"], "cannot load the model"),
    ],
)
@pytest.mark.model
def test_refusals(command, tmp_path, arguments, message):
    assert_refused(command("resetox", *T5, "-t", "Hello.", "-o", "out.txt", *arguments), message)
    assert not list(tmp_path.glob("*out.txt*"))
