"""Makes the plain translations on CTranslate2. It has no logits hook, so cures are made by the PyTorch model."""

import ctypes
import hashlib
import json
import sys
import warnings
from collections.abc import Sequence
from copy import deepcopy
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from resetox.models.decoder import TranslationModel
from resetox.models.seq2seq import Seq2Seq
from resetox.translation.search import Hypothesis, in_batches
from resetox.translation.settings import Settings
from toxcls import InputError
from toxcls.errors import first_line, missing_extra
from toxcls.neural.weights import load_network
from toxcls.pretrained import Pretrained
from toxcls.storage import data_folder, replacing
from toxcls.text.turns import give_way

# Its wheels open this at their first product on a GPU. They do not ship it, and PyTorch may ship another version.
_CUBLAS = "cublas64_12.dll" if sys.platform == "win32" else "libcublas.so.12"


class CTranslate2:
    def __init__(
        self, model: Seq2Seq, folder: str | PathLike[str] | None, settings: Settings, device: str | None = None
    ) -> None:
        """`device` is the user's own choice, if there was one."""
        try:
            import ctranslate2
        except ImportError:
            raise missing_extra("this engine", "ctranslate2") from None
        if getattr(model.tokenizer, "separate_vocabs", False):  # it would name the source's tokens by the other one
            raise InputError("the engine ctranslate2 cannot run a Marian model that has a vocabulary for each side")
        self._settings = settings
        precision = None if settings.ct2_precision == "auto" else settings.ct2_precision
        self.folder = Path(folder).expanduser() if folder else _converted(ctranslate2, model, precision)
        on_gpu = model.device.type == "cuda" and (device not in (None, "auto") or _can_use_cuda(ctranslate2))
        place = {"device": "cuda", "device_index": model.device.index or 0} if on_gpu else {"device": "cpu"}
        try:
            self._engine = ctranslate2.Translator(
                str(self.folder), compute_type=precision or "default", intra_threads=torch.get_num_threads(), **place
            )
            # A conversion of mBART may have no start token. It then takes ours from the prefix, and does not return it.
            stated = json.loads((self.folder / "config.json").read_bytes())
            self._needs_start = stated.get("decoder_start_token", "") is None
            if on_gpu:  # so that a missing library is reported now
                prefixes = self._prefixes(model, 1)
                self._engine.translate_batch([[model.tokenizer.eos_token]], prefixes, max_decoding_length=2)
        except (RuntimeError, ValueError, OSError) as error:
            raise InputError(f"cannot run {self.folder} on CTranslate2: {first_line(error)}") from None
        self.identity = self.folder.name + (f"@{Pretrained(self.folder).revision}" if folder else "")

    def translate(self, model: TranslationModel, sources: list[list[int]]) -> list[Hypothesis]:
        """In batches of about the same length, as it would make them itself, so that a server can step in."""
        return in_batches(sources, self._settings.batch_size, lambda _, batch: self._translated(model, batch))

    def _translated(self, model: TranslationModel, sources: Sequence[list[int]]) -> list[Hypothesis]:
        give_way()
        tokenizer = model.tokenizer
        results = self._engine.translate_batch(
            [tokenizer.convert_ids_to_tokens(ids) for ids in sources],
            target_prefix=self._prefixes(model, len(sources)),
            beam_size=self._settings.beam_size,
            max_decoding_length=model.max_new_tokens,
            max_input_length=0,  # it would truncate in silence
            length_penalty=model.length_penalty,
            return_end_token=True,
        )
        found = [tuple(tokenizer.convert_tokens_to_ids(each.hypotheses[0])) for each in results]
        if list(map(tokenizer.convert_ids_to_tokens, found)) != [each.hypotheses[0] for each in results]:
            raise InputError(f"{self.folder} writes tokens that --model lacks; it was converted from another model")
        return [Hypothesis(tokens, 0.0, not tokens or tokens[-1] not in model.end_ids) for tokens in found]

    def _prefixes(self, model: TranslationModel, count: int) -> list[list[str]] | None:
        prefix = model.tokenizer.convert_ids_to_tokens(model.opening_tokens[0 if self._needs_start else 1 :])
        return [prefix] * count if prefix else None


def _can_use_cuda(ctranslate2: Any) -> bool:
    try:
        ctypes.CDLL(_CUBLAS, winmode=0)
    except OSError:
        cause = f"it needs {_CUBLAS} for the GPU"
    else:
        if ctranslate2.get_cuda_device_count():
            return True
        cause = "this build of it finds no GPU"
    warnings.warn(f"CTranslate2 runs on the CPU, as {cause}", stacklevel=2)
    return False


def _converted(ctranslate2: Any, model: Seq2Seq, precision: str | None) -> Path:
    """Converts the model the first time, and keeps the result beside the installed lists."""
    key = hashlib.sha256(f"{model.identity}|{ctranslate2.__version__}".encode()).hexdigest()[:16]
    folder = data_folder() / "ctranslate2" / (f"{key}-{precision}" if precision else key)
    if folder.exists():
        return folder
    try:
        with replacing(folder, is_folder=True) as draft, TemporaryDirectory() as described:
            model.config.save_pretrained(described)  # all that the converter reads for itself
            converter = ctranslate2.converters.TransformersConverter(described)
            converter.load_model = lambda model_class, *_, **__: _network(model_class, model)
            converter.load_tokenizer = lambda *_, **__: _completed(model.tokenizer)
            converter.convert(str(draft), quantization=precision, force=True)
    except OSError:
        if not folder.exists():  # else another process converted it first
            raise
    except ValueError as error:
        cause = first_line(error).partition(" (supported")[0]
        raise InputError(f"cannot convert {model.identity} for CTranslate2: {cause}") from None
    return folder


def _network(model_class: Any, model: Seq2Seq) -> Any:
    """The converter's own loading would accept missing weights, and download NLLB twice."""
    network = load_network(model_class, model.files, dtype="auto") if model.files else deepcopy(model.network).cpu()
    if network.config.model_type == "mbart":  # it is always so, but only older configurations state it
        network.config.normalize_before = True
    elif network.config.model_type == "t5":  # older converters tell by this whether to scale the logits
        network.config.tie_word_embeddings = network.config.scale_decoder_outputs
    return network


def _completed(tokenizer: Any) -> Any:
    """M2M100's may leave its tags out of its vocabulary. mBART-50's may name no first token, which the engine needs."""
    whole, vocabulary = deepcopy(tokenizer), tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
    whole.get_vocab, whole.bos_token = lambda: vocabulary, tokenizer.bos_token or tokenizer.cls_token
    return whole
