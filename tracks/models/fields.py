from django.db import models


def stored_file(*, blank: bool = False) -> "models.CharField[str, str]":
    """The SHA-256 under which `tracks.files` keeps a file."""
    return StoredFileField(max_length=64, blank=blank)


class StoredFileField(models.CharField):
    """A class of its own, so that every reference to a stored file can be found from the models alone."""
