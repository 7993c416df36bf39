"""How a single-use link is put to a person, on a page or in a mail."""

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from tracks.models import Invitation

Purpose = Invitation.Purpose
OFFERS = {
    Purpose.FIRST_ACCOUNT: _("The first account runs the site and can create campaigns."),
    Purpose.SIGN_IN: _("This link signs you in as %(account)s."),
    Purpose.RESET: _("This link sets a new password for %(address)s."),
    Purpose.VERIFY: _("This link confirms that %(address)s is your address."),
    Purpose.CAMPAIGNS: _("You are invited to create and organise campaigns on this site."),
    Purpose.ORGANISER: _("You are invited to organise %(place)s."),
    Purpose.TEAM: _("You are invited to join the team %(team)s in %(place)s."),
    Purpose.ASSESSOR: _("You are invited to judge documents for %(place)s."),
}


def link_address(secret: str) -> str:
    """On the site's own address, never the request's Host header, which its sender chooses."""
    return f"{settings.SITE_URL}{reverse('link', args=[secret])}"


def offer(link: Invitation) -> str:
    return OFFERS[Purpose(link.purpose)] % {
        "account": link.user,
        "address": link.user and link.user.email,
        "team": link.team,
        "place": f"{link.track} ({link.campaign})" if link.track else link.campaign,
    }
