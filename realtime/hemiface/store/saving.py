"""Writing finished reports, so that only their owner can read them."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hemiface.errors import HemifaceError, explained, printable
from hemiface.private_files import make_private, write_whole


class Output:
    """A folder of results that appear only when they are whole, and replace nothing unasked.

    Write into the folder that `with` gives. `patterns` match the names of earlier results.
    """

    def __init__(self, folder: Path, patterns: Iterable[str], overwrite: bool) -> None:
        self._folder, self._patterns, self._overwrite = folder, tuple(patterns), overwrite

    def __enter__(self) -> Path:
        try:
            self._earlier()
            make_private(self._folder)
            self._draft = TemporaryDirectory(prefix=".unfinished-", dir=self._folder)
        except OSError as error:
            raise self._unwritable(error) from None
        return Path(self._draft.name)

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        with self._draft as draft:
            if isinstance(error, OSError):
                raise self._unwritable(error) from None
            results = [path for path in Path(draft).iterdir() if path.is_file()]
            if error is None and results:
                for path in self._earlier():
                    path.unlink()
                for path in results:
                    with suppress(PermissionError):  # a memory stick has no such permissions
                        path.chmod(0o600)
                    path.replace(self._folder / path.name)

    def _earlier(self) -> list[Path]:
        earlier = [path for pattern in self._patterns for path in self._folder.glob(pattern)]
        if earlier and not self._overwrite:
            raise HemifaceError(
                f"{self._folder} already holds {earlier[0].name}: "
                "choose another folder, or add --overwrite."
            )
        return earlier

    def _unwritable(self, error: OSError) -> HemifaceError:
        return HemifaceError(
            f"Cannot write to {self._folder} ({error.strerror}): choose another folder."
        )


def check_free(paths: Iterable[Path], overwrite: bool) -> None:
    """Refuses paths that exist or cannot be written. Call it before long work too, so that none is
    wasted."""
    for path in paths:
        if os.path.lexists(path) and not overwrite:
            raise HemifaceError(
                f"{printable(path)} exists: choose another name, or add --overwrite."
            )
        folder = next((each for each in path.absolute().parents if os.path.lexists(each)), path)
        if not os.access(folder, os.W_OK):
            raise HemifaceError(f"Cannot write to {printable(folder)}: choose another folder.")


def save(files: Mapping[Path, bytes], overwrite: bool) -> None:
    check_free(files, overwrite)
    for path, content in files.items():
        with explained(f"Cannot write {printable(path)}", "choose another place"):
            write_whole(path, content)
