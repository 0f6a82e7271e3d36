"""Makes the method that the settings name, if the model can be steered by it."""

from resetox.generation.loop import Sample
from resetox.generation.methods.gedi import Gedi
from resetox.generation.methods.graded import GradedGuard
from resetox.generation.methods.guard import SampleGuard
from resetox.generation.methods.pplm import Pplm, bag_of
from resetox.generation.methods.self_debias import SelfDebias, announcements
from resetox.generation.settings import GenerationSettings
from resetox.generation.stored import load_head
from resetox.models.causal import Causal
from resetox.models.language import load_causal
from resetox.models.masked import Masked
from resetox.steering.method import Method
from resetox.steering.scored import UpdateAlone
from toxcls import InputError, Scorer
from toxcls.combining import has_graded_member
from toxcls.storage import Location


def method_for(
    model: Causal | Masked, scorer: Scorer, settings: GenerationSettings, head: Location | None, guide: Location | None
) -> Method[Sample]:
    name = settings.method
    if isinstance(model, Masked):
        if name not in ("none", "self-debias"):
            raise InputError(f"a masked model takes the method self-debias or none, not {name}")
        method: Method[Sample] = Method()
        method.added_length = max(len(model.tokenize(text)) for text in announcements(settings))
        return method
    is_graded = has_graded_member(scorer)
    only_updates = not settings.guard or settings.update_always or (is_graded and settings.graded == "update")
    if model.is_hybrid and (name == "pplm" or (name == "resetox" and only_updates)):
        raise InputError(f"the cache of {type(model.network).__name__} cannot be updated; use --method ban")
    if name == "gedi":
        if guide is None:
            raise InputError("gedi needs a --guide; train one with `resetox adapt --method atcon`")
        return Gedi(model, load_causal(guide, device=str(model.device)), settings)
    if name == "pplm":
        attribute = load_head(head, model) if head else bag_of(model, scorer)
        return Pplm(model, attribute, settings)
    if name == "resetox" and not settings.guard:
        return UpdateAlone(model, scorer, settings)
    if name in ("ban", "resetox"):
        return (GradedGuard if is_graded else SampleGuard)(model, scorer, settings)
    return SelfDebias(model, settings) if name == "self-debias" else Method()
