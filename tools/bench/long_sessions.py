"""Sessions of many hours, made in seconds by repeating a real recording's rows and pictures."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import av
from msgspec.structs import replace

from hemiface.store import film
from hemiface.store.metadata import DATABASE, VIDEO, write_metadata
from hemiface.store.session import Session

FPS = 30
# How each table's columns move in each repeat, by the frames and the seconds before it.
_SHIFTS = {
    "frame": ":frames",
    "seq": ":frames",
    "id": ":frames",
    **dict.fromkeys(("t_s", "clock_s", "onset_s", "peak_s"), ":seconds"),
}


def lengthen(seed: Session, folder: Path, hours: float, video: bool) -> Session:
    """`seed` must have every frame of a source at FPS."""
    folder.mkdir(mode=0o700)
    shutil.copy(seed.folder / DATABASE, folder)
    write_metadata(folder, replace(seed.metadata, video=video))
    count = len(seed)
    repeats = round(hours * 3600 * FPS / count)
    with closing(sqlite3.connect(folder / DATABASE)) as connection, connection:
        connection.execute("PRAGMA journal_mode = OFF")
        for table in ("frames", "measures_1", "points_1", "events", "grades"):
            names = [row[1] for row in connection.execute(f"PRAGMA table_info({table})")]
            moved = ", ".join(f'"{n}" + {_SHIFTS[n]}' if n in _SHIFTS else f'"{n}"' for n in names)
            connection.execute(f"CREATE TEMP TABLE seed_{table} AS SELECT * FROM {table}")
            connection.executemany(
                f"INSERT INTO {table} SELECT {moved} FROM seed_{table}",
                ({"frames": n * count, "seconds": n * count / FPS} for n in range(1, repeats)),
            )
        connection.execute("DELETE FROM keyframes")
        connection.execute("DELETE FROM ending")  # as after a kill, with no index in the video
        if video:
            keyframes = _repeat_video(seed.folder / VIDEO, folder / VIDEO, repeats)
            connection.executemany("INSERT INTO keyframes VALUES (?, ?)", keyframes)
    return Session(folder)


def _repeat_video(source: Path, target: Path, repeats: int) -> list[tuple[int, int]]:
    keyframes = []
    options = {**film.MUXER, "live": "1"}
    with (
        av.open(str(source)) as old,
        target.open("wb") as file,
        av.open(file, "w", "matroska", container_options=options) as new,
    ):
        stream = new.add_stream_from_template(old.streams.video[0])
        packets = [(bytes(each), each.is_keyframe) for each in old.demux(video=0) if each.size]
        for frame in range(repeats * len(packets)):
            content, keyframe = packets[frame % len(packets)]
            packet = av.Packet(content)
            packet.stream, packet.time_base, packet.is_keyframe = stream, film.TIME_BASE, keyframe
            packet.pts = packet.dts = round(frame / FPS / film.TIME_BASE)
            new.mux(packet)
            if keyframe:
                keyframes.append((frame, file.tell()))
    return keyframes
