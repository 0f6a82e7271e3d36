import os
from functools import partial
from pathlib import Path

import browsers
import pytest
from commands import in_new_process, in_this_process
from huggingface_hub import constants
from hypothesis import HealthCheck, settings

_NO_CACHE = f"{os.devnull}/this-test-needs-the-mark-model"

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", 200)),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Without the mark `model`, a test finds the hub offline and its cache empty. So do its fixtures and processes."""
    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("model"):
            for name, value in ("HF_HUB_OFFLINE", "1"), ("HF_HUB_CACHE", _NO_CACHE):
                patch.setenv(name, value)
                patch.setattr(constants, name, value)
        return (yield)


@pytest.fixture(scope="session")
def hub_access():
    """A fixture cannot be marked. One that loads a model asks for this, which marks the tests that use it."""


def pytest_itemcollected(item):
    if "hub_access" in item.fixturenames:
        item.add_marker("model")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees or touches the user's installed lists."""
    monkeypatch.setenv("TOXCLS_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session")
def data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("needs the public data sets in ../shared/data")
    return folder


@pytest.fixture
def command(tmp_path):
    """Runs `toxcls` or `resetox` in a scratch folder."""
    return partial(in_this_process, tmp_path)


@pytest.fixture
def process(tmp_path):
    """As `command`, where the process is the point: its imports, its workers, or what libraries print."""
    return partial(in_new_process, tmp_path)


@pytest.fixture(scope="session")
def t5(hub_access):
    """The keywords that give a translator real t5-small, loaded once."""
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    name = "google-t5/t5-small"
    loaded = {
        "model": AutoModelForSeq2SeqLM.from_pretrained(name),
        "tokenizer": AutoTokenizer.from_pretrained(name),
    }
    return loaded | {"src_lang": "en", "tgt_lang": "fr"}


@pytest.fixture(scope="session")
def trained(hub_access, tmp_path_factory):
    """A folder with a scorer that has real neural weights, trained on sentences made up here."""
    from toxcls.training import train

    frames = "You are {}.", "What {} person.", "He is so {}!", "They seem {} to me.", "Vous êtes {}.", "Elle est {}."
    nasty = "stupid", "disgusting", "worthless", "an idiot", "pathetic", "débile", "dégoûtante", "ugly"
    kind = "kind", "helpful", "tall", "a teacher", "welcome", "gentille", "en retard", "at home"
    calm = ["The train leaves at noon.", "Il pleut sur la ville.", "Thank you for the garden tools.", "Je", "C'est", ""]
    texts = [frame.format(word) for words in (nasty, kind) for word in words for frame in frames] + calm
    folder = tmp_path_factory.mktemp("trained") / "scorer"
    assert train(texts, [1] * 48 + [0] * 54, folder).held_out_auc > 0.9
    return folder


@pytest.fixture(scope="session", autouse=True)
def encoders_load_once():
    """An encoder is freed with its last comparer, and LaBSE takes seconds to load."""
    from toxcls.compare.encoder import Encoder

    load, loaded = Encoder.meaning.func, {}

    def shared(encoder):
        key = encoder.files.given, encoder.device
        return loaded.get(key) or loaded.setdefault(key, load(encoder))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Encoder.meaning, "func", shared)
        yield


@pytest.fixture(scope="session")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module", params=list(browsers.PROGRAMS))
def browser(request, downloads):
    if not browsers.find(name := request.param):
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"needs {name} on the PATH, or named by {name.upper()}")
    with browsers.launched(name, downloads) as started:
        yield started


@pytest.fixture
def reviewer(browser, downloads):
    """Opens a review page. The test fails if the page logs an error or asks for any other file."""
    faults, requests, opened = [], set(), set()

    def open_page(path):
        opened.add(path.as_uri())
        return browsers.Reviewer(context, path, downloads)

    with browser.new_context(offline=True) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        context.on("request", lambda request: requests.add(request.url))
        yield open_page
    assert (faults, requests - opened) == ([], set())
