"""An assessor at work over HTTP, who sends each form with the hidden fields that its page gave."""

import re
import time
from collections import Counter
from dataclasses import dataclass, field
from html.parser import HTMLParser
from random import Random
from typing import Any

import requests

TIMEOUT_SECONDS = 30
PAUSE_SECONDS = 2  # The mean time between one action and the next.
REFUSAL = re.compile(r'class="(?:notice error|error-summary)"[^>]*>(.{0,300})', re.DOTALL)


class FaultError(Exception):
    pass


class Forms(HTMLParser):
    """Each posting form of a page: its action, and its hidden fields."""

    def __init__(self, page: str) -> None:
        super().__init__()
        self.found: list[tuple[str, dict[str, str]]] = []
        self._hidden: dict[str, str] = {}
        self.feed(page)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "form":
            self._hidden = {}
            if given.get("method") == "post":
                self.found.append((given.get("action", ""), self._hidden))
        elif tag == "input" and given.get("type") == "hidden":
            self._hidden[given["name"]] = given.get("value", "")


@dataclass
class Visitor:
    address: str
    session: str
    own: str  # The path of the assessment that they work on.
    shared: str  # That of one which everybody reads and comments on.
    random: Random
    timings: list[tuple[str, float]] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    saved: Counter[str] = field(default_factory=Counter)  # What the site said it had taken.

    def work_until(self, end: float) -> None:
        self.http = requests.Session()
        self.http.trust_env = False  # No proxy.
        self.http.cookies.set("perfclinic_session", self.session)
        others = [self.write_note, self.comment, self.upload, self.start_report]
        with self.http:
            while True:
                time.sleep(self.random.uniform(0, 2 * PAUSE_SECONDS))
                if time.monotonic() > end:
                    return
                try:
                    self.random.choice([self.browse] * len(others) + others)()
                except (FaultError, requests.RequestException) as error:
                    self.errors.append(f"{type(error).__name__}: {error}")

    def browse(self) -> None:
        within = ["", "results/", "evidence/", "walks/", "reports/", "history/"]
        paths = ["/", "/assessments/", "/assessments/?q=solver", "/guide/", f"{self.shared}results/"]
        self._ask("Read a page", self.random.choice(paths + [self.own + page for page in within]))

    def write_note(self) -> None:
        text = f"Run {self.random.random()} scales well."
        if text not in self._send("Edit", f"{self.own}results/", f"{self.own}results/note/", text=text):
            raise FaultError("A note is missing from the page that followed it")

    def comment(self) -> None:
        page = f"{self.shared}comments/"
        self._send("Edit", page, page, text=f"See run {self.random.random()}.")
        self.saved["comments"] += 1

    def upload(self) -> None:
        rows = "".join(f"{2**n},{100 / 2**n + self.random.random():.6f}\n" for n in range(7))
        files = {"uploads": ("runs.csv", f"cores,time\n{rows}")}
        self._send("Upload", f"{self.own}evidence/", f"{self.own}evidence/upload/", files)
        self.saved["files"] += 1

    def start_report(self) -> None:
        """Drafts replace one another, perhaps while they render. One report is issued."""
        reports = f"{self.own}reports/"
        if self.saved["issued reports"] or self.random.random() < 0.5:
            self._send("Start a report", reports, f"{reports}draft/")
        else:
            self._send("Start a report", f"{reports}issue/", "")
            self.saved["issued reports"] += 1

    def _send(self, kind: str, path: str, action: str, files: Any = None, **typed: str) -> str:
        forms = Forms(self._ask("Read a page", path)).found
        if (hidden := next((fields for target, fields in forms if target == action), None)) is None:
            raise FaultError(f"{path} has no form for {action or 'itself'}")
        return self._ask(kind, action or path, "POST", data=hidden | typed, files=files)

    def _ask(self, kind: str, path: str, method: str = "GET", **body: Any) -> str:
        """The time includes that of the page to which a form leads."""
        start = time.perf_counter()
        answer = self.http.request(method, self.address + path, timeout=TIMEOUT_SECONDS, **body)
        self.timings.append((kind, time.perf_counter() - start))
        if answer.status_code != 200 or "/accounts/" in answer.url:
            raise FaultError(f"{method} {path} ended in {answer.status_code} at {answer.url}")
        if refusal := REFUSAL.search(answer.text):
            raise FaultError(f"{method} {path} was refused: {' '.join(refusal[1].split())}")
        return answer.text
