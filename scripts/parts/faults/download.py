"""Cuts the download of dictation's model while Iris takes a dictation."""

import hashlib
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from parts.faults.rig import LINE, require

from iris_voice.hearing.whisper import weights
from tests.support.command import events, iris
from tests.support.voices import script, write_wav


class _Hub(BaseHTTPRequestHandler):
    """Serves a model's files, and goes away for good once it has sent `server.left` bytes."""

    def log_message(self, *args):
        pass

    def do_HEAD(self):
        path = self.server.model / self.path.rpartition("/")[2]
        if not path.is_file() or self.server.left <= 0:
            return self.send_error(404)
        start = int(self.headers.get("range", "bytes=0-")[6:].partition("-")[0])
        size = path.stat().st_size
        self.send_response(206 if start else 200)
        self.send_header("content-length", size - start)
        self.send_header("content-range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("etag", f'"{hashlib.sha1(path.name.encode()).hexdigest()}"')
        self.send_header("x-repo-commit", "0" * 40)
        self.end_headers()
        return path, start

    def do_GET(self):
        if found := self.do_HEAD():
            with found[0].open("rb") as file, suppress(ConnectionError):
                file.seek(found[1])
                while self.server.left > 0 and (data := file.read(min(self.server.left, 1 << 20))):
                    self.server.left -= len(data)
                    self.wfile.write(data)


@contextmanager
def downloads(house):
    """Yield a function that dictates a line with the download cut at a share of its length, or not at all."""
    cache, quick = house.folder / "cache", weights.prepared("base.en")
    (prepared := cache / "iris" / quick.parent.name).mkdir(parents=True)
    (prepared / quick.name).symlink_to(quick)
    recording = write_wav(house.folder / "line.wav", script(0.3, LINE, 1))
    with ThreadingHTTPServer(("127.0.0.1", 0), _Hub) as hub:
        hub.model = weights.source_folder("tiny.en")
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = house.env | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_OFFLINE": "0",
            "HF_HOME": str(cache / "hub"),
            "XDG_CACHE_HOME": str(cache),
            "IRIS_DICTATION_WHISPER": "example/careful",
        }

        def dictate(share):
            hub.left = int((hub.model / "model.safetensors").stat().st_size * (share or 10))
            done = iris(env, "dictate", "--json", "--input", recording)
            errors, made = events(done, "error"), (prepared / "example--careful").exists()
            require(done.returncode == 0, f"Iris failed: {done.stderr[-300:]}")
            require("garden" in max(house.home.glob("dictation/*.txt")).read_text(), "dictation was lost")
            if share:
                require("download" in str(errors) and not made, f"the cut was not told: {errors}")
            else:
                require(made and not errors, f"the download did not recover: {errors}")

        try:
            yield dictate
        finally:
            hub.shutdown()
