import pytest
from servers import serving


@pytest.fixture(scope="session")
def port(hub_access):
    flags = "--model", "google-t5/t5-small", "--no-faithfulness", "--api-key", "sesame", "--max-bytes", "100000"
    with serving(*flags, program=("-m", "resetox")) as process:
        yield process.port
    assert process.log == ""  # no text and no key was logged
