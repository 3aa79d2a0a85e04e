"""A stand-in for the Messages API that the real SDK talks to, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class ModelApi:
    """Gives the replies in `script` first, and then `respond(lines)`: (status, headers, body)."""

    def __init__(self):
        self.script, self.requests, self.billed = [], [], 0
        self.teaches = {}  # words to look for in a line, and the title of what they teach
        self.respond = self.judge

    def judge(self, lines):
        return self.lessons(
            self.lesson([int(line.split(".")[0])], title)
            for line in lines
            for words, title in self.teaches.items()
            if words in line
        )

    def lessons(self, lessons):
        return self.message(json.dumps({"language": "en", "candidates": list(lessons)}))

    @staticmethod
    def lesson(cites, title, **changes):
        sentences = dict.fromkeys(("rationale", "what", "why", "avoid", "detect"), "It came up before.")
        lesson = {"cites": cites, "title": title, "confidence": "high", "applies_when": [], "guard": ""}
        return {**lesson, **sentences, **changes}

    @staticmethod
    def message(text, stop_reason="end_turn"):
        content = [{"type": "text", "text": text}] if text else []
        return (
            200,
            {},
            {"type": "message", "role": "assistant", "content": content, "stop_reason": stop_reason},
        )

    @staticmethod
    def error(status, **headers):
        headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
        return status, headers, {"type": "error", "error": {"type": "api_error", "message": "Not now"}}

    def answer(self, raw):
        request = json.loads(raw)
        self.requests.append(request)
        status, headers, body = self.script.pop(0) if self.script else self.respond(self.excerpts(request))
        if status == 200 and "content" in body:
            body = {**body, "usage": {"input_tokens": len(raw) // 2, "output_tokens": request["max_tokens"]}}
            self.billed += sum(body["usage"].values())
        return status, headers, json.dumps(body).encode()

    @staticmethod
    def excerpts(request):
        return [line for line in json.loads(request["messages"][0]["content"]) if line[0].isdigit()]

    @property
    def sent(self):
        return [line for request in self.requests for line in self.excerpts(request)]


@pytest.fixture
def api(home, monkeypatch):
    model = ModelApi()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, headers, body = model.answer(self.rfile.read(int(self.headers["content-length"])))
            if status is None:  # hang up
                return
            self.send_response(status)
            for name, value in {"content-type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield model
        server.shutdown()
