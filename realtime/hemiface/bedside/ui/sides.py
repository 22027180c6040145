"""The camera's check of left and right, for a bed's stream."""

from PySide6.QtWidgets import QWidget

from hemiface.bedside.mode.sides import remember_stream
from hemiface.live.capture.devices import public_source
from hemiface.live.viewfinder import Viewfinder
from hemiface.screens.layout import SIZE_PX
from hemiface.screens.mirror_check import MirrorCheck


def check_stream(bed: str, url: str) -> bool:
    """False if it was cancelled."""
    parent, finder = QWidget(), Viewfinder(url)
    parent.resize(*SIZE_PX)
    check = MirrorCheck(parent, public_source(url), lambda: finder)
    try:
        done = bool(check.exec())
    finally:
        finder.stop()
        finder.wait()
    if done:
        remember_stream(bed, url, check.mirrored)
    return done
