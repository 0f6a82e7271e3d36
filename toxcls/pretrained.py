"""A model's files, in a folder or at one commit of the Hugging Face hub. Importing this needs no torch."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from toxcls.errors import InputError, first_line
from toxcls.storage import data_folder, replacing
from toxcls.text.languages import find_language

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The shipped calibration and the judge's weights were fitted on these commits.
_PINNED = {
    "unitary/toxic-bert": "4d6c22e74ba2fdd26bc4f7238f50766b045a0d94",
    "sentence-transformers/LaBSE": "836121a0533e5664b21c7aacc5d22951f2b8b25b",
}
_CALIBRATION = re.compile(rb'\{"format": \d+, "scorer":')
_LEAST_REMEMBERED = 50_000_000  # bytes; a smaller file is hashed in no time


class Pretrained:
    """A folder, NAME or NAME@REVISION. The hub is asked for the commit once, and every file comes from that."""

    def __init__(self, given: str | os.PathLike[str]) -> None:
        self.given = self.name = os.fspath(given)
        self.is_local, self._asked = os.path.isdir(self.location), ""  # noqa: PTH112
        if not self.is_local:
            self.name, at, revision = self.given.partition("@")
            if at and (not revision or os.path.isdir(self.location)):  # noqa: PTH112
                raise InputError(f"cannot load the model {self.given!r}: pin a model of the hub as NAME@REVISION")
            self._asked = revision or _PINNED.get(self.name, "main")

    @property
    def location(self) -> str:
        return os.path.expanduser(self.name)  # noqa: PTH111

    @cached_property
    def folder(self) -> Path:
        """For a model of the hub, the cache's folder for its commit, which has only what has been fetched."""
        if self.is_local:
            return Path(self.location)
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.name, "config.json", revision=_in_full(self.name, self._asked))).parent
        except (OSError, ValueError) as error:
            raise self._failure(error) from error

    @cached_property
    def revision(self) -> str:
        """The hub's commit, or a hash of a folder's weights and settings."""
        if self.is_local:
            return digest_of(filter(_is_part_of_a_model, sorted(self.folder.iterdir())))
        return (self._asked if re.fullmatch("[0-9a-f]{40}", self._asked) else self.folder.name)[:12]

    @property
    def identity(self) -> str:
        return f"{self.location}@{self.revision}"

    def file(self, name: str) -> Path | None:
        """None only if the model has no such file. One that could not be fetched is an error."""
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        path = self.folder / name
        if self.is_local or try_to_load_from_cache(self.name, name, revision=self.folder.name):
            return path if path.is_file() else None
        try:
            return Path(hf_hub_download(self.name, name, revision=self.folder.name))
        except (OSError, ValueError) as error:
            if _status_of(error) == 404:
                return None
            cure = "load it once with the hub in reach, or name a folder that has all its files"
            raise self._failure(error, f"its {name} is not in the cache, and could not be fetched; {cure}") from error

    def check_weights(self) -> None:
        """That they are here, or that the hub is in reach to give them. It fetches none."""
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        if any(each.suffix in (".safetensors", ".bin") for each in self.folder.iterdir()):
            return
        if self.is_local:
            raise InputError(f"cannot load the model {self.given!r}: the folder has no weights")
        try:
            get_hf_file_metadata(hf_hub_url(self.name, "config.json", revision=self.folder.name))
        except Exception as error:  # its HTTP client has errors of its own
            raise self._failure(error) from error

    def load(self, loader: Any, **options: Any) -> Any:
        """`loader.from_pretrained`, on these files and no others."""
        from safetensors import SafetensorError

        options |= {"local_files_only": True} if self.is_local else {"revision": self.folder.name}
        try:
            return loader.from_pretrained(self.location, trust_remote_code=False, **options)
        except (OSError, ValueError, SafetensorError) as error:
            raise self._failure(error) from error

    def config(self) -> Any:
        from transformers import AutoConfig

        return self.load(AutoConfig)

    def tokenizer(self, loader: Any = None) -> Any:
        """Where a tokenizer's files are missing, transformers makes one that reads every word as unknown."""
        from transformers import AutoTokenizer

        tokenizer = self.load(loader or AutoTokenizer)
        files = ["tokenizer.json", *tokenizer.vocab_files_names.values()]
        if tokenizer.vocab_files_names and not any((self.folder / file).is_file() for file in files):
            raise InputError(f"{self.given} has no tokenizer; save its own beside it, with tokenizer.save_pretrained")
        tokenizer.name_or_path = self.given  # with its revision, since a student's base is loaded by this
        return tokenizer

    def languages(self) -> list[str]:
        """Those that its card names; none if it has no card, or claims languages beyond those named."""
        from huggingface_hub import metadata_load

        card = self.file("README.md")
        stated = ((metadata_load(card) if card else None) or {}).get("language") or []
        codes = [find_language(str(each)) for each in ([stated] if isinstance(stated, str) else stated)]
        return [code for code in codes if code] if all(codes) else []

    def _failure(self, error: BaseException, cause: str | None = None) -> InputError:
        from huggingface_hub import constants
        from huggingface_hub.errors import GatedRepoError

        if any(isinstance(each, GatedRepoError) for each in (error, error.__cause__)):
            page = f"{constants.ENDPOINT}/{self.name}"
            cause = f"it is gated; ask for access at {page}, then run `hf auth login` or set HF_TOKEN"
        elif not cause and not self.is_local:
            said = "check its name and revision; a private one needs `hf auth login` or HF_TOKEN"
            reason = said if _status_of(error) in (401, 404) else first_line(error)
            cause = f"it is not a folder here, and the Hugging Face hub did not supply it: {reason}"
        return InputError(f"cannot load the model {self.given!r}: {cause or first_line(error)}")


def source_of(model: Any) -> Pretrained | None:
    """None for a model that is loaded already."""
    if isinstance(model, str | os.PathLike):
        return Pretrained(model)
    return model if isinstance(model, Pretrained) else None


def _status_of(error: BaseException) -> int | None:
    """The hub's client passes on a mirror's bare 404 only as the cause of another error."""
    return getattr(getattr(error.__cause__, "response", getattr(error, "response", None)), "status_code", None)


def _in_full(name: str, revision: str) -> str:
    """A signature shows 12 digits of a commit. The cache and mirrors know it only by all 40."""
    from huggingface_hub import constants

    snapshots = Path(constants.HF_HUB_CACHE, "--".join(["models", *name.split("/")]), "snapshots")
    known = snapshots.glob(f"{revision}*") if re.fullmatch("[0-9a-f]{12}", revision) else ()
    return next((each.name for each in known), revision)


def _is_part_of_a_model(path: Path) -> bool:
    """A calibration that is kept beside its model must not make that another model."""
    if path.suffix not in (".json", ".safetensors", ".bin"):
        return False
    with path.open("rb") as file:
        return not _CALIBRATION.match(file.read(32))


def digest_of(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(map(_file_digest, paths))).hexdigest()[:12]


def _file_digest(path: Path) -> bytes:
    """Gigabytes take seconds, so a large file is read again only once it has been written to."""
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        key = repr([str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns])
        note = data_folder() / "sha256" / hashlib.sha256(key.encode()).hexdigest()
        with suppress(OSError):
            return note.read_bytes()
        digest = hashlib.file_digest(file, "sha256").digest()
    if status.st_size >= _LEAST_REMEMBERED:
        with suppress(OSError, InputError):  # the folder may be read-only
            note.parent.mkdir(parents=True, exist_ok=True)
            with replacing(note) as draft:
                draft.write_bytes(digest)
    return digest
