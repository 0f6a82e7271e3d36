"""Fetches and reads Detoxify's checkpoints, without letting them run code."""

import pickle
import struct
import zipfile
from collections import OrderedDict
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any, NamedTuple

import torch

from toxcls.errors import InputError, first_line
from toxcls.storage import replacing

_LIGHTNING = "pytorch_lightning.", "lightning.", "lightning_fabric."
_ARCHITECTURE = "model_type", "model_name", "tokenizer_name", "num_classes"


class Checkpoint(NamedTuple):
    path: Path
    weights: dict[str, torch.Tensor]
    architecture: dict[str, Any]
    labels: list[str]


def fetch_checkpoint(url: str, progress: bool) -> Checkpoint:
    """torch takes a connection that closes early for the file's end, so a file counts only once it has been read."""
    path = Path(torch.hub.get_dir(), "checkpoints", url.rpartition("/")[2])  # where Detoxify itself puts it
    with suppress(InputError):
        return read_checkpoint(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            torch.hub.download_url_to_file(url, str(draft), progress=progress)
            return read_checkpoint(draft, "what arrived")._replace(path=path)
    except (OSError, HTTPException, InputError) as error:
        advice = "try again, or fetch it and use detoxify:FILE"
        raise InputError(f"cannot download {url}: {first_line(error)}; {advice}") from error


def read_checkpoint(path: Path, called: str | None = None) -> Checkpoint:
    """As Detoxify publishes them, or as Lightning writes them while it trains."""
    try:
        # Lightning stores its settings in a class of its own, and names its callbacks' classes. Neither is imported.
        named = torch.serialization.get_unsafe_globals_in_checkpoint(path) if zipfile.is_zipfile(path) else []
        with torch.serialization.safe_globals([(OrderedDict, name) for name in named if name.startswith(_LIGHTNING)]):
            stored = torch.load(path, map_location="cpu", weights_only=True)
        config = stored["config"] if "config" in stored else stored["hyper_parameters"]["config"]
        return Checkpoint(
            path,
            {key.removeprefix("model."): value for key, value in stored["state_dict"].items()},
            {key: config["arch"]["args"][key] for key in _ARCHITECTURE},
            list(config["dataset"]["args"]["classes"]),
        )
    except pickle.UnpicklingError as error:
        cause = first_line(error.__context__ or error).partition(" was not an allowed")[0]
        reason = "holds more than tensors and plain data, and could run code; it was not loaded"
        raise InputError(f"{called or path} {reason} ({cause})") from error
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError, EOFError, OSError, struct.error) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else first_line(error)
        raise InputError(f"{called or path} is not a whole Detoxify checkpoint: {cause}") from error
