"""For pvpython: opens each file, and prints a line of JSON on the cells that have a temperature at its last time."""
import json
import sys

from paraview import simple

for name in sys.argv[1:]:
    reader = simple.OpenDataFile(name)
    times = list(reader.TimestepValues)
    reader.UpdatePipeline(times[-1])
    where = "CELLS" if "temperature" in reader.CellData.keys() else "POINTS"
    solid = simple.Threshold(Input=reader, Scalars=[where, "temperature"], LowerThreshold=-1e30, UpperThreshold=1e30)
    solid.UpdatePipeline(times[-1])
    arrays = solid.CellData if where == "CELLS" else solid.PointData
    found = solid.GetDataInformation()
    print(json.dumps({"times": times, "cells": found.GetNumberOfCells(), "bounds": found.GetBounds(),
                      "ranges": {key: arrays[key].GetRange(0) for key in arrays.keys()}}))
