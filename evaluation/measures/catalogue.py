"""Every measure, by family and by name."""

from evaluation.measures import (
    browsing,
    classification,
    cumulative,
    diversity,
    incomplete,
    interpolated,
    precision,
    sampled,
    sets,
)
from evaluation.measures.definition import DEFINITIONS

# A family's title is its module's docstring.
FAMILIES = {
    family.__doc__ or "": [each for each in DEFINITIONS.values() if each.function.__module__ == family.__name__]
    for family in (precision, interpolated, cumulative, browsing, incomplete, sampled, sets, classification, diversity)
}
BY_NAME = {name: each for each in DEFINITIONS.values() for name in (each.name, *each.aliases)}
