"""The server of live calls, on loopback, against clients that are written here from the protocols' descriptions."""

import base64
import io
import json
import os
import re
import shutil
import socket
import struct
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
import soundfile
from helpers.archive import synthetic_speech
from helpers.waiting import wait_until
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from twowire.api import Index
from twowire.io import audio
from twowire.simulation.calls import simulate_call

URL, SECRET = "wss://calls.example.com/twowire", "12345"
SIGNATURE = "PcMaIY36Md/kSoowERLsXje0VOA="  # as Twilio's own library signs it


@pytest.fixture(scope="module")
def archive(shared):
    """Speaker 0 is listed, and speaks in live.wav. AC1 is speaker 2's account."""

    def make(folder):
        speech = synthetic_speech(rng := np.random.default_rng(0))
        cast = {
            "calls/0": (2, 1),
            "calls/1": (2, 3),
            "calls/2": (4, 5),
            "calls/3": (6, 7),
            "known": (0,),
            "live": (0, 4),
        }
        for name, speakers in cast.items():
            call = simulate_call({str(each): speech(each) for each in speakers}, rng)
            audio.write_wav(folder / f"{name}.wav", call.summed[: 40 * 8000], 8000, "ULAW")
        (folder / "log.csv").write_text("file,account\n0,AC1\n1,AC1\n2,AC2\n3,AC3\n")
        with Index(folder / "index", "starter") as index:
            index.add_calls(folder / "calls", folder / "log.csv")
            index.add_person("P", folder / "known.wav", summed=False)

    return shared("live_calls", make)


class Server:
    def __init__(self, root, archive, folder):
        self.root, self.folder, self.index = root, folder, shutil.copytree(archive / "index", folder / "index")
        self.samples = soundfile.read(archive / "live.wav", dtype="int16")[0]

    @contextmanager
    def running(self, *options):
        words = [
            self.root / "steps/serve_calls.sh",
            "--audiosocket",
            "0",
            "--websocket",
            "0",
            "--late-seconds",
            "60",
            *options,
            self.index,
        ]
        with open(self.folder / "out", "w") as out, open(log := self.folder / "log", "w") as errors:
            self.process = subprocess.Popen(
                words, stdout=out, stderr=errors, env=os.environ | {"TWILIO_AUTH_TOKEN": SECRET}
            )
        try:
            wait_until(lambda: self.process.poll() or "Media Streams on" in log.read_text())
            self.ports = [int(x) for x in re.findall(r"on 127\.0\.0\.1:(\d+)", log.read_text())]
            yield self
            self.process.terminate()
            assert self.process.wait(60) == 0 and "Traceback" not in log.read_text()
        finally:
            self.process.kill()

    def lines(self, call, event):
        found = map(json.loads, re.findall(".*\n", (self.folder / "out").read_text()))
        return [line for line in found if line["call"] == call and line["event"] == event]

    def end(self, call):
        [line] = wait_until(lambda: self.lines(call, "end"))
        return line

    def answers(self, call):
        self.end(call)
        return [(x["person"], x["decision"], x["score"], x["second"]) for x in self.lines(call, "answer")]

    def expected(self, account="", samples=None):
        stream = io.BytesIO(audio.encode_audio(self.samples if samples is None else samples, 8000))
        with Index(self.index) as index:
            return [(x.person, x.decision, round(x.score, 2), x.second) for x in index.check_stream(stream, account)]

    def dial(self, details=""):
        call, line = uuid.uuid4(), socket.create_connection(("127.0.0.1", self.ports[0]), timeout=60)
        (self.folder / str(call)).write_text(details)
        line.sendall(b"\x01\x00\x10" + call.bytes)
        return str(call), line

    def speak(self, line, start=0, stop=40, size=320):
        data = self.samples[start * 8000 : stop * 8000].astype("<i2").tobytes()
        for piece in (data[at : at + size] for at in range(0, len(data), size)):
            line.sendall(struct.pack(">BH", 0x10, len(piece)) + piece)

    def call(self, ending=b"\0\0\0", details="", **how):
        call, line = self.dial(details)
        with line:
            self.speak(line, **how)
            line.sendall(ending)
            if ending:
                line.shutdown(socket.SHUT_WR)
            self.end(call)
        return call

    def stream(self, tracks, ending='{"event": "stop"}', headers=(), **parameters):
        """A packet of nothing but zeros is not sent."""
        call, coding = f"CA{uuid.uuid4().hex}", {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1}
        if (self.index / "token").exists():
            parameters.setdefault("token", (self.index / "token").read_text().strip())
        start = {"callSid": call, "tracks": list(tracks), "mediaFormat": coding, "customParameters": parameters}
        with connect(f"ws://127.0.0.1:{self.ports[1]}/twowire", additional_headers=headers, proxy=None) as line:
            line.send('{"event": "connected", "protocol": "Call", "version": "1.0.0"}')
            line.send(json.dumps({"event": "start", "start": start}))
            for at in range(0, max(map(len, tracks.values())), 1600):
                for name, own in ((name, own) for name, own in tracks.items() if own[at : at + 1600].any()):
                    payload = base64.b64encode(audio.encode_audio(own[at : at + 1600], 8000, "ULAW", "RAW")).decode()
                    media = {"track": name, "timestamp": str(at // 8), "payload": payload}
                    line.send(json.dumps({"event": "media", "media": media}))
                    line.send('{"event": "dtmf", "dtmf": {"digit": "1"}}')
            if ending:
                line.send(ending)
        return call


@pytest.fixture
def server(root, archive, tmp_path):
    return Server(root, archive, tmp_path)


def test_calls_side_by_side_get_the_answers_of_check_call_whatever_the_others_do(server):
    faults = {
        b"\x10\x01\x40abc": "cut off",
        b"\x77\0\0": "unknown kind",
        b"\xff\0\1\4": "error 0x04",
        b"": "no audio came",
    }
    both = np.zeros((len(server.samples), 2), np.int16)
    both[:160000, 0], both[160000:, 1] = server.samples[:160000], server.samples[160000:]
    with server.running("--details", server.folder, "--idle-seconds", "2"), ThreadPoolExecutor(2) as pool:
        with socket.create_connection(("127.0.0.1", server.ports[0])) as stray:
            stray.sendall(b"GET / HTTP/1.1\r\n\r\n")
        broken = {cause: pool.submit(server.call, ending) for ending, cause in faults.items()}
        broken["not as Twilio"] = pool.submit(server.stream, {"inbound": server.samples}, '{"event": "media"}')
        broken["too long"] = pool.submit(server.stream, {"inbound": server.samples}, " " * 70000)
        plain = [pool.submit(server.call, size=321), pool.submit(server.stream, {"inbound": server.samples})]
        on_account = [
            server.call(details="account=AC1&other=x"),
            server.stream({"inbound": server.samples}, Account="AC1"),
        ]
        stereo = server.stream({"inbound": both[:, 0], "outbound": both[:, 1]})
        assert (expected := server.expected()) and {line[0] for line in server.expected("AC1")} == {
            "P",
            "holder of AC1",
        }
        assert all(server.answers(call.result()) == expected for call in (*plain, *broken.values()))
        assert all(server.answers(call) == server.expected("AC1") for call in on_account)
        assert server.answers(stereo) == server.expected(samples=both)
        assert all(cause in server.end(call.result())["why"] for cause, call in broken.items())
        assert server.end(stereo)["why"] == "hang-up" and server.end(stereo)["second"] == len(both) / 8000
    assert not list(server.folder.rglob("*.wav"))


def test_a_change_to_the_list_is_seen_in_mid_call_and_sigterm_finishes_the_answers(server, archive):
    with Index(server.index) as index:
        with server.running("--max-calls", "1", "--details", server.folder):
            call, line = server.dial("account=AC404")
            server.speak(line, 0, 25)
            wait_until(lambda: "P" in (each["person"] for each in server.lines(call, "answer")))
            (server.folder / call).unlink()
            second, _ = server.dial()
            assert "--max-calls" in wait_until(lambda: server.lines(second, "refused"))[0]["why"]
            index.forget(people="P"), index.add_person("Q", archive / "known.wav", summed=False)
            server.speak(line, 25, 40)
            wait_until(lambda: "Q" in (each["person"] for each in server.lines(call, "answer")))
        assert server.end(call)["why"] == "the server stopped"
        assert [each["person"] for each in server.end(call)["answers"]] == ["holder of AC404", "Q"]

        lines = index.check_stream(io.BytesIO((archive / "live.wav").read_bytes()), "AC2")
        with Index(server.index) as other:
            assert next(line for line in lines if line.person == "Q").second < 30
            other.opt_out("account=AC2")
        assert [line.decision for line in lines if line.second > 30 or not line.person] == ["unscored"]


def test_a_stream_needs_the_token_or_twilio_s_signature(server, run, archive):
    silence = {"inbound": np.zeros(1, np.int16)}
    with server.running():
        refused = server.stream(silence, ending="", token="x" * 48)
        player = "play-calls.py", f"--websocket={server.ports[1]}", "--speed=100", archive / "live.wav"
        assert "refused" in run(*player, ok=False).stderr
        played = run(*player, f"--token-file={server.index / 'token'}").stdout.split()[0]
        assert server.answers(played) == server.expected() and not (server.index / "token").stat().st_mode & 0o77
    assert not server.lines(refused, "end")
    with server.running("--public-url", URL):
        for headers in {}, {"X-Twilio-Signature": SIGNATURE[::-1]}:
            with pytest.raises(InvalidStatus, match="403"):
                server.stream(silence, headers=headers)
        assert (
            server.end(server.stream(silence, headers={"X-Twilio-Signature": SIGNATURE}))["note"]
            == "nobody speaks in it"
        )


def test_audiosocket_takes_only_the_peers_that_are_allowed(server, run):
    assert "--allow" in run("steps/serve_calls.sh", "--audiosocket", "0.0.0.0:0", server.index, ok=False).stderr
    with server.running("--allow", "192.0.2.0/24"):
        call, _ = server.dial()
        wait_until(lambda: "Refused 127.0.0.1" in (server.folder / "log").read_text())
    assert not server.lines(call, "end")


def test_audio_is_kept_only_on_request_and_never_after_an_opt_out(server, run, archive):
    with Index(server.index) as index:
        index.opt_out("account=AC3")
        with server.running("--add", server.folder / "kept", "--details", server.folder):
            refused = server.call(details="account=ac3")
            words = f"--audiosocket={server.ports[0]}", f"--details={server.folder}", "--account=AC9", "--speed=100"
            call = run("play-calls.py", *words, archive / "live.wav").stdout.split()[0]
        assert [(x["decision"], x["score"]) for x in server.lines(refused, "answer")] == [("unscored", None)]
        assert "never seen this account" in server.end(call)["answers"][0]["note"]
        [kept] = (server.folder / "kept").iterdir()
        assert call in kept.name and np.array_equal(soundfile.read(kept, dtype="int16")[0], server.samples)
        assert [x.metadata for x in index.files() if x.file == kept.name and x.searched] == [{"account": "AC9"}]


def test_a_server_that_is_held_up_says_so_and_catches_up(server):
    with server.running("--late-seconds", "0.5"), Index(server.index) as index:
        call, line = server.dial()
        with line, index.directory._database.readers(alone=True):
            server.speak(line)
            time.sleep(1)  # longer than a look may wait
        assert server.end(call)["second"] == 40 and server.end(call)["lag"] > 0.5
        assert server.lines(call, "behind")[0]["second"] >= 30
