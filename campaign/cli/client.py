"""A track on some site, reached through its API. Nothing here loads Django."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from campaign.cli.site import Refusal
from evaluation.problems import Problem, printable

Command = TypeVar("Command", bound=Callable[..., None])
TRACK_PAGE = re.compile(r"(?P<site>https?://.+?)/(?:api/v1/)?tracks/(?P<track>[\w-]+)(?:[/?#].*)?", re.ASCII)
PAUSES = (0.5, 1, 2, 4)
PASSING_FAULTS = {502, 503, 504}


def track_options(command: Command) -> Command:
    for option in (
        click.option("--token", envvar="RUNPOOL_TOKEN", help="Your API token.  [default: $RUNPOOL_TOKEN]"),
        click.option("--url", envvar="RUNPOOL_URL", help="The site's address.  [default: $RUNPOOL_URL]"),
        click.option("--track", help="The address of the track's page, or its short name together with --url."),
    ):
        command = option(command)
    return command


class RemoteTrack:
    def __init__(self, track: str, url: str | None, token: str | None) -> None:
        import httpx

        if page := TRACK_PAGE.fullmatch(track):
            url, track = page["site"], page["track"]
        if not (url and url.startswith(("http://", "https://")) and re.fullmatch(r"[\w-]+", track, re.ASCII)):
            raise Refusal("Give --track the address of the track's page, as in https://example.org/tracks/adhoc/.")
        if not (token and token.strip().isascii() and token.strip().isprintable()):
            raise Refusal("Make an API token on your account page, and give it in RUNPOOL_TOKEN or with --token.")
        self.site, self.path = url.rstrip("/"), f"tracks/{track}"
        try:
            self.http = httpx.Client(
                base_url=f"{self.site}/api/v1/",
                headers={"Authorization": f"Bearer {token.strip()}"},
                timeout=httpx.Timeout(300, connect=15),
            )
        except httpx.InvalidURL as error:
            raise Refusal(f"{self.site} is not an address: {error}") from error

    def ask(self, path: str, method: str = "GET", **request: Any) -> Any:
        response = self._send(method, path, **request)
        try:
            return response.json()
        except ValueError:
            raise click.ClickException(f"{self.site} did not answer as a Runpool site does.") from None

    def save(self, path: str, file: Path) -> None:
        import httpx

        response = self._send("GET", path, stream=True)
        try:
            with file.open("wb") as saved:
                saved.writelines(response.iter_bytes())
        except httpx.HTTPError as error:
            raise click.ClickException(f"The download from {self.site} broke off: {error}") from error
        finally:
            response.close()

    def _send(self, method: str, path: str, stream: bool = False, **request: Any) -> Any:
        """Every request that this client makes is safe to repeat: a submission carries its key."""
        import httpx

        for pause in (*PAUSES, None):
            try:
                response = self.http.send(self.http.build_request(method, path, **request), stream=stream)
            except httpx.TransportError as error:
                fault = str(error) or type(error).__name__
            else:
                if response.is_success:
                    return response
                response.read()
                if response.status_code not in PASSING_FAULTS:
                    raise self._refusal(response)
                fault = f"HTTP {response.status_code}"
            if pause:
                time.sleep(pause)
        raise click.ClickException(f"No answer from {self.site} ({fault}). It is safe to repeat the command.")

    def _refusal(self, response: Any) -> click.ClickException:
        match response.status_code:
            case 401:
                return Refusal("The site does not know this token. Make a new one on your account page.")
            case 404:
                return Refusal("There is no such track, or it is not open to your team yet.")
            case 413:
                return Refusal("The file is larger than the site takes. Compress it with gzip.")
        if response.is_redirect:
            return Refusal(printable(f"The site is at another address: {response.headers.get('Location')}"))
        if response.is_client_error and response.headers.get("Content-Type") == "application/json":
            return Refusal(printable(str(response.json().get("detail"))))
        return click.ClickException(f"{self.site} answered {response.status_code} {response.reason_phrase}.")


def problem_from(answer: dict[str, Any]) -> Problem:
    """A problem as the API words it."""
    where = (answer["file"], tuple(answer["lines"]), answer["count"])
    return Problem(answer["code"], "%(message)s", {"message": answer["message"]}, answer["severity"], *where)
