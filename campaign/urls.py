"""Each module of pages or of the API declares its own `urlpatterns`, beside the views that they name."""

import importlib
import pkgutil
from types import ModuleType

from django.urls import URLPattern, URLResolver, include, path

from campaign import api, web


def _patterns_in(package: ModuleType) -> list[URLPattern | URLResolver]:
    names = [module.name for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.")]
    return [pattern for name in names for pattern in getattr(importlib.import_module(name), "urlpatterns", [])]


handler429 = "campaign.web.account.entrance.too_many"  # allauth looks for it here.
handler500 = "campaign.web.failures.server_error"
urlpatterns = [path("api/v1/", include((_patterns_in(api), "api"))), *_patterns_in(web)]
