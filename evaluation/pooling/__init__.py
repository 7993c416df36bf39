"""Choosing the documents that get judged. docs/pooling.md compares the methods.

Runs come as `(label, run)` pairs and are read one at a time, so a generator keeps a single run in memory. Labels,
usually teams, may repeat. A pool is a frame of `topic`, `document`, `best_rank` (the nearest that any run puts it to
the top) and `sources` (the sorted labels that brought it), in order of topic and document.
"""

from evaluation.pooling.adaptive import AdaptiveTopic, adaptive_topics
from evaluation.pooling.preview import pool_sizes
from evaluation.pooling.sampling import Stratum, sample_topics, sampled_qrels, stratified_pool
from evaluation.pooling.static import budget_pool, depth_pool

__all__ = [
    "AdaptiveTopic",
    "Stratum",
    "adaptive_topics",
    "budget_pool",
    "depth_pool",
    "pool_sizes",
    "sample_topics",
    "sampled_qrels",
    "stratified_pool",
]
