"""The kinds of track. Whatever differs between them is stated here, and only here."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

ELEVEN_POINTS = tuple(f"IPrec@{tenth / 10:.1f}" for tenth in range(11))
PRECISION_CUTOFFS = {cutoff: f"P@{cutoff}" for cutoff in (5, 10, 15, 20, 30, 100, 200, 500, 1000)}


@dataclass(frozen=True)
class Kind:
    label: "StrOrPromise"
    ranked: bool
    default_measures: tuple[str, ...]
    share_judged: str
    """The measure that tells a reader how much of a run was judged."""
    graph_measures: tuple[str, ...] = ()
    """Scored whatever measures the organiser chose, because the graphs are drawn from them."""
    default_depth: int = 1000
    default_grades: "tuple[StrOrPromise, ...]" = ()
    """Labels from grade 0 upwards, in place of the usual scale."""
    topics_are_categories: bool = False


KINDS = {
    "ranked": Kind(
        _("Ranked retrieval"),
        ranked=True,
        default_measures=("AP", "nDCG@10", "P@10", "Rprec", "RR", "R@1000"),
        share_judged="Judged@10",
        graph_measures=(*ELEVEN_POINTS, *PRECISION_CUTOFFS.values()),
    ),
    "unranked": Kind(
        _("Unranked retrieval"),
        ranked=False,
        default_measures=("SetF", "SetP", "SetR"),
        share_judged="Judged",
    ),
    "classification": Kind(
        _("Classification"),
        ranked=False,
        default_measures=("MicroF1", "MicroP", "MicroR", "MacroF1", "MacroP", "MacroR"),
        share_judged="Judged",
        default_depth=1_000_000,
        default_grades=(_("Does not belong"), _("Belongs")),
        topics_are_categories=True,
    ),
}
