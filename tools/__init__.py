"""Simulation, training, evaluation and benchmarks. Not installed with the package."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
