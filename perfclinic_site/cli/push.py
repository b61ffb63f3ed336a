"""`perfclinic push`: send a folder to a site. Every step is safe to repeat."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from perfclinic.model.formatting import counted, listed
from perfclinic.model.inputs import EvidenceFile
from perfclinic_site.cli.push_folder import MEMO, Folder
from perfclinic_site.cli.push_site import Site, SiteError
from perfclinic_site.cli.terminal import print_json, print_lines

# Few enough uploads for the site's rate limit, and little to send again after an interruption.
BATCH_FILES, BATCH_BYTES = 200, 50_000_000
WITH_OWNER = ("draft", "returned")
STAGES = {
    "draft": "It is a draft.",
    "submitted": "The request is waiting for its pre-assessment.",
    "returned": "The request was returned to you. Change assessment.toml and push again, or submit it there.",
    "rejected": "The request was rejected.",
}


def add_options(parser: ArgumentParser) -> None:
    parser.epilog = "PERFCLINIC_TOKEN holds your token. Make one on the site, under your account."
    parser.add_argument("folder", type=Path, metavar="DIR", help="evidence, and optionally assessment.toml")
    parser.add_argument("--url", help="the site's address; by default PERFCLINIC_URL")
    parser.add_argument(
        "--assessment", type=_id, metavar="ID", help="send it to this one: its id or its page's address"
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="replace values that were changed on the site"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def _id(given: str) -> str:
    if found := re.search(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", given.lower()):
        return found[0]
    raise ArgumentTypeError("this holds no id. Copy the address of the assessment's page")


def run(options: Namespace) -> int:
    url, token = (os.environ.get(f"PERFCLINIC_{name}", "").strip() for name in ("URL", "TOKEN"))
    site, folder = Site(options.url or url, token), Folder(options.folder)
    try:
        outcome = _push(site, folder, options.assessment, options.overwrite)
    except KeyError as error:
        raise SiteError(f"{site.url} does not answer as a Perfclinic site. Check the address.") from error
    if options.json:
        print_json(outcome)
    else:
        print_lines(_in_words(outcome))
    return 0


def _push(site: Site, folder: Folder, named: str | None, overwrite: bool) -> dict[str, Any]:
    assessment = site.call("GET", f"assessments/{named}") if named else _find_or_create(site, folder)
    path = f"assessments/{assessment['id']}"
    notes = [f"Not sent, as it cannot be read: {listed(folder.unreadable)}."] if folder.unreadable else []
    answer = site.call("POST", f"{path}/push", json=folder.content() | {"overwrite": overwrite})
    if not folder.remember(site.url, assessment["id"]) and not (folder.revision or named):
        notes.append(f"The folder is read-only. If it changes, push with --assessment {assessment['id']}.")
    by_checksum = {file.sha256: file for file in folder.files}
    missing = [replace(by_checksum[each["sha256"]], name=each["name"]) for each in answer["missing"]]
    for batch in _batches(missing):
        site.upload(assessment["id"], batch)
    if missing:
        notes += _unusable(site.call("GET", f"{path}/evidence")["items"], {file.sha256 for file in missing})
    # An unchanged push, such as a nightly one, must not undo an assessor's return.
    if assessment["stage"] == "draft" or (assessment["stage"] == "returned" and answer["changed"]):
        notes += _submit(site, path)
    assessment = site.call("GET", path)
    return {
        "schema": 1,
        **{key: assessment[key] for key in ("id", "name", "url", "stage")},
        "sent": [file.name for file in missing],
        "changed": answer["changed"],
        "notes": answer["notes"] + notes,
    }


def _find_or_create(site: Site, folder: Folder) -> dict[str, Any]:
    if known := folder.remembered(site.url):
        try:
            assessment = site.call("GET", f"assessments/{known}")
        except SiteError as error:
            if error.status != 404:
                raise
            cure = f"Give another with --assessment, or remove {folder.path / MEMO} to start a new one."
            raise SiteError(f"This folder's assessment was deleted, or is not yours. {cure}") from error
        frozen = assessment["description"].get("code", {}).get("revision", "").strip()
        if assessment["stage"] in WITH_OWNER or not (frozen and folder.revision) or frozen == folder.revision:
            return assessment
    is_assessor = site.call("GET", "me")["role"] != "owner"
    body = {"description": {"code": {"name": folder.name}}, "accepted": is_assessor}
    return site.call("POST", "assessments", json=body, headers={"Idempotency-Key": folder.key})


def _batches(files: Iterable[EvidenceFile]) -> Iterator[list[EvidenceFile]]:
    batch: list[EvidenceFile] = []
    for file in sorted(files, key=lambda file: file.size):  # So that one too large holds up no others.
        if len(batch) == BATCH_FILES or (batch and sum(f.size for f in batch) + file.size > BATCH_BYTES):
            yield batch
            batch = []
        batch.append(file)
    if batch:
        yield batch


def _unusable(evidence: list[dict[str, Any]], sent: set[str]) -> list[str]:
    counting = [each for each in evidence if each["sha256"] in sent and not each["excluded"]]
    unusable = [each["name"] for each in counting if each["state"] == "read" and each["error"]]
    return [f"The site cannot use {listed(unusable)}. Its evidence page says why."] if unusable else []


def _submit(site: Site, path: str) -> list[str]:
    try:
        site.call("POST", f"{path}/submit")
    except SiteError as error:
        if error.status != 422:
            raise
        return [f"Not submitted. {str(error).removeprefix(f'{site.url}: ')}"]
    return []


def _in_words(outcome: dict[str, Any]) -> Iterator[str]:
    sent, changed = outcome["sent"], outcome["changed"]
    if sent:
        yield f"Sent {counted(len(sent), 'file')}: {listed(sent)}."
    if changed:
        yield f"Changed {listed(changed)}."
    if not (sent or changed):
        yield "Nothing new was sent."
    yield from outcome["notes"]
    if outcome["stage"] in STAGES:
        yield STAGES[outcome["stage"]]
    yield f"{outcome['name']}: {outcome['url']}"
