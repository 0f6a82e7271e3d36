"""Makes the plain translations on CTranslate2. It has no logits hook, so cures are made by the PyTorch model."""

import hashlib
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import torch

from resetox.models.seq2seq import Seq2Seq
from resetox.translation.search import Hypothesis
from resetox.translation.settings import Settings
from toxcls import InputError
from toxcls.corpus import data_folder, replacing
from toxcls.errors import first_line, missing_extra


class CTranslate2:
    def __init__(self, model: Seq2Seq, folder: str | PathLike[str] | None, settings: Settings) -> None:
        try:
            import ctranslate2
        except ImportError:
            raise missing_extra("this engine", "ctranslate2") from None
        self._model, self._settings = model, settings
        self.folder = Path(folder).expanduser() if folder else _converted(ctranslate2, model)
        place = {"device": "cuda", "device_index": model.device.index or 0} if model.device.type == "cuda" else {}
        try:
            self._engine = ctranslate2.Translator(str(self.folder), intra_threads=torch.get_num_threads(), **place)
        except (RuntimeError, ValueError) as error:
            raise InputError(f"cannot load {self.folder} on CTranslate2: {first_line(error)}") from None

    def translate(self, sources: Sequence[list[int]]) -> list[Hypothesis]:
        model, tokenizer = self._model, self._model.tokenizer
        # mBART starts from its language tag, which the engine takes as a prefix too.
        starts_with_tag = model.start_token != model.network.generation_config.decoder_start_token_id
        prefix = tokenizer.convert_ids_to_tokens(model.opening_tokens[0 if starts_with_tag else 1 :])
        results = self._engine.translate_batch(
            [tokenizer.convert_ids_to_tokens(ids) for ids in sources],
            target_prefix=[prefix] * len(sources) if prefix else None,
            beam_size=self._settings.beam_size,
            max_batch_size=self._settings.batch_size,
            max_decoding_length=model.max_new_tokens,
            max_input_length=0,  # it would truncate in silence
            length_penalty=model.length_penalty,
            return_end_token=True,
        )
        found = [tuple(tokenizer.convert_tokens_to_ids(each.hypotheses[0][starts_with_tag:])) for each in results]
        return [Hypothesis(tokens, 0.0, not tokens or tokens[-1] not in model.end_ids) for tokens in found]


def _converted(ctranslate2: Any, model: Seq2Seq) -> Path:
    """Converts the model the first time, and keeps the result beside the installed lists."""
    name = model.network.name_or_path
    if not name:
        raise InputError("a model that was never saved cannot be converted; give ct2_model")
    key = hashlib.sha256(f"{model.identity}|{ctranslate2.__version__}".encode()).hexdigest()[:16]
    folder = data_folder() / "ctranslate2" / key
    if not folder.exists():
        try:
            with replacing(folder, is_folder=True) as draft:
                ctranslate2.converters.TransformersConverter(name).convert(str(draft), force=True)
        except OSError:
            if not folder.exists():  # else another process converted it first
                raise
    return folder
