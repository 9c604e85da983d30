"""Reports to open in a browser, and servers to open them from."""

import re
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
import soundfile

from twowire.enrollment.sides import Call, Side
from twowire.index.results.columns import describe_column
from twowire.io import journal
from twowire.reports.playback import Recording
from twowire.reports.review import About, Marking, Report, Shown, Speaking, Subject, write_report
from twowire.turns import Turn

HOSTILE = '=1 </script><img src=x onerror="window.hit=1"> #é?;=2'
SIDES = [Side("", "", np.empty(0), 8, [Turn(at, at + 4, "") for at in (start, start + 10)]) for start in (0.0, 5.0)]
DATES, AMOUNTS = ["02/01/2025", "13/12/2024", "", "01/02/2025"], ["1,200.00", "90.50", "n/a", "-3.00", "15,000.10"]
HITS = 8


def recordings(folder, number):
    """Calls of 20 s. The first two are GSM files, which no browser plays."""
    folder.mkdir(exist_ok=True)
    for name, subtype in ("gsm.wav", "GSM610"), ("pl#in ?.wav", "PCM_16"):
        soundfile.write(folder / name, np.sin(np.arange(160000) / 3) / 4, 8000, subtype)
    found = []
    for n in range(number):
        path = folder / ("gsm.wav" if n < 2 else "pl#in ?.wav")
        cells = {
            "date": DATES[n % 4],
            "amount": AMOUNTS[n % 5],
            "agent": ["José", "a1", "a12"][n % 3],
            HOSTILE: HOSTILE,
        }
        call, described = (
            Call(f"{n:032x}", 20.0, SIDES, recorded=[(19, 20)]),
            f"{n:032x} {journal.describe(path).partition(' ')[2]}",
        )
        found.append(
            Recording(
                HOSTILE if n == 1 else f"call{n}.wav", path, described, -1, call, "", cells | {"account": f"AC{n % 3}"}
            )
        )
    return found


def about(folder, calls, times=()):
    marking = Marking("marks-out.csv", HOSTILE, "i0", dict(times))
    columns = [describe_column(x, {each.metadata[x] for each in calls}, None) for x in calls[0].metadata]
    return About(columns, [(HOSTILE, HOSTILE)], 1, "starter", "", str(folder), "account", marking)


def write_search(folder, number=40, hours=1, kept=(), voice="v1@2"):
    """Two people are known from call 0. The first has a few hits, and has `kept` marks for the first of them."""
    known, *calls = recordings(folder.parent / "calls", number + 1)
    subjects = [
        Subject(x, x, [[Speaking(known, 0)]], ids=[voice], strangers=[-4, -3, 5], own=[8, 9]) for x in (HOSTILE, "Bo")
    ]
    rows = [
        Shown(
            name,
            Speaking(call, 1),
            decision,
            9.0 - n,
            0.97 - n / 1e4,
            mark=dict(enumerate(kept)).get(n, "") * (name != "Bo"),
        )
        for n, call in enumerate(calls)
        for name in (HOSTILE, "Bo")
        for decision in ["no" if name == "Bo" or n >= HITS else "unsure" if n == HITS - 1 else "yes"]
    ]
    times = {(HOSTILE, call.digest): time.time() for call in calls[: len(kept)]}
    report = Report("search", HOSTILE, "", subjects, rows, len(rows), about(folder, calls, times))
    write_report(folder, report, hours)
    return folder


class _Plain(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class _WithRanges(_Plain):
    def do_GET(self):
        if not (wanted := re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))):
            super().do_GET()
            return
        data, start = Path(self.translate_path(self.path)).read_bytes(), int(wanted[1])
        self.send_response(206)
        self.send_header("Content-Range", f"bytes {start}-{len(data) - 1}/{len(data)}")
        self.end_headers()
        self.wfile.write(data[start:])


@contextmanager
def hosted(folder, how):
    """Yield the report's address: on `disk`, on a `server`, or on one with `ranges`."""
    if how == "disk":
        yield (folder / "report.html").as_uri()
        return
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(_WithRanges if how == "ranges" else _Plain, directory=folder)
    ) as server:
        Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/report.html"
        server.shutdown()
