import pytest
from servers import serving


@pytest.fixture(scope="session")
def port():
    with serving("--scorer", "etox", "--lang", "en", "--api-key", "sesame", "--max-bytes", "50000") as process:
        yield process.port
    [warning] = process.log.splitlines()  # no text and no key was logged
    assert "a word list cannot see threats" in warning


@pytest.fixture(scope="session")
def calibrated_port():
    with serving("--scorer", "compiled", "--calibration", "perspective") as process:
        yield process.port
    assert process.log == ""
