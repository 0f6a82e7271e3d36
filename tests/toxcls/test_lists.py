import codecs
import io
import json
import struct
import threading
import zipfile
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from helpers import assert_refused, rows_of

import toxcls
import toxcls.lists
from toxcls import InputError
from toxcls.text.languages import BUNDLED
from toxcls.wordlist.read.forms import parse
from toxcls.wordlist.sources import starter

WORDS = "".join(f"{stem}{ending}\n" for stem in ("frako", "smega", "gorame") for ending in ("", "ee", "iou", "aia") * 6)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def locked(name, content, password=b"tL4nLLb"):
    """A zip under the traditional PKWARE cipher, which the standard library reads but does not write."""
    keys = [0x12345678, 0x23456789, 0x34567890]

    def absorb(byte):
        keys[0] = zlib.crc32(bytes([byte]), keys[0] ^ 0xFFFFFFFF) ^ 0xFFFFFFFF
        keys[1] = ((keys[1] + (keys[0] & 255)) * 134775813 + 1) & 0xFFFFFFFF
        keys[2] = zlib.crc32(bytes([keys[1] >> 24]), keys[2] ^ 0xFFFFFFFF) ^ 0xFFFFFFFF

    for byte in password:
        absorb(byte)
    check, body = zlib.crc32(content), bytearray()
    for byte in bytes(11) + bytes([check >> 24]) + content:
        body.append(byte ^ ((keys[2] | 2) * ((keys[2] | 2) ^ 1) >> 8) & 255)
        absorb(byte)
    fields = struct.pack("<5H3I2H", 20, 1, 0, 0, 33, check, len(body), len(content), len(name), 0)
    local = b"PK\3\4" + fields + name + body
    central = b"PK\1\2\x14\0" + fields + bytes(14) + name
    return local + central + b"PK\5\6" + struct.pack("<4H2IH", 0, 0, 1, 1, len(central), len(local), 0)


@pytest.fixture
def serve():
    served = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(served["status"])
            self.send_header("Content-Length", str(len(served["data"]) + served["withheld"]))
            self.end_headers()
            self.wfile.write(served["data"])

        def log_message(self, *_):
            pass

    def offer(data, status=200, withheld=0):
        served.update(data=data, status=status, withheld=withheld)
        return f"http://127.0.0.1:{server.server_port}/lists.zip"

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield offer
        server.shutdown()


def finds(lang, text="frako"):
    return toxcls.load("etox", lang=lang).score([text])[0] == 1


def test_the_publishers_rot13_form(serve):
    done = toxcls.lists.install(
        serve(zipped({"twl/ibo_Latn_twl.txt": codecs.encode(WORDS, "rot13"), "README.md": "hi"}))
    )
    assert (done.languages, done.rot13) == (["ibo_Latn"], True)
    assert finds("Igbo") and "lists:installed" in toxcls.load("etox", lang="ibo").signature


def test_the_publishers_locked_form(serve):
    inner = {
        f"TWL/{code}_twl.zip": locked(f"{code}_twl.txt".encode(), WORDS.encode()) for code in ("ibo_Latn", "fra_Latn")
    }
    assert toxcls.lists.install(serve(zipped(inner))).languages == ["fra_Latn", "ibo_Latn"]
    assert finds("fr") and not finds("fr", "crétin")


def test_a_later_install_keeps_the_other_languages(tmp_path, command):
    for code in "ibo_Latn", "yor_Latn":
        (tmp_path / code).mkdir()
        (tmp_path / code / f"{code}.txt").write_text("frako\n")
        assert command("toxcls", "lists", "install", code).returncode == 0
    kinds = {row["code"]: row["kind"] for row in rows_of(command("toxcls", "lists", "--format", "jsonl"))}
    assert [kinds[code] for code in ("ibo_Latn", "yor_Latn", "eng_Latn")] == ["installed", "installed", "starter"]


def test_a_members_path_is_never_used(tmp_path, home, serve):
    toxcls.lists.install(serve(zipped({"../../ibo_Latn.txt": WORDS, f"{tmp_path}/yor_Latn.txt": WORDS})))
    assert {path.name for path in tmp_path.rglob("*")} <= {"home", "lists.zip", "lists.lock"}
    assert finds("yor")


BAD_ARCHIVES = {
    "cut short": lambda: zipped({"ibo_Latn.txt": WORDS})[:-30],
    "a web page": lambda: b"<html>Sign in</html>",
    "no lists": lambda: zipped({"notes.txt": "x"}),
    "one empty list": lambda: zipped({"ibo_Latn.txt": "other\n", "yor_Latn.txt": ""}),
    "a bomb": lambda: zipped({"ibo_Latn.txt": bytes(70 << 20)}),
    "too deep": lambda: zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"ibo_Latn.txt": "x"})})})}),
    "another password": lambda: locked(b"ibo_Latn.txt", WORDS.encode(), b"secret"),
}


@pytest.mark.parametrize("fault", [*BAD_ARCHIVES, "not found", "interrupted"])
def test_a_failed_install_harms_nothing(serve, home, fault):
    good = zipped({"ibo_Latn.txt": WORDS})
    toxcls.lists.install(serve(good))
    before = {path: path.read_bytes() for path in home.iterdir()}
    if fault in BAD_ARCHIVES:
        url, error = serve(BAD_ARCHIVES[fault]()), InputError
    else:
        url, error = serve(good, status=404) if fault == "not found" else serve(good, withheld=9), OSError
    with pytest.raises(error):
        toxcls.lists.install(url)
    assert {path: path.read_bytes() for path in home.iterdir()} == before


def test_stored_formats(home, command):
    def store(version):
        manifest = json.dumps({"format": version, "origins": {"ibo_Latn": "somewhere"}})
        (home / "lists.zip").write_bytes(zipped({"manifest.json": manifest, "ibo_Latn.txt": "frako\n"}))

    home.mkdir()
    store(1)
    assert finds("ibo")
    with zipfile.ZipFile(home / "lists.zip") as migrated:
        assert json.loads(migrated.read("ibo_Latn.json"))["entries"] == [["frako", 1, "toxicity"]]
    assert finds("ibo") and "somewhere" in [each.origin for each in toxcls.lists.available()]
    store(99)
    assert_refused(command("toxcls", "lists"), "newer toxcls")


def test_format_1_keeps_what_is_refused_today_and_its_untrimmed_lines(home):
    home.mkdir()
    manifest = json.dumps({"format": 1, "origins": {"ibo_Latn": ""}})
    (home / "lists.zip").write_bytes(zipped({"manifest.json": manifest, "ibo_Latn.txt": "frak*\nsmeg|frell\nzark \n"}))
    for _ in "before", "after":
        assert toxcls.load("etox", lang="ibo").score(["frak*", "smeg|frell", "zark"]).all()
        assert toxcls.load(lang="ibo", etox_compatible=True).score(["zark it", "zark, it"]).tolist() == [0, 1]


def test_audit_writes_an_allow_list_that_score_reads(tmp_path, command):
    (tmp_path / "words.txt").write_text("frak\nsmeg\n")
    (tmp_path / "news.txt").write_text("Frak rose.\nFrak fell.\nOne smeg.\n" + "Calm.\n" * 20)
    done = command("toxcls", "lists", "audit", "--lists", "words.txt", "news.txt", "-o", "allow.txt")
    assert [line.split()[:4:3] for line in done.stdout.splitlines()[1:]] == [["2", "frak"], ["1", "smeg"]]
    rows = rows_of(
        command("toxcls", "score", "--lists", "words.txt", "--allow", "allow.txt", "news.txt", "-f", "jsonl")
    )
    assert [row["toxic"] for row in rows[:3]] == [False, False, True]


def test_a_csv_whose_entries_are_not_its_first_column(tmp_path):
    (tmp_path / "ibo_Latn.csv").write_text("category,entry,weight\ninsult,frako,0.75\n")
    toxcls.lists.install(tmp_path / "ibo_Latn.csv", rot13=False)
    assert toxcls.load("etox", lang="ibo").analyze(["frako"])[0].labels["insult"] == 0.75


def test_the_starter_lists_are_plain_lines():
    for path in BUNDLED.glob("*.txt"):
        assert starter(path.stem) == parse(path.read_text("utf-8"), path.name)
