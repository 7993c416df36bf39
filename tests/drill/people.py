"""Run on the site's server: make the campaign, its two tracks and its people, and print everybody's token."""

import json
import sys
from datetime import timedelta

from campaign.cli.site import opened_site

MEASURES = ["AP", "P@10", "nDCG@10", "RR", "Rprec", "Bpref"]


def main(teams, runs_per_team, assessors):
    from django.utils import timezone

    from tracks.access.people import open_link
    from tracks.access.standing import in_campaign, in_track
    from tracks.actions.assessors import add_assessor
    from tracks.actions.campaigns import create_campaign
    from tracks.actions.entries import register
    from tracks.actions.invitations import accept_invitation, invite_assessor
    from tracks.actions.tokens import issue_token_from_server
    from tracks.actions.tracks import create_track
    from tracks.models import User

    def account(role, **rights):
        token = issue_token_from_server(f"{role}@example.org", organiser=bool(rights), **rights)
        return User.objects.get(email=f"{role}@example.org"), token

    organiser, token = account("organiser", operator=True)
    tokens = {"organiser": token, "teams": [], "assessors": []}
    create_campaign(organiser, slug="drill", title="Drill")
    now = timezone.now()
    settings = {"measures": MEASURES, "listed": True, "topics_released_at": now}
    create_track(in_campaign(organiser, "drill"), slug="earlier", title="Earlier", **settings)
    # No more than the teams will send, so that a run that counted twice would keep a later one out.
    settings |= {"tasks": [{"slug": "main", "allowance": runs_per_team}], "registration_open": True}
    create_track(in_campaign(organiser, "drill"), slug="night", title="Night", deadline=now + timedelta(1), **settings)
    for number in range(teams):
        user, token = account(f"team{number}")
        register(in_track(user, "night"), name=f"Team {number}")
        tokens["teams"].append(token)
    who = in_track(organiser, "earlier")
    for number in range(assessors):
        user, token = account(f"assessor{number}")
        accept_invitation(open_link(invite_assessor(who, add_assessor(who, f"Assessor {number}"))), user)
        tokens["assessors"].append(token)
    print(json.dumps(tokens))


if __name__ == "__main__":
    with opened_site(None):
        main(*map(int, sys.argv[1:]))
