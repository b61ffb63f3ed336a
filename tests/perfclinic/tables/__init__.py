from hashlib import sha256
from io import BytesIO

from perfclinic.model.inputs import EvidenceFile
from perfclinic.readers.tables.runs import read_table


def evidence(content, name="times.txt"):
    data = content.encode() if isinstance(content, str) else content
    return EvidenceFile(name, sha256(data).hexdigest(), len(data), lambda: BytesIO(data))


def read(content, **correction):
    return read_table(evidence(content), correction)


def values(reading, metric):
    assert reading.error is None
    return [fact.value for fact in reading.facts if fact.metric == metric]


def times(reading):
    """Cores and seconds of each run that counts."""
    assert (reading.format, reading.error) == ("table", None)
    cores = {fact.run: fact.value for fact in reading.facts if fact.metric == "cores"}
    return sorted(
        (cores[fact.run], round(fact.value, 6)) for fact in reading.facts if fact.metric == "elapsed"
    )
