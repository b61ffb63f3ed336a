"""Benchmark results over commits, and the steps in them."""

from perfclinic.model.history import Benchmark, Commit, History, Level, Point, Series, Step
from perfclinic.studies.history.analysing import analyse

__all__ = ["Benchmark", "Commit", "History", "Level", "Point", "Series", "Step", "analyse"]
