"""Loads models from the hub or a folder, on to the right device, with errors that say what to do."""

import os
from typing import Any

import torch

from toxcls.errors import InputError, first_line


def choose_device(name: str | None) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    kinds = [kind for kind, there in present.items() if there]
    if name in (None, "auto"):
        return torch.device(kinds[0])
    kind, _, index = str(name).partition(":")
    count = torch.cuda.device_count() if kind == "cuda" else 1
    if kind not in kinds or index not in ["", *map(str, range(count))]:
        raise InputError(f"there is no device {name!r} here; this machine has {', '.join(kinds)}")
    return torch.device(str(name))


def from_pretrained(loader: Any, name: str | os.PathLike[str], **options: Any) -> Any:
    location = os.path.expanduser(name)  # noqa: PTH111
    local = os.path.isdir(location)  # noqa: PTH112
    try:
        return loader.from_pretrained(location, local_files_only=local, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        reason = first_line(error) if local else "it is not a folder here, and the Hugging Face hub did not supply it"
        raise InputError(f"cannot load the model {location!r}: {reason}") from error


def quieten() -> None:
    """For commands, whose standard error is kept for their own hints."""
    import huggingface_hub.utils
    import transformers

    transformers.logging.set_verbosity_error()
    huggingface_hub.utils.logging.set_verbosity_error()
    if not os.isatty(2):
        transformers.logging.disable_progress_bar()
