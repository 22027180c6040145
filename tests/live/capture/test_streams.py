import shutil
import ssl
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import islice
from types import SimpleNamespace

import numpy as np
import pytest

from hemiface.errors import HemifaceError
from hemiface.live.capture.source import Capture
from hemiface.live.capture.video import Video
from tests.running import until, write_video
from tests.store.made import number_of, numbered
from tests.streams import FPS, JpegCamera, RtspCamera


@pytest.mark.parametrize("quirk", [{"title": "Caméra".encode("latin-1")}, {"udp_only": True}])
def test_an_rtsp_camera_plays_whatever_its_title_and_transport(quirk):
    with RtspCamera(**quirk) as camera, closing(Video.from_url(camera.url)) as video:
        numbers = [number_of(picture) for picture, _ in islice(video, 3)]
    assert np.diff(numbers).tolist() == [1, 1]


@contextmanager
def served_securely(folder, name):
    """With a certificate of its own making, for `name`."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    making = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=cam"
    names = ("-addext", f"subjectAltName={name}", "-keyout", key, "-out", certificate)
    subprocess.run([*making.split(), *names], check=True, capture_output=True)
    write_video(folder / "a.mkv", [numbered(5)] * 3)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}/a.mkv", str(certificate)
        finally:
            server.shutdown()


@pytest.mark.parametrize("scheme", ["https", "rtsps"])
@pytest.mark.parametrize("name", ["IP:127.0.0.1", "DNS:another.invalid"])
def test_a_certificate_must_be_trusted_and_name_the_camera(
    tmp_path, monkeypatch, capsys, scheme, name
):
    with served_securely(tmp_path, name) as (place, certificate):
        if name.startswith("DNS"):
            monkeypatch.setenv("SSL_CERT_FILE", certificate)
        with pytest.raises(HemifaceError, match="trusts its certificate"):
            Video.from_url(f"{scheme}://{place}")
    assert "127.0.0.1 - -" not in capsys.readouterr().err  # the server's log of a request


def test_a_cameras_own_certificate_can_be_trusted(tmp_path, monkeypatch):
    with served_securely(tmp_path, "IP:127.0.0.1") as (place, certificate):
        monkeypatch.setenv("SSL_CERT_FILE", certificate)
        assert number_of(next(iter(Video.from_url(f"https://{place}")))[0]) == 5


def sink():
    kept = SimpleNamespace(frames=[], whole=[])
    kept.write, kept.end = kept.frames.append, lambda whole=True: kept.whole.append(whole)
    return kept


@pytest.mark.parametrize("kind", [JpegCamera, RtspCamera])
def test_frames_keep_their_true_times_through_a_backlog_and_a_cut(kind):
    with kind() as camera:
        capture = Capture(camera.url, kept := sink(), False, None, False, patience_s=60)
        backlog = len(camera.taken_at) + 20  # as while the analysis warms up
        until(lambda: len(camera.taken_at) > backlog)
        capture.start()
        until(lambda: len(kept.frames) > 15)
        camera.cut(0.3)
        until(lambda: camera.visits == 2)
        before = len(kept.frames)
        until(lambda: len(kept.frames) > before + 15)
        capture.stop()
    taken_at = np.array([camera.taken_at[number_of(frame.picture)] for frame in kept.frames])
    t_s, captured_at = np.array([(frame.t_s, frame.captured_at) for frame in kept.frames]).T
    assert capture.error is None and t_s[0] == 0 and np.diff(t_s).max() > 0.3
    assert np.ptp(captured_at - t_s) < 1e-5 and (np.diff(t_s) > 0).all()
    for stretch in (slice(15), slice(-15, None)):
        assert np.median(np.abs(captured_at - taken_at)[stretch]) < 1 / FPS


def test_a_stream_that_stays_away_ends_the_run_with_its_cause():
    with JpegCamera() as camera:
        capture = Capture(camera.url, kept := sink(), False, None, False, patience_s=0.2)
        camera.cut(600)
        began_s = time.monotonic()
        capture.run()
    assert time.monotonic() - began_s >= 0.2
    assert "stream at http://127.0.0.1" in str(capture.error) and kept.whole == [False]
