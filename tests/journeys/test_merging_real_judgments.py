"""Real assessors' and models' grades, imported into a running site, against figures worked out apart from it."""

from collections import defaultdict
from itertools import combinations

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, jaccard_score

SCALE = [0, 1, 2, 3]


def grades_in(text):
    lines = map(str.split, text.splitlines())
    return {(topic, document): int(grade) for topic, _, document, grade in lines if int(grade) in SCALE}


def track_with(organiser, slug, topics, people, models=()):
    """Each assessor's grades, by name."""
    organiser.do("tracks/", json={"campaign": "trec", "slug": slug, "title": slug, "measures": ["AP"]})
    organiser.do(f"tracks/{slug}/topics/", files={"file": (topics.name, topics.read_bytes())})
    for file in [*people, *models]:
        options = {"assessor": file.stem, "model": file in models, "skip_bad": file in models}
        organiser.do(f"tracks/{slug}/judgments/imports/", data=options, files={"file": file.read_bytes()})
    return {file.stem: grades_in(file.read_text()) for file in [*people, *models]}


def assert_agreement(organiser, slug, grades, threshold, query=""):
    every = sorted({pair for given in grades.values() for pair in given})
    table = [[given.get(pair, np.nan) for pair in every] for given in grades.values()]
    overall = organiser.do(f"tracks/{slug}/agreement/?threshold={threshold}{query}", "GET")
    assert overall["alpha"] == pytest.approx(krippendorff.alpha(table, level_of_measurement="ordinal"), abs=1e-12)

    rows = list(organiser.rows(f"tracks/{slug}/agreement/pairs/?threshold={threshold}{query}"))
    assert len(rows) == sum(bool(a.keys() & b.keys()) for a, b in combinations(grades.values(), 2)) > 0
    for row in rows:
        a, b = grades[row["assessor_a"]["name"]], grades[row["assessor_b"]["name"]]
        x, y = np.array([(a[pair], b[pair]) for pair in a.keys() & b.keys()]).T
        assert row["confusion"]["counts"] == [[np.sum((x == i) & (y == j)) for j in SCALE] for i in SCALE]
        if len({*x, *y}) == 1:
            assert (row["kappa"], row["alpha"]) == (None, None)
            continue
        expected = {
            "shared": len(x),
            "overlap": jaccard_score(x >= threshold, y >= threshold) if max(*x, *y) >= threshold else np.nan,
            "kappa": cohen_kappa_score(x, y),
            "kappa_linear": cohen_kappa_score(x, y, labels=SCALE, weights="linear"),
            "kappa_quadratic": cohen_kappa_score(x, y, labels=SCALE, weights="quadratic"),
            "kappa_binary": cohen_kappa_score(x >= threshold, y >= threshold),
            "alpha": krippendorff.alpha([x, y], level_of_measurement="ordinal"),
        }
        found = {name: np.nan if row[name] is None else row[name] for name in expected}
        assert found == pytest.approx(expected, abs=1e-12, nan_ok=True)


def assert_and_or(organiser, slug, grades, **choices):
    votes = defaultdict(list)
    for given in grades.values():
        for pair, grade in given.items():
            votes[pair].append(grade)
    for rule, holds in (("and", all), ("or", any)):
        for threshold in (1, 2, 3):
            name = f"{rule}-{threshold}"
            body = {"name": name, "rule": rule, "threshold": threshold, "empty": "keep", **choices}
            organiser.do(f"tracks/{slug}/qrels/", json=body)
            expected = {pair: holds(grade >= threshold for grade in given) for pair, given in votes.items()}
            assert grades_in(organiser.get(f"tracks/{slug}/qrels/{name}/download/").text) == expected


@pytest.mark.filterwarnings("ignore:.*label")
def test_agreement_and_merged_qrels_equal_an_independent_computation(real_data, site):
    organiser = site.api("organiser@example.org", organiser=True)
    organiser.do("campaigns/", json={"slug": "trec", "title": "TREC"})

    folder = real_data / "dl19"
    grades = track_with(organiser, "dl19", folder / "topics.tsv", sorted(folder.glob("assessors/*")))
    assert len(grades) == 16
    assert_agreement(organiser, "dl19", grades, 2)
    assert_and_or(organiser, "dl19", grades)

    folder = real_data / "llmjudge"
    models = sorted(folder.glob("models/*"))
    grades = track_with(organiser, "llm", folder / "queries.tsv", [folder / "nist.txt"], models)
    assert_agreement(organiser, "llm", grades, 2, "".join(f"&assessors={name}" for name in grades))
    assert_and_or(organiser, "llm", grades, assessors=list(grades))

    organiser.do("tracks/llm/qrels/")
    assert grades_in(organiser.get("tracks/llm/qrels/main/download/").text) == grades["nist"]
    for row in organiser.rows("tracks/llm/progress/assessors/"):
        if row["kind"] == "model":
            address, labels = f"tracks/llm/assessors/{row['id']}/report/", grades[row["name"]]
            organiser.do(address)
            kappa = cohen_kappa_score([grades["nist"][pair] for pair in labels], list(labels.values()))
            assert organiser.do(address, "GET")["agreement"]["kappa"] == pytest.approx(kappa, abs=1e-12)
