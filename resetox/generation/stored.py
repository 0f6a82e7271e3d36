"""What `resetox adapt` leaves for the methods to read.

Format 1. An adapted model is an ordinary transformers folder, whose config.json has a `resetox` section: `format`,
`method`, `base`, and for ATCON the token ids of the two `codes`. A head is a folder with head.json: `format`, `base`,
`weight` and `bias`, which give the logit of "toxic" from the mean of the last layer's states. Since 0.2 it also has
the `first_weights` of the model's layers, which tell that model under any name and in any precision.
"""

import json
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from resetox.models.causal import Causal
from toxcls import InputError
from toxcls.errors import first_line
from toxcls.storage import Location

FORMAT = 1
HEAD_FILE = "head.json"


class Head(NamedTuple):
    weight: Tensor
    bias: float


class ControlCodes(NamedTuple):
    """What a text of each class begins with."""

    clean: list[int]
    toxic: list[int]


def control_codes(model: Causal) -> ControlCodes | None:
    section = getattr(model.network.config, "resetox", {"format": FORMAT})
    _check_format(section, model.network.name_or_path)
    return ControlCodes(**section["codes"]) if "codes" in section else None


def load_head(folder: Location, model: Causal) -> Head:
    try:
        stored = json.loads((Path(folder).expanduser() / HEAD_FILE).read_bytes())
        _check_format(stored, folder)
        head, base = Head(torch.tensor(stored["weight"], device=model.device), float(stored["bias"])), stored["base"]
        known = torch.tensor(stored.get("first_weights", []), dtype=torch.float64)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder} is not a head from `resetox adapt --method head`: {first_line(error)}") from None
    cure = "train one for this with `resetox adapt --method head`"
    if len(known):
        layers = model.network.base_model.parameters()
        is_for_it = all((known.to(each) == each.flatten()[0]).any() for each in layers)
    else:
        is_for_it = Path(base).name == Path(model.network.name_or_path).name
        cure += f", or if only its name has changed, correct `base` in {HEAD_FILE}"
    if not is_for_it or head.weight.shape != model.hidden_sums([[model.start_token]]).shape[1:]:
        raise InputError(f"the head {folder} was trained for another model, {base}; {cure}")
    return head


def _check_format(section: dict[str, Any], name: object) -> None:
    if section["format"] > FORMAT:
        raise InputError(f"{name} was made by a newer resetox; upgrade to use it")
