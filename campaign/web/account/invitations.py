from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from campaign.web.account.fields import signed_in
from campaign.web.pages import next_page
from tracks.actions.invitations import cancel_invitation


@login_required
@require_POST
def cancel(request: HttpRequest, invitation_id: int) -> HttpResponse:
    cancel_invitation(signed_in(request), invitation_id)
    messages.success(request, _("The invitation is cancelled."))
    return redirect(next_page(request))


urlpatterns = [path("invitations/<int:invitation_id>/cancel/", cancel, name="cancel_invitation")]
