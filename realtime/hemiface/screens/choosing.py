"""Asking for a file or a folder. It starts among the user's documents, where they will look."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from hemiface.language import tr
from hemiface.live.capture.folders import MEDIA_SUFFIXES

_Mode = QFileDialog.FileMode
_MEDIA = f"Photos and videos ({' '.join(f'*{suffix}' for suffix in sorted(MEDIA_SUFFIXES))})"


def choose_folder(parent: QWidget, title: str) -> Path | None:
    return next(iter(_ask(parent, title, _Mode.Directory)), None)


def choose_media(parent: QWidget, title: str, several: bool) -> list[Path]:
    mode = _Mode.ExistingFiles if several else _Mode.ExistingFile
    return _ask(parent, title, mode, (_MEDIA, "All files (*)"))


def choose_file(parent: QWidget, title: str, suffix: str, new_name: str = "") -> Path | None:
    """One to open or, with a `new_name`, one to save."""
    kinds = (f"{suffix[1:].upper()} (*{suffix})", tr("All files") + " (*)")
    if new_name:
        return next(iter(_ask(parent, title, _Mode.AnyFile, kinds, Path(new_name + suffix))), None)
    return next(iter(_ask(parent, title, _Mode.ExistingFile, kinds)), None)


def choose_pdf(parent: QWidget, name: str) -> Path | None:
    """`name` has no suffix."""
    return choose_file(parent, "Save the report", ".pdf", name)


def _ask(
    parent: QWidget, title: str, mode: _Mode, kinds: tuple[str, ...] = (), new: Path | None = None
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
    if new:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(new.suffix[1:])
        # Suggest a free name, so that another patient's report of the same day is not replaced by
        # one click.
        dialog.selectFile(unused(folder, new.stem, new.suffix).name)
    chosen = list(map(Path, dialog.selectedFiles())) if dialog.exec() else []
    dialog.deleteLater()
    return chosen


def unused(folder: Path, stem: str, suffix: str = "") -> Path:
    path, number = folder / f"{stem}{suffix}", 1
    while path.exists():
        number += 1
        path = folder / f"{stem}-{number}{suffix}"
    return path
