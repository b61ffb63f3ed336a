"""CASTEP's .castep file, to which each run is appended."""

from perfclinic.readers.applications.collecting import reader_of
from perfclinic.readers.applications.scanning import COUNT, NUMBER, Account, Figure, Line, Log

PHASES = ("initialisation", "calculation", "finalisation")
RATING = rf"efficiency rating: [A-Za-z ]{{1,20}}\( *{COUNT}%\)"


class CastepLog(Log):
    PROGRAM = "CASTEP"
    LINES = {
        "banner": r"\|.{0,60}CASTEP version +([\w.]+)",
        "ranks": rf"Calculation parallelised over +{COUNT}",
        "serial": r"Calculation (not parallelised)",
        "threads": rf"Each process may use up to +{COUNT} thread",
        "task": r"type of calculation +: (.{1,60})",
        "continued": r"(?:continuing|reusing data) from +:",
        "atoms": rf"Total number of ions in cell = +{COUNT}",
        "k-points": rf"Number of kpoints used = +{COUNT}",
        "cut-off": rf"plane wave basis set cut-off +: +{NUMBER}",
        "bands": rf"number of bands +: +{COUNT}",
        "SCF cycles": r"\d{1,6} +-?\d\.\d+E.{1,90}<-- SCF",
        "seed": r"Writing (?:model|analysis data) to (\S{1,200})\.(?:check|castep_bin)",
        **{phase: rf"{phase.capitalize()} time *= *{NUMBER} s" for phase in PHASES},
        "elapsed": rf"Total time *= *{NUMBER} s",
        "overall": rf"Overall parallel {RATING}",
        "distribution": rf"([\w-]{{1,20}}) \(\d+-way\); {RATING}",
        "compiler": r"Compiler: (\w[^;\n]{0,80});",
        "maths": r"MATHLIBS: (?!default)(\S.{0,100})",
        "FFT": r"FFT Lib : (?!default)(\S.{0,100})",
        "date": r"Run started: ",
    }
    SETUP = {"compiler": "compilers", "maths": "libraries", "FFT": "libraries", "date": "date"}

    def __init__(self, line: int) -> None:
        super().__init__(line)
        self.ratings: dict[str, Figure] = {}

    def see(self, key: str, line: Line) -> None:
        super().see(key, line)
        if key == "distribution" and len(self.ratings) < 10:
            self.ratings[f"{line.text()} distribution"] = line.figure("rating", 2, per=100)

    def account(self) -> Account:
        account = self.usual_account()
        if serial := self.last.get("serial"):
            account.ranks = serial.one("ranks")
        account.problem |= {key: self.text(key) for key in ("task", "k-points", "cut-off")}
        if "atoms" not in self.last:  # People name the seed after the run too, so it is the last resort.
            account.problem["seed"] = self.text("seed")
        if account.elapsed:
            account.settings["start"] = "from a checkpoint" if "continued" in self.last else "afresh"
        elif "overall" in self.last:
            account.failure = "it ended without a total time, as a run does that has not converged"
        account.figures |= {("phase_time", phase): self.figure(phase) for phase in PHASES}
        account.figures |= {("stated_rating", scope): rating for scope, rating in self.ratings.items()}
        account.figures["stated_rating", "overall"] = self.figure("overall", per=100)
        account.figures["work_count", "SCF cycles"] = self.tally("SCF cycles")
        account.figures["work_count", "bands"] = self.figure("bands")
        return account


READER = reader_of(CastepLog, "castep-log", "mpirun -np 128 castep.mpi SEED", "CASTEP version")
