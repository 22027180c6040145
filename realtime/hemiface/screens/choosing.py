"""Asking for a file or a folder. It starts among the user's documents, where they will look."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from hemiface.live.capture.folders import MEDIA_SUFFIXES

_Mode = QFileDialog.FileMode
_MEDIA = f"Photos and videos ({' '.join(f'*{suffix}' for suffix in sorted(MEDIA_SUFFIXES))})"


def choose_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(_ask(parent, title, _Mode.Directory)), None)


def choose_media(parent: QWidget, title: str, several: bool) -> list[Path]:
    mode = _Mode.ExistingFiles if several else _Mode.ExistingFile
    return _ask(parent, title, mode, (_MEDIA, "All files (*)"))


def choose_pdf(parent: QWidget, name: str) -> Path | None:
    """`name` has no suffix."""
    return next(iter(_ask(parent, "Save the report", _Mode.AnyFile, ("PDF (*.pdf)",), name)), None)


def _ask(
    parent: QWidget, title: str, mode: _Mode, kinds: tuple[str, ...] = (), pdf_name: str = ""
) -> list[Path]:
    documents = Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    )
    folder = documents if documents.is_dir() else Path.home()
    dialog = QFileDialog(parent, title, str(folder))
    dialog.setFileMode(mode)
    dialog.setOption(QFileDialog.Option.HideNameFilterDetails)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly, mode == _Mode.Directory)
    dialog.resize(dialog.screen().availableSize().boundedTo(parent.window().size()) * 0.8)
    if kinds:
        dialog.setNameFilters(kinds)
    if pdf_name:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("pdf")
        # Suggest a free name, so that another patient's report of the same day is not replaced by
        # one click.
        dialog.selectFile(unused(folder, pdf_name, ".pdf").name)
    chosen = list(map(Path, dialog.selectedFiles())) if dialog.exec() else []
    dialog.deleteLater()
    return chosen


def unused(folder: Path, stem: str, suffix: str = "") -> Path:
    path, number = folder / f"{stem}{suffix}", 1
    while path.exists():
        number += 1
        path = folder / f"{stem}-{number}{suffix}"
    return path
