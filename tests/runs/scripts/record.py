"""Catalyst script: each rank appends a line of JSON to seen_RANK.jsonl on what the two channels hold."""
import json
from typing import Any

import numpy as np
from paraview import catalyst, simple
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkParallelCore import vtkMultiProcessController

options = catalyst.Options()
channels = [simple.TrivialProducer(registrationName=name) for name in ("grid", "bodies")]


def describe(section: Any) -> dict[str, Any]:
    temperature, awake, rank = (vtk_to_numpy(section.GetCellData().GetArray(name))
                                for name in ("temperature", "awake", "rank"))
    return {"corner": section.GetBounds()[::2], "awake": int(awake[0]), "rank": int(rank[0]),
            "moment": np.nansum(temperature * np.arange(4096))}


def catalyst_execute(info: Any) -> None:
    grid, bodies = (channel.GetClientSideObject().GetOutputDataObject(0) for channel in channels)
    temperatures = bodies.GetPointData().GetArray("temperature")
    seen = {"step": info.timestep, "time": info.time,
            "sections": [describe(grid.GetPartition(i)) for i in range(grid.GetNumberOfPartitions())],
            "bodies": [[temperatures.GetValue(i), *bodies.GetPoint(i)] for i in range(bodies.GetNumberOfPoints())]}
    with open(f"seen_{vtkMultiProcessController.GetGlobalController().GetLocalProcessId()}.jsonl", "a") as file:
        print(json.dumps(seen), file=file)
