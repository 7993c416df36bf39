"""The demo's documents: docstrings of the standard library of the Python that is running."""

import importlib
import inspect
from collections.abc import Iterator

MODULES = """
    argparse asyncio base64 bisect bz2 calendar codecs collections concurrent.futures configparser contextlib copy csv
    dataclasses datetime decimal difflib email.utils enum filecmp fnmatch fractions functools getpass glob gzip hashlib
    heapq hmac html http.client inspect ipaddress itertools json logging lzma math mimetypes operator os os.path pathlib
    pickle platform pprint queue random re secrets shlex shutil socket statistics string struct subprocess tarfile
    tempfile textwrap threading time timeit traceback unicodedata urllib.parse urllib.request warnings weakref
    xml.etree.ElementTree zipfile zlib
"""
SHORTEST = 30


def docstrings() -> dict[str, str]:
    """The text of each module, function, class and method, by its dotted name."""
    members = (pair for module in MODULES.split() for pair in _members(module))
    texts = {name: inspect.cleandoc(member.__doc__) for name, member in members if isinstance(member.__doc__, str)}
    return {name: text for name, text in texts.items() if len(text) >= SHORTEST}


def _members(module_name: str) -> Iterator[tuple[str, object]]:
    module = importlib.import_module(module_name)
    yield module_name, module
    for name in sorted(getattr(module, "__all__", vars(module))):
        member = getattr(module, name, None)
        if name.startswith("_") or not callable(member):
            continue
        yield f"{module_name}.{name}", member
        for method in sorted(vars(member)) if inspect.isclass(member) else ():
            if not method.startswith("_") and inspect.isroutine(routine := getattr(member, method, None)):
                yield f"{module_name}.{name}.{method}", routine
