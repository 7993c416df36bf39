import csv
import gzip

import pytest

from campaign.cli.progress import Progress
from campaign.loading.loader import Loader, track_for
from campaign.loading.track_file import read_track_file
from evaluation.problems import InputError
from tests.cast import QRELS, RUN, api
from tests.rules import BROKEN
from tests.sites import Site
from tracks.models import Run, Track
from tracks.queries.pools import runs_that_fed
from tracks.refusals import Conflict

HEAD = 'campaign = "forest"\nslug = "past"\ntitle = "Прошлое"\n'
WHOLE = f"""{HEAD}preset = "trec-adhoc"
measures = ["AP"]
deadline = 2003-08-01T23:59:00-12:00
topics = "topics.tsv"
documents = "documents.tsv"
qrels = "qrels.txt"
teams = [{{ name = "Wrens", affiliation = "Hedge" }}]
collection = {{ complete = true }}
pool = {{ depth = 2 }}
publication = {{ audience = "public" }}

[[runs]]
table = "runs.csv"
file = "runs/{{name}}.gz"

[[runs]]
file = "base*.txt"
pooled = false
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "runs").mkdir()
    for name in ("a[1]", "b"):
        (tmp_path / "runs" / f"{name}.gz").write_bytes(gzip.compress(RUN.encode()))
    for name, text in {
        "topics.tsv": "7\tBark\n8\tAcorns\n",
        "documents.tsv": "".join(f"{name}\ttext\n" for name in ("ash", "birch", "cedar", "elm", "oak")),
        "qrels.txt": QRELS,
        "runs.csv": "\ufeffRun;Team;Type\r\na[1];Wrens;manual\r\nb;Jays;\r\n",
        "baseline.txt": RUN[:54],
    }.items():
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


def load(cast, folder, text, update=False):
    (folder / "track.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    told = read_track_file(folder / "track.toml")
    Loader(track_for(cast.organiser, told, update=update), print, print, Progress("")).load(told)
    return Track.objects.get(slug="past")


def test_a_past_campaign_is_loaded_whole(cast, folder):
    track = load(cast, folder, WHOLE)
    runs = track.runs.order_by("pk").values_list("name", "team__name", "type", "baseline")
    assert list(runs) == [
        ("a[1]", "Wrens", "manual", False),
        ("b", "Jays", "automatic", False),
        ("baseline", "Baselines", "automatic", True),
    ]
    assert sorted(run.name for run in runs_that_fed(track)) == ["a[1]", "b"]
    assert (track.title, track.deadline.isoformat(), track.collection.complete) == (
        "Прошлое",
        "2003-08-02T11:59:00+00:00",
        True,
    )
    scores = {row["run"]: row["scores"]["AP"] for row in api().get("/api/v1/tracks/past/results/").json()["results"]}
    assert scores == pytest.approx({"a[1]": 2 / 3, "b": 2 / 3, "baseline": 5 / 12})


def test_a_bad_run_stops_the_load_before_publication_and_an_update_finishes_it(cast, folder):
    (folder / "baseline.txt").write_text(BROKEN)
    with pytest.raises(InputError, match=r"baseline\.txt, line 1"):
        load(cast, folder, WHOLE)
    assert not Track.objects.get(slug="past").publications.exists()
    (folder / "baseline.txt").write_text(RUN)
    (folder / "runs" / "b.gz").write_bytes(gzip.compress(RUN[:54].encode()))
    with pytest.raises(Conflict, match="--update"):
        load(cast, folder, WHOLE)
    track = load(cast, folder, WHOLE, update=True)
    assert sorted(Run.objects.exclude(state="rejected").values_list("name", "state", "lines")) == [
        ("a[1]", "accepted", 5),
        ("b", "accepted", 3),
        ("b", "withdrawn", 5),
        ("baseline", "accepted", 5),
    ]
    assert track.publications.count() == 1


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("deadlin = 1", "deadlin: There is no such key. Did you mean deadline?"),
        ("deadline = 2027-08-01", "deadline: Write a time with its zone"),
        ("deadline = 2027-08-01T12:00:00", "deadline: Write a time with its zone"),
        ('[pool]\ndepth = 1\ntopics = "topics.tsv"', "pool.topics: This key is the track's own"),
        ('grades = [{ value = 0, label = "No" }, { value = "x", label = "Yes" }]', "grades[2].value: A valid integer"),
        ('qrels = "absent.txt"', "absent.txt"),
        ('runs = "runs/*.xz"', "runs[1]: There is no file"),
        ('runs = ["baseline.txt", "baseline.txt"]', "2 runs named baseline"),
        ('[[runs]]\ntable = "topics.tsv"', "needs a header row"),
        ('[[runs]]\nname = "a\\u0000"', "runs[1].name: Null characters"),
        ("title = ", "not TOML"),
    ],
)
def test_a_fault_in_the_file_is_named_before_anything_is_made(cast, folder, text, says):
    with pytest.raises(InputError) as refusal:
        load(cast, folder, f"{HEAD}{text}\n")
    assert says in str(refusal.value)
    assert Track.objects.count() == 1


def test_one_command_loads_dl19_with_its_published_figures(real_data, tmp_path):
    with (real_data / "dl19" / "published.tsv").open() as file:
        published = list(csv.DictReader(file, delimiter="\t"))
    for name in ("topics.tsv", "qrels.txt", "runs.tsv", "runs"):
        (tmp_path / name).symlink_to(real_data / "dl19" / name)
    (tmp_path / "track.toml").write_text(
        f'{HEAD}measures = {sorted({row["measure"] for row in published})}\ntopics = "topics.tsv"\n'
        'qrels = "qrels.txt"\nruns = { table = "runs.tsv", file = "runs/{name}.gz" }\n'
        'pool = { depth = 10 }\npublication = { audience = "public" }\n',
        encoding="utf-8",
    )
    site = Site(tmp_path)
    assert site.run("load", tmp_path / "track.toml", "--organiser", "organiser@example.org") == "/tracks/past/\n"
    with site:
        scores = {row["run"]: row["scores"] for row in site.api().rows("tracks/past/results/")}
    assert [f"{scores[row['run']][row['measure']]:.4f}" for row in published] == [row["value"] for row in published]
