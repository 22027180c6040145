"""Pictures of the monitor, on the simulated demo patient."""

import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from hemiface.assets import DEMO_CLIP
from hemiface.bus.client import Client
from hemiface.live.plan import Plan
from hemiface.live.run import LiveRun
from hemiface.screens.application import application
from hemiface.screens.monitor.window import MonitorWindow
from hemiface.store.recording import Recording
from tools.screenshots.taking import save


def monitor(path: Path) -> None:
    """The last flag that is raised, at its height."""
    app = application()
    with LiveRun(Plan(str(DEMO_CLIP))) as live, closing(Client(live.address, True)) as client:
        window = MonitorWindow(client)
        window.show()
        taken = None
        while live.poll(0) is None:
            app.processEvents()
            time.sleep(0.005)
            result = client.result
            flag = result.flags[-1] if result and result.flags else None
            if result and flag and flag.id != taken and result.t_s - flag.onset_s > 1.0:
                taken = flag.id
                save(window, path)
        window.close()
    if taken is None:
        sys.exit("The demo raised no flag, so there is no picture.")


def recording(path: Path) -> None:
    """The monitor while it records, with a span begun at the first flag."""
    app = application()
    with TemporaryDirectory() as place:
        plan = Plan(str(DEMO_CLIP), duration_s=6, modes=(Recording(Path(place)),))
        with LiveRun(plan) as live, closing(Client(live.address, True)) as client:
            window = MonitorWindow(client)
            window.show()
            marked_s = None
            while live.poll(0.005) is None:
                app.processEvents()
                if marked_s is None and client.flags:
                    marked_s = time.monotonic()
                    window.recording.keys.buttons[0].click()
                elif marked_s and time.monotonic() > marked_s + 1:
                    marked_s = 0.0
                    save(window, path)
            window.close()
