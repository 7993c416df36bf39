"""Real campaigns, replayed over HTTP into a running site."""

import csv

import ir_measures
import pytest


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def open_track(site, folder, measures):
    """A track with the campaign's topics and every run under its team."""
    api = site.api("organiser@example.org", organiser=True)
    api.do("campaigns/", json={"slug": folder.name, "title": folder.name})
    api.do("tracks/", json={"campaign": folder.name, "slug": folder.name, "title": folder.name, "measures": measures})
    (topics,) = folder.glob("topics.*")
    api.do(f"tracks/{folder.name}/topics/", files={"file": (topics.name, topics.read_bytes())})
    sent = [
        api.do(
            f"tracks/{folder.name}/runs/",
            data={"name": row["run"], "team": row["team"]},
            files={"file": (f"{row['run']}.gz", (folder / "runs" / f"{row['run']}.gz").read_bytes())},
        )
        for row in table(folder / "runs.tsv")
    ]
    for run in sent:
        verdict = api.wait(f"runs/{run['id']}/", "checking")
        assert verdict["state"] == "accepted", verdict
    return api


def publish(site, api, slug):
    """The rows that a visitor then gets, by run."""
    visitor = site.api()
    assert visitor.get(f"tracks/{slug}/results/").status_code == 404
    api.do(f"tracks/{slug}/publications/", json={"audience": "public"})
    return {row["run"]: row for row in visitor.rows(f"tracks/{slug}/results/")}


def test_robust03_and_dl19_give_their_published_figures(either_site, real_data):
    checked = 0
    for folder in (real_data / "robust03", real_data / "dl19"):
        published = table(folder / "published.tsv")
        api = open_track(either_site, folder, sorted({row["measure"] for row in published}))
        api.do(f"tracks/{folder.name}/qrels/", files={"file": (folder / "qrels.txt").read_bytes()})
        results = publish(either_site, api, folder.name)

        assert {run: row["team"] for run, row in results.items()} == {
            row["run"]: row["team"] for row in table(folder / "runs.tsv")
        }
        ours = [{**row, "value": f"{results[row['run']]['scores'][row['measure']]:.4f}"} for row in published]
        assert ours == published
        checked += len(published)
    assert checked == 882


def test_dl19_pooled_and_judged_scores_as_ir_measures_does(site, real_data):
    folder, measures = real_data / "dl19", ["AP", "nDCG@10", "RR", "Bpref"]
    nist = {(row.query_id, row.doc_id): row.relevance for row in ir_measures.read_trec_qrels(str(folder / "qrels.txt"))}
    api = open_track(site, folder, measures)
    api.do("tracks/dl19/documents/", files={"file": ("passages.tsv", (folder / "passages.tsv").read_bytes())})
    api.do("tracks/dl19/pools/", json={"depth": 10})

    shown = {}
    while (answer := api.get("tracks/dl19/next/")).status_code == 200:
        item = answer.json()
        pair = item["topic"], item["document"]
        assert pair not in shown
        shown[pair] = item["text"]
        api.do("tracks/dl19/judgments/", json={"topic": pair[0], "document": pair[1], "grade": nist.get(pair, 0)})
    assert answer.status_code == 204
    assert (len(shown), sum(not text for text in shown.values()), len(shown.keys() - nist.keys())) == (2495, 1166, 1)

    api.do("tracks/dl19/qrels/")
    qrels = list(ir_measures.read_trec_qrels(api.get("tracks/dl19/qrels/main/download/").text))
    assert {(row.query_id, row.doc_id): row.relevance for row in qrels} == {pair: nist.get(pair, 0) for pair in shown}
    results = publish(site, api, "dl19")
    assert len(results) == 37
    oracle = ir_measures.evaluator(map(ir_measures.parse_measure, measures), qrels)
    for run, row in results.items():
        theirs = oracle.calc_aggregate(ir_measures.read_trec_run(str(folder / "runs" / f"{run}.gz")))
        for measure, value in theirs.items():
            assert row["scores"][str(measure)] == pytest.approx(value, abs=1e-4), (run, measure)
