"""Hemiface: a real-time monitor for facial palsy."""

import os

__version__ = "0.1.0"

# ONNX Runtime reports usage to Microsoft unless this is set before it loads. Children inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
