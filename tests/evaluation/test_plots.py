import time
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import polars as pl
import pytest
from lxml import etree

from evaluation import plots

NAMES = ["$x$", "<b>", "_hidden", "Яндекс", r"$\bad{$ 100%"]


def drawings(runs, topics):
    """A way to draw each plot, given options."""
    values = np.random.default_rng(0).random((len(runs), len(topics)))
    means = values.mean(axis=1)
    places = means.argsort().argsort() + 1
    curves = {run: np.linspace(mean, 0, 11) for run, mean in zip(runs, means, strict=True)}
    curve = pl.DataFrame({"recall": [0.5, 0.5], "precision": [1, 0.5], "interpolated": [1.0, 1.0]}, strict=False)
    sizes = pl.DataFrame({"runs_per_team": [1, 1, 2, 2], "depth": [1, 2, 1, 2], "size": [5, 9, 7, 12]})
    p = np.exp(-50 * np.abs(np.subtract.outer(means, means)))
    return {
        "eleven_point": (curves,),
        "precision_at_cutoffs": (curves, range(1, 12)),
        "means_with_intervals": (runs, means, means - 0.1, means + 0.1, "AP"),
        "rank_stability": (runs, places, places, places),
        "all_pairs": (runs, means, p),
        "box_plots": (dict(zip(topics, values.T, strict=True)), "AP"),
        "difference_from_median": (topics, values[0], np.median(values, axis=0), "AP"),
        "wins_and_losses": (topics, values[0], values[-1], runs[0], runs[-1], "AP"),
        "precision_recall": (curve,),
        "pool_preview": (sizes,),
        "score_against_score": (means, means**2, "#people", "#model"),
    }


def texts(figure):
    return [text.text for text in etree.fromstring(plots.render(figure)).iter("{*}text")]


@pytest.mark.parametrize("plot", drawings(NAMES, NAMES))
def test_users_text_stays_text_and_our_words_are_translated(plot):
    figure = getattr(plots, plot)(*drawings(NAMES, NAMES)[plot], title="<i>$t$\x00", translate=lambda text: "#" + text)
    found = texts(figure)
    assert "<i>$t$" in found
    labels = [figure.axes[0].get_xlabel(), figure.axes[0].get_ylabel()]
    assert all(label.startswith("#") or label == "AP" for label in labels)
    if plot not in ("precision_recall", "pool_preview", "score_against_score"):
        assert set(NAMES) <= set(found)
    words = {text for text in found if any(map(str.isalpha, text)) and not text.startswith("#")}
    assert words <= {*NAMES, "<i>$t$", *"\n".join(labels).splitlines()}


@pytest.mark.parametrize(("runs", "topics"), [(1, 1), (1000, 3), (3, 7000)])
def test_a_tiny_or_huge_track_gives_a_plot_of_sensible_size(runs, topics):
    arguments = drawings([f"run{n}" for n in range(runs)], [f"t{n}" for n in range(topics)])
    about_topics = ["box_plots", "wins_and_losses"]
    about_runs = ["eleven_point", "rank_stability", "all_pairs"]
    for plot in about_topics * (runs < 1000) + about_runs * (topics < 7000):
        figure = getattr(plots, plot)(*arguments[plot])
        assert len(plots.render(figure)) < 600_000
        assert figure.get_figheight() < 9


@pytest.mark.parametrize("format", ["svg", "pdf"])
def test_a_plot_is_the_same_bytes_in_any_thread_and_leaves_no_trace(format):
    def draw(_):
        return plots.render(plots.eleven_point(*drawings(NAMES, ["1"])["eleven_point"]), format)

    first = draw(0)
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        before = matplotlib.rcParams.copy()
        with ThreadPoolExecutor(3) as threads:
            assert set(threads.map(draw, range(3))) == {first}
        assert dict.items(matplotlib.rcParams) == dict.items(before)
    assert not any(mark in first for mark in (b"Date", time.strftime("%Y-%m-").encode(), b"/Type3"))


def test_the_interpolated_curve_holds_each_level_and_is_zero_past_the_last():
    curve = pl.DataFrame(
        {"recall": [0.0, 0.25, 0.25, 0.5], "precision": [0.0, 0.5, 1 / 3, 0.4], "interpolated": [0.5, 0.5, 0.5, 0.4]}
    )
    sawtooth, envelope = plots.precision_recall(curve).axes[0].lines
    assert sawtooth.get_xydata().tolist() == curve[:, :2].to_numpy().tolist()
    assert envelope.get_xydata().tolist() == [[0, 0.5], [0, 0.5], [0.25, 0.5], [0.5, 0.4], [1, 0]]
    assert (envelope.get_drawstyle(), envelope.get_linewidth() < sawtooth.get_linewidth()) == ("steps-pre", True)
    assert "Precision (relevant from grade 2)" in texts(plots.precision_recall(curve.clear(), relevant_from=2))


def test_wins_are_counted_in_the_measures_direction():
    figure = plots.wins_and_losses(
        "abcd", [1, 1, 0.3, 0], [0, 0, 0.1 + 0.2, 1], "x", "y", "error", higher_is_better=False
    )
    assert {"x is better (1)", "Tied (1)", "y is better (2)"} <= set(texts(figure))


def test_a_frames_columns_can_be_plotted_as_they_are():
    frame = pl.DataFrame({"run": ["x", "y"], "score": [0.2, 0.4], "low": [0.1, 0.3], "high": [0.3, 0.5]})
    assert [text for text in texts(plots.means_with_intervals(*frame, "AP")) if text in "xy"] == ["y", "x"]
    assert "x" in texts(plots.difference_from_median(*frame[:, :3], "AP"))
