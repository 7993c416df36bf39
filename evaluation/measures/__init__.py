"""The measures, one short module for each family. `definition.py` says how to add one."""

from evaluation.measures.measure import Measure
from evaluation.measures.names import parse_measure, split_measures

__all__ = ["Measure", "parse_measure", "split_measures"]
