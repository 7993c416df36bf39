import polars as pl

from evaluation.score_files import trec_eval_layout

ROWS = {
    "AP": "map",
    "AP@10": "map_cut_10",
    "map_cut_100": "map_cut_100",
    "nDCG": "ndcg",
    "nDCG@5": "ndcg_cut_5",
    "ndcg_cut_10": "ndcg_cut_10",
    "ndcg_1=3,2=9": "ndcg_1=3,2=9",
    "Rprec": "Rprec",
    "Rprec_mult_0.20": "Rprec_mult_0.20",
    "set_F_0.5": "set_F_0.5",
    "P(rel=2)@10": "P(rel=2)@10",
}


def test_each_score_stands_under_its_own_measure_however_that_was_typed():
    means = {name: place / 100 for place, name in enumerate(ROWS)}
    text = "".join(trec_eval_layout("tag", means, pl.DataFrame([{"topic": "7", **means}])))
    lines = [line.split() for line in text.splitlines()]
    for topic in ("7", "all"):
        written = {row: float(value) for row, of, value in lines if of == topic and row not in ("runid", "num_q")}
        assert written == {ROWS[name]: mean for name, mean in means.items()}
