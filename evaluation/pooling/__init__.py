"""Choosing the documents that get judged. docs/pooling.md compares the methods."""

from evaluation.pooling.static import depth_pool

__all__ = ["depth_pool"]
