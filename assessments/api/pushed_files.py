"""How a pushed folder's files relate to the evidence. Only what a push brought is renamed or set aside."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from assessments.evidence.names import distinct_names, safe_name
from assessments.models import Assessment, Evidence, User
from assessments.scoring import changes
from perfclinic.model.decisions import Decision, standing
from perfclinic.model.formatting import listed

SUPERSEDED = "superseded/"  # Where a file goes, so that its successor can have its name.
GONE = "It is no longer in the folder that was pushed."
ABOUT_FILES = ("columns", "exclusion")


class PushedFiles:
    """Everything here goes by checksum."""

    def __init__(
        self,
        assessment: Assessment,
        files: Mapping[str, str],
        decisions: Sequence[Decision],
        brought: Collection[str],
    ) -> None:
        self._assessment, self._decisions = assessment, decisions
        self._held = {each.sha256: each for each in assessment.evidence.order_by("name")}
        self._brought = self._held.keys() & brought
        # Of several copies, the first that is not set aside counts.
        excluded = standing(decisions, "exclusion")
        self._in_folder: dict[str, str] = {}
        for name in sorted(files, key=lambda name: (name in excluded, name)):
            self._in_folder.setdefault(files[name], name)
        self._gone = [each for each in self._held if each in self._brought and each not in self._in_folder]
        self._names = self._name_all()

    def _name_all(self) -> dict[str, str]:
        wanted = {
            checksum: name
            for checksum, name in self._in_folder.items()
            if checksum in self._brought or checksum not in self._held
        }
        for checksum in self._gone:
            if not (name := self._held[checksum].name).startswith(SUPERSEDED):
                wanted[checksum] = SUPERSEDED + name
        fixed = {checksum: each.name for checksum, each in self._held.items() if checksum not in wanted}
        return fixed | dict(
            zip(wanted, distinct_names(map(safe_name, wanted.values()), fixed.values()), strict=True)
        )

    @property
    def missing(self) -> dict[str, str]:
        return {checksum: name for checksum, name in self._names.items() if checksum not in self._held}

    def decisions(self) -> Iterator[Decision]:
        """The folder's, in the site's terms, and one that sets aside each file that has gone."""
        checksums = {name: checksum for checksum, name in self._in_folder.items()}
        # A decision that gives the checksum outranks one that gives the name.
        for made in sorted(self._decisions, key=lambda made: made.subject in self._in_folder):
            checksum = checksums.get(made.subject, made.subject)
            if checksum in self._in_folder and made.kind in (*ABOUT_FILES, "run"):
                yield replace(made, subject=self._names[checksum] if made.kind == "run" else checksum)
            elif made.kind not in ABOUT_FILES:
                yield made
        yield from (Decision("exclusion", checksum, True, GONE) for checksum in self._gone)

    def edits(self) -> dict[str, str]:
        """For each file that this push brings other content for, the checksum of that content."""
        arriving = {
            safe_name(name): checksum
            for checksum, name in self._in_folder.items()
            if checksum not in self._held or self._held[checksum].name.startswith(SUPERSEDED)
        }
        return {
            checksum: arriving[each.name]
            for checksum, each in self._held.items()
            if checksum not in self._in_folder and each.name in arriving
        }

    def name(self, checksum: str) -> str:
        return self._names[checksum]

    def has_gone(self, key: str) -> bool:
        return key.partition(":")[2] in self._gone

    def label(self, key: str) -> str:
        """Such as "core.peak", "note on summary" or "exclusion of times.csv"."""
        kind, _, subject = key.partition(":")
        if kind in ABOUT_FILES:
            return f"{kind} of {self._names.get(subject, subject)}"
        return f"{kind} “{subject}”" if subject else kind

    def notes(self, decided: Iterable[Decision]) -> Iterator[str]:
        """Given the decisions that stand on the site and not in the folder."""
        about = {(made.kind, made.subject) for made in decided}
        others = [
            each.name
            for checksum, each in self._held.items()
            if checksum not in self._in_folder
            and checksum not in self._gone
            and ("exclusion", checksum) not in about
        ]
        if others:
            yield f"The site also has {listed(others)}, which the folder lacks."
        corrected = {subject for kind, subject in about if kind == "columns"}
        for checksum in corrected.intersection(self._gone):
            if (name := self._held[checksum].name) in self.missing.values():
                yield f"The site's decision on {name} does not apply to its new content. Check it."

    def rename(self, by: User) -> list[str]:
        """Gives what was renamed, leaving out the files that only make way."""
        moving = [each for checksum, each in self._held.items() if each.name != self._names[checksum]]
        moves = {each.sha256: f"{each.name} to {self._names[each.sha256]}" for each in moving}
        # In two steps, since two files may swap their names.
        for names in ({checksum: f"/{checksum}" for checksum in moves}, self._names):
            for each in moving:
                each.name = names[each.sha256]
            Evidence.objects.bulk_update(moving, ["name"], batch_size=200)
        if moves:
            changes.record(self._assessment, by, f"renamed {listed(list(moves.values()))}")
        return [f"name of {self._names[checksum]}" for checksum in moves if checksum not in self._gone]
