"""The site's own settings on a scratch folder. RUNPOOL_TEST_DATABASE=postgresql runs the suite on PostgreSQL."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

_folder = tempfile.mkdtemp(prefix="runpool-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
for _name in ("DATABASE_URL", "REDIS_URL", "RUNPOOL_URL", "EMAIL_URL"):
    os.environ.pop(_name, None)
os.environ["RUNPOOL_DATA"] = _folder
Path(_folder, "files", "partial").mkdir(parents=True)
if os.environ.get("RUNPOOL_TEST_DATABASE") == "postgresql":
    os.environ["DATABASE_URL"] = "postgres://postgres@127.0.0.1/runpool"  # conftest.py starts it and adds the port.

from campaign.settings import *  # noqa: E402, F403
from campaign.settings import DATABASES  # noqa: E402

if not os.environ.pop("DATABASE_URL", None):
    DATABASES["default"]["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}  # A file, so that threads share it.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
