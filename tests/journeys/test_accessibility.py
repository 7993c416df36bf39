"""axe-core, fetched from the npm registry as its makers publish it, on the demo's pages."""

import base64
import hashlib
import re
import subprocess
import tarfile
from urllib.parse import urlsplit

import pytest

from tests.services import program
from tests.sites import Site

AXE = "axe-core@4.14.1"
AXE_SHA512 = "FHfa+lmNjQZfJz1q8wKqIDwC6DExcHt/pkjNQb09a3NPjCKg2rhu5qb2S4r76ASyFNNtuFooJpZe37OgudVGtQ=="
PUBLISHED, JUDGED, OPEN = "/tracks/docstrings/", "/tracks/second-opinion/", "/tracks/your-turn/"
RESULTS = f"{PUBLISHED}results/1/"


def under(prefix, names):
    return [prefix + name for name in names.split()]


PAGES = {
    "visitor": [
        *("/", "/campaigns/demo/", "/accounts/login/", "/accounts/signup/", "/api/docs/", "/nowhere/"),
        *(PUBLISHED, f"{OPEN}participate/", RESULTS),
        *under(RESULTS, "run/?run=T01-1 topic/?run=T01-1&topic={topic} compare/ pairs/ trust/ about/"),
    ],
    "participant": ["/", "/account/", "/account/tokens/", "/campaigns/demo/team/", f"{OPEN}participate/runs/"],
    "assessor": [f"{JUDGED}judge/"],
    "organiser": [
        *("/site/people/", "/site/status/", "/runs/1/", f"{JUDGED}manage/"),
        *under("/campaigns/demo/", "settings/ organisers/ new-track/"),
        *under(f"{JUDGED}manage/", "settings/ settings/?section=runs teams/ topics/ documents/ runs/ pool/ assessors/"),
        *under(f"{PUBLISHED}manage/", "judgments/ qrels/ qrels/freeze/ publish/ publish/1/ log/ jobs/"),
    ],
}


@pytest.fixture(scope="module")
def axe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("axe")
    subprocess.run([program("npm"), "pack", "--silent", "--prefer-offline", AXE], cwd=folder, check=True)
    (package,) = folder.glob("*.tgz")
    assert base64.b64encode(hashlib.sha512(package.read_bytes()).digest()).decode() == AXE_SHA512
    with tarfile.open(package) as packed:
        return packed.extractfile("package/axe.min.js").read().decode()


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("demo"), "--demo") as site:
        yield site


def violations(page, axe):
    page.evaluate(axe)
    found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false}).then(all => all.violations)")
    return [
        f"{urlsplit(page.url).path} {each['id']} ({len(each['nodes'])}): {node['html'][:200]} {summary}"
        for each in found
        if each["impact"] in ("serious", "critical")
        for node in each["nodes"][:3]
        for summary in [re.sub(r"\s+", " ", node["failureSummary"])]
    ]


def test_axe_notices_a_field_with_no_label(browser, axe):
    with browser.new_page() as page:
        page.set_content("<input>")
        assert any(" label " in violation for violation in violations(page, axe))


@pytest.mark.parametrize("role", PAGES)
def test_the_main_pages_have_no_serious_violation(browser, axe, demo, role):
    topic = next(demo.api().rows("tracks/docstrings/publications/1/topics/?run=T01-1"))["topic"]
    links = dict(zip(("organiser", "participant", "assessor"), demo.printed_links(), strict=True))
    found = []
    with browser.new_page(base_url=demo.url) as page:
        page.set_default_timeout(120_000)
        if role in links:
            page.goto(links[role])
            page.locator("main").get_by_role("button", name="Sign in").click()
            page.wait_for_url(f"{demo.url}/")
        for address in PAGES[role]:
            answer = page.goto(address.format(topic=topic), wait_until="networkidle")
            assert answer.status == (404 if address == "/nowhere/" else 200), address
            found += violations(page, axe)
    assert not found, "\n".join(found)
