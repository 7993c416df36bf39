"""How a publication is cited, and what it says of the one that it corrects."""

from datetime import UTC

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from evaluation.tables import latex_text
from tracks.models import Publication
from tracks.queries.editions import Edition

RUNS_NAMED = 20


def citation(publication: Publication, address: str) -> str:
    values = {"campaign": publication.campaign_title, "track": publication.title, "number": publication.number}
    template = _("%(campaign)s (%(year)s). %(track)s: results, version %(number)s. %(address)s")
    return (template % {**values, "year": _year(publication), "address": address}).rstrip()


def bibtex(publication: Publication, address: str) -> str:
    title = _("%(track)s: results, version %(number)s") % {"track": publication.title, "number": publication.number}
    fields = {
        "author": f"{{{latex_text(publication.campaign_title)}}}",
        "title": f"{{{latex_text(title)}}}",
        "year": _year(publication),
        "url": address,
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{publication.track.slug}-results-{publication.number},\n{lines}}}"


def changes(edition: Edition) -> list[str]:
    """In sentences. A team that sees only its own scores is told nothing of other teams' runs."""
    found = edition.publication.changes
    if not found:
        return []
    said = []
    for qrels in found["qrels"]:
        if qrels["before"] is None:
            said.append(_("The qrels “%(name)s” were added.") % qrels)
        elif qrels["before"] != qrels["after"]:
            said.append(_("The qrels “%(name)s” went from version %(before)s to version %(after)s.") % qrels)
        if qrels.get("threshold_moved"):
            said.append(_("The lowest relevant grade of the qrels “%(name)s” changed.") % qrels)
        if qrels["rescored"] and not edition.only_team:
            template = ngettext(
                "Under the qrels “%(name)s”, the scores of %(rescored)s run changed, by at most %(largest).4f.",
                "Under the qrels “%(name)s”, the scores of %(rescored)s runs changed, by at most %(largest).4f.",
                qrels["rescored"],
            )
            said.append(template % qrels)
    added = [edition.runs[run].label for run in found["runs_added"] if run in edition.runs]
    for template, names in (
        (_("Qrels removed: %(names)s."), found["qrels_removed"]),
        (_("Measures added: %(names)s."), found["measures_added"]),
        (_("Measures removed: %(names)s."), found["measures_removed"]),
        (_("Runs added: %(names)s."), added[:RUNS_NAMED] + ["…"] * (len(added) > RUNS_NAMED)),
    ):
        if names:
            said.append(template % {"names": ", ".join(names)})
    if (removed := found["runs_removed"]) and not edition.only_team:
        template = ngettext("%(count)s run was removed.", "%(count)s runs were removed.", removed)
        said.append(template % {"count": removed})
    return said or ([] if edition.only_team else [_("No run and no score changed.")])


def _year(publication: Publication) -> int:
    return (publication.released_at or publication.created_at).astimezone(UTC).year
