"""What the tests of accounts and teams share."""

import re

from tests.cast import pages, person

PASSWORD = "larch and linden"


def with_password(role, **fields):
    user = person(role, **fields)
    user.set_password(PASSWORD)
    user.save()
    return user


def newcomer(role):
    return {"name": role.capitalize(), "email": f"{role}@example.org", "password": PASSWORD}


def sign_in(role, password=PASSWORD, client=None):
    client = client or pages()
    return client, client.post("/accounts/login/", {"login": f"{role}@example.org", "password": password})


def signed_in(client):
    return client.get("/account/").status_code == 200


def link_in(text):
    """The path of the one link in a page or a mail."""
    (path,) = set(re.findall(r"http://127\.0\.0\.1:\d+(/link/\w+/)", text))
    return path


def bearer(token):
    return {"headers": {"Authorization": f"Bearer {token}"}}
