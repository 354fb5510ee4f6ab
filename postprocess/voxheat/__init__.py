"""Reads, plots and reports what `voxheat run` wrote.

    run = voxheat.Run("results/casting")
    run.field("temperature", time=120).values[x, y, z]
    run.history()["probe.hub"]
"""
from .fields import Box, Field, FieldFile, RunError
from .run import Bodies, Run

__all__ = ["Bodies", "Box", "Field", "FieldFile", "Run", "RunError"]
