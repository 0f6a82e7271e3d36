"""Models from a hub that runs on loopback, and from folders: what is loaded, and what its signature says."""

import copy
import hashlib
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import tiny_language_models as tiny
import tiny_models
import torch
import transformers as hf
from huggingface_hub import constants, hf_api
from safetensors.torch import load_file

import toxcls
from resetox import Generator, Translator
from resetox.models.language import load_causal
from toxcls import InputError, pretrained
from toxcls.compiling.student import load_base
from toxcls.neural import sentence_encoder
from toxcls.neural.sentence_encoder import SentenceEncoder

FIRST, SECOND = "1" * 40, "2" * 40
DIRECTION = {"src_lang": "en", "tgt_lang": "fr", "faithfulness": False, "max_new_tokens": 6, "beam_size": 1}


class Hub(BaseHTTPRequestHandler):
    """Serves the folder of each commit as every model. `broken` gives the status and error code of a file's name."""

    def do_HEAD(self):
        hub, (revision, _, name) = self.server, self.path.partition("/resolve/")[2].partition("/")
        commit = hub.branches.get(revision, revision)
        file = hub.folder / commit / name
        status, code = (200, "") if file.is_file() else (404, "EntryNotFound")
        status, code = hub.broken.get(name) or hub.broken.get("*") or (status, code)
        body = file.read_bytes() if status == 200 else b""
        self.send_response(status)
        headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()}"', "X-Error-Code": code, "X-Repo-Commit": commit}
        for header, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(header, value)
        self.end_headers()
        return body

    def do_GET(self):
        self.server.fetched.append(self.path)
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server, monkeypatch.context() as patch:
        server.folder, server.branches, server.broken, server.fetched = tmp_path / "hub", {"main": FIRST}, {}, []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        patch.setattr(constants, "ENDPOINT", url)
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        patch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        for api in hf_api.api, getattr(hf.utils.hub, "hf_api", lambda: hf_api.api)():
            patch.setattr(api, "endpoint", url)
        patch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def offline(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)


def translator():
    return dict(zip(("model", "tokenizer"), tiny_models.nllb()[:2], strict=True))


def answerer():
    tokenizer = copy.deepcopy(tiny.tokenizer())
    tokenizer.add_tokens([" yes", " Yes"])
    return tiny.causal() | {"tokenizer": tokenizer}


def encoder(modules="[]"):
    made = tiny.masked()
    return made | {"model": hf.BertModel(made["model"].config), "modules": modules}


def publish(made, folder, seed=0):
    torch.manual_seed(seed)
    for weights in made["model"].parameters():
        weights.data += torch.randn_like(weights) * 0.3
    tiny_models.saved(made["model"], made["tokenizer"], folder)
    if "modules" in made:
        (folder / "modules.json").write_text(made["modules"])
    return folder


def scored(name):
    scorer = toxcls.load(name, precision="float32")
    return scorer.signature, scorer.score(["you frak"]).tolist()


def translated(name, **options):
    made = Translator(name, **DIRECTION, **options)
    return made.signature, [row.baseline for row in made.translate(tiny_models.SENTENCES)]


def read(name):
    generator = Generator(name, method="none", max_new_tokens=3)
    return generator.signature, generator.generate(["you"])


def meant(name):
    comparer = toxcls.Comparer(src_lang="en", tgt_lang="fr", meaning_model=name)
    return comparer.signature, SentenceEncoder(comparer.judge.encoder.files).vectors(["a"]).tolist()


def taught(name):
    teacher = toxcls.load(f"hf:{name}")
    return teacher.signature, load_base(teacher.base_model).vectors.tolist()


USES = {
    "hf": (tiny.classifier, lambda name: scored(f"hf:{name}")),
    "ask": (answerer, lambda name: scored(f"ask:{name}")),
    "translator": (translator, translated),
    "conversion": (translator, lambda name: translated(name, engine="ctranslate2")),
    "language model": (tiny.causal, read),
    "meaning": (encoder, meant),
    "student": (tiny.classifier, taught),
}


@pytest.mark.parametrize("use", USES)
def test_a_revision_pins_a_model_and_the_signature_names_the_commit(hub, use, monkeypatch):
    make, load = USES[use]
    for seed, commit in enumerate([FIRST, SECOND]):
        publish(make(), hub.folder / commit, seed)
    first = load("ours/model")
    hub.branches = {"main": SECOND, "v1": FIRST}
    second = load("ours/model")
    assert FIRST[:12] in first[0] and SECOND[:12] in second[0] and first[1] != second[1]
    assert load("ours/model@v1") == load(f"ours/model@{FIRST}") == first
    offline(monkeypatch)
    assert (load(f"ours/model@{FIRST[:12]}"), load("ours/model")) == (first, second)


def test_weights_that_are_read_late_are_those_of_the_signature(hub):
    for seed, commit in enumerate([FIRST, SECOND]):
        publish(translator(), hub.folder / commit, seed)
    lazy = Translator("ours/model", engine="ctranslate2", **DIRECTION)
    hub.branches = {"main": SECOND}
    expected = hf.AutoModelForSeq2SeqLM.from_pretrained(hub.folder / FIRST)
    torch.testing.assert_close(lazy.model.network.state_dict(), expected.state_dict())


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("closed", ["*", "model.safetensors"])
def test_a_gated_model_says_how_to_get_access(hub, use, closed):
    make, load = USES[use]
    publish(make(), hub.folder / FIRST)
    hub.broken = {closed: (403, "GatedRepo")}
    with pytest.raises(
        InputError, match=r"gated; ask for access at http://127.*/ours/model, then .*HF_TOKEN($|; --no-faith)"
    ):
        load("ours/model")


def test_what_cannot_be_found(hub, tmp_path):
    folder = publish(tiny.classifier(), hub.folder / FIRST)
    for name, cause in ("ours/model@v9", "name and revision"), ("ours/model@", "pin"), (f"{folder}@v1", "pin"):
        with pytest.raises(InputError, match=cause):
            toxcls.load(f"hf:{name}")
    assert scored(f"hf:{folder.rename(tmp_path / 'a@b')}")


@pytest.mark.parametrize(
    ("use", "file"), [("hf", "README.md"), ("meaning", "modules.json"), ("translator", "generation_config.json")]
)
def test_a_file_that_could_not_be_fetched_is_not_absent(hub, use, file, monkeypatch):
    make, load = USES[use]
    publish(make(), hub.folder / FIRST)
    (hub.folder / FIRST / "README.md").write_text("---\nlanguage: en\n---\n")
    hub.broken = {file: (403, "")}
    for _ in range(2):
        with pytest.raises(InputError, match=f"{file} is not in the cache, and could not be fetched"):
            load("ours/model")
        offline(monkeypatch)


def test_a_mirror_may_say_that_a_file_is_absent_with_a_bare_404(hub):
    publish(tiny.classifier(), hub.folder / FIRST)
    hub.broken = {"README.md": (404, "")}
    assert scored("hf:ours/model")


def test_an_encoders_folder_without_its_modules(tmp_path, monkeypatch):
    folder = str(publish(encoder('[{"type": "sentence_transformers.models.Dense"}]'), tmp_path / "model"))
    whole = SentenceEncoder(folder)
    (tmp_path / "model/modules.json").write_text("[]")
    assert not np.allclose(SentenceEncoder(folder).vectors(["you frak"]), whole.vectors(["you frak"]))
    (tmp_path / "model/modules.json").unlink()
    with pytest.raises(InputError, match=r"has no modules\.json"):
        SentenceEncoder(folder)
    monkeypatch.setattr(sentence_encoder, "_LABSE", whole.shape)
    assert (SentenceEncoder(folder).vectors(["you frak"]) == whole.vectors(["you frak"])).all()


def test_labse_is_known_by_the_shape_that_the_judge_was_fitted_on():
    from toxcls.compare.weights import shipped_weights

    assert shipped_weights().encoder == sentence_encoder._LABSE


def test_a_model_without_safetensors_is_downloaded_once(hub, monkeypatch):
    folder, copies = publish(translator(), hub.folder / FIRST), []
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    monkeypatch.delenv("DISABLE_SAFETENSORS_CONVERSION", raising=False)
    monkeypatch.setattr("transformers.modeling_utils.auto_conversion", lambda name, **_: copies.append(name))
    for engine in "local", "ctranslate2":
        Translator(f"ours/{engine}", engine=engine, **DIRECTION)
    hf.AutoModelForSeq2SeqLM.from_pretrained("plain/model")
    assert copies == ["plain/model"]
    models = [path.partition("/resolve")[0] for path in hub.fetched if path.endswith(".bin")]
    assert models == ["/ours/local", "/ours/ctranslate2", "/plain/model"]


def test_a_folder_is_hashed_once_and_again_when_a_weight_changes(tmp_path, monkeypatch):
    (folder := tmp_path / "model").mkdir()
    (weights := folder / "model.safetensors").write_bytes(bytes(pretrained._LEAST_REMEMBERED))
    reads, read_all = [], hashlib.file_digest
    monkeypatch.setattr(hashlib, "file_digest", lambda *given: reads.append(1) or read_all(*given))
    first, before = pretrained.Pretrained(folder).revision, weights.stat()
    assert (pretrained.Pretrained(folder).revision, len(reads)) == (first, 1)
    assert pretrained.Pretrained(shutil.copytree(folder, tmp_path / "copy")).revision == first
    with weights.open("r+b") as file:
        file.seek(12_345_678)
        file.write(b"\1")
    os.utime(weights, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert pretrained.Pretrained(folder).revision != first


def test_a_loaded_model_is_named_by_its_weights():
    made = tiny.causal()
    before = load_causal(**made).identity
    assert load_causal(**made).identity == before
    made["model"].transformer.ln_f.weight.data += 0.001
    assert load_causal(**made).identity != before
