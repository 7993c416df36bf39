"""Settings that well-known tracks have used. A preset only fills them in: each can be changed afterwards."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


def scale_of(labels: "tuple[StrOrPromise, ...]") -> list[dict[str, Any]]:
    return [{"value": value, "label": str(label)} for value, label in enumerate(labels)]


@dataclass(frozen=True)
class Preset:
    label: "StrOrPromise"
    grade_labels: "tuple[StrOrPromise, ...]"
    """From grade 0 upwards."""
    measures: tuple[str, ...]
    max_depth: int
    pool_depth: int
    relevant_from: int = 1
    assessors_per_pair: int = 1
    merge_rule: str = ""
    anonymous: bool = False

    def settings(self, *, ranked: bool) -> dict[str, Any]:
        """The measures and the depth are those of ranked retrieval, so a track of another kind keeps its own."""
        return {
            "grades": scale_of(self.grade_labels),
            "relevant_from": self.relevant_from,
            "pool_depth": self.pool_depth,
            "assessors_per_pair": self.assessors_per_pair,
            "merge_rule": self.merge_rule,
            "anonymous": self.anonymous,
            **({"measures": list(self.measures), "max_depth": self.max_depth} if ranked else {}),
        }


PRESETS = {
    "trec-adhoc": Preset(
        _("TREC ad hoc"),
        (_("Not relevant"), _("Relevant"), _("Highly relevant")),
        measures=("AP", "P@10", "Rprec", "Bpref", "RR", "R@1000"),
        max_depth=1000,
        pool_depth=100,
    ),
    "trec-dl": Preset(
        _("TREC Deep Learning"),
        (_("Irrelevant"), _("Related"), _("Highly relevant"), _("Perfectly relevant")),
        relevant_from=2,
        measures=("nDCG@10", "RR", "AP", "P@10"),
        max_depth=1000,
        pool_depth=10,
    ),
    "romip": Preset(
        _("ROMIP"),
        (_("Not relevant"), _("Relevant minus"), _("Relevant plus"), _("Vital")),
        measures=("AP", "P@5", "P@10", "Rprec", "SetP", "SetR", "RomipBpref", "RomipBpref10", "RomipRR"),
        max_depth=100,
        pool_depth=50,
        assessors_per_pair=2,
        merge_rule="or",
        anonymous=True,
    ),
}
