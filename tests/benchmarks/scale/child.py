"""The process that `Bench.spawn` starts. One for each stage keeps a stage's memory out of the next one's figures."""

import json
import sys
from contextlib import nullcontext
from importlib import import_module

from campaign.cli.site import opened_site
from tests.benchmarks.scale.bench import Bench

if __name__ == "__main__":
    fields, module, function, arguments = json.loads(sys.argv[1])
    bench = Bench(**fields)
    with opened_site(None) if bench.database else nullcontext():
        if bench.database:
            from django.conf import settings

            settings.ALLOWED_HOSTS.append("testserver")
        getattr(import_module(f"{__package__}.{module}"), function)(bench, *arguments)
