"""The log of GROMACS's mdrun, and what it prints on the screen."""

from perfclinic.readers.applications.collecting import reader_of
from perfclinic.readers.applications.scanning import COUNT, NUMBER, Account, Figure, Line, Log, Timer, total

COMMUNICATION = ("Comm. coord.", "Wait + Comm. F", "Comm. energies")
WAITS_FOR_PME = ("Wait + Recv. PME F", "PME wait for PP")  # In MPI, but for want of work.
WAITING = "Part of the total run time spent waiting due to"


class GromacsLog(Log):
    PROGRAM = "GROMACS"
    LINES = {
        "banner": r":-\) +GROMACS - [^,\n]{1,80}, (?:VERSION )?(\S+)",
        "nodes": rf"Running on {COUNT} nodes? with total",
        "processor": r"Brand: +(\S.{0,100})",
        "GPUs": r"GPU support: +(\w{1,20})",
        "ranks": rf"Using {COUNT} MPI (process|thread)",
        "PME ranks": rf"Using {COUNT} separate PME",
        "PME threads": rf"Using {COUNT} OpenMP threads? .{{0,30}}for PME",
        "threads": rf"Using {COUNT} OpenMP thread",
        "atoms": rf"There are: {COUNT} Atoms",
        "imbalance": rf"Average load imbalance: {NUMBER} ?%",
        "loss to imbalance": rf"{WAITING} load imbalance: {NUMBER} ?%",
        "PME load": rf"Average PME mesh/force load: {NUMBER}",
        "loss to PME": rf"{WAITING} PP/PME imbalance: {NUMBER} ?%",
        "table": r"R E A L   C Y C L E",
        "elapsed": rf"Time: +[\d.]{{1,20}} +{NUMBER} +[\d.]{{1,20}} *$",
        "row": rf"([A-Z].{{1,24}}?)(?: \*)? ++(?:\d++ ++\d++ ++{COUNT} ++)?{NUMBER} ++[\d.]++ ++{NUMBER} *$",
        "stop": r"Fatal error:|Received the \w+(?: \w+)? signal|Step \d+: Run time exceeded",
        "end": r"Finished mdrun|GROMACS reminds you",
        "command": r"((?:\S{0,200}/)?(?:gmx\w{0,12} mdrun|mdrun(?:_\w{1,12})?)(?: -.{0,800})?) *$",
        "compiler": r"C\+\+ compiler: +\S{1,400} (.{1,80})",
        "flags": r"C\+\+ compiler flags: +(\S.{0,800})",
        "FFT": r"(?:CPU )?FFT library: +(\S{1,100})",
        "GPU": r"#0: (?:name: )?([^,\n]{1,80}), ",
        "pinning": r"(Pinning threads with .{1,80}|Non-default thread affinity set)",
        "date": r"Started mdrun on ",
    }
    SETUP = {
        "command": "command",
        "compiler": "compilers",
        "flags": "compiler_flags",
        "FFT": "libraries",
        "processor": "processor",
        "GPU": "gpu",
        "pinning": "pinning",
        "date": "date",
    }

    def __init__(self, line: int) -> None:
        super().__init__(line)
        self.rows: dict[str, Line] = {}

    def see(self, key: str, line: Line) -> None:
        super().see(key, line)
        # The breakdowns after the total repeat its time.
        if key == "row" and "table" in self.last and "Total" not in self.rows and len(self.rows) < 200:
            self.rows[line.text()] = line

    def account(self) -> Account:
        account = self.usual_account()
        if "end" in self.last and not (account.elapsed or account.failure):
            account.failure = "mdrun states no time for it, as for a minimisation"
        account.machine = {"processor model": self.text("processor"), "GPU support": self.text("GPUs")}
        if self.text("ranks", 2) == "thread":
            account.models["ranks"] = "thread-MPI"
        self._count_pme_threads(account)
        self._add_timers(account)
        self._add_losses(account)
        return account

    def _count_pme_threads(self, account: Account) -> None:
        ranks, threads = account.ranks, account.threads
        apart, theirs = self.figure("PME ranks"), self.figure("PME threads")
        if ranks and threads and apart and theirs:
            cores = (ranks.value - apart.value) * threads.value + apart.value * theirs.value
            cells = [*ranks.cells, *threads.cells, *apart.cells, *theirs.cells]
            account.cores = Figure(cores, cells, "threads of the PP and the PME ranks")

    def _add_timers(self, account: Account) -> None:
        if "Total" not in self.rows:
            return
        # The seconds of separate PME ranks overlap those of the others; the percentages add up.
        overlap = self.text("PME ranks") not in ("", "0")
        account.timers = [
            Timer(name, row.figure(name, 4, per=100), None if overlap else row.figure(name, 3))
            for name, row in self.rows.items()
            if name != "Total"
        ]
        account.note_communication([timer for timer in account.timers if timer.name in COMMUNICATION])
        if ("mpi_fraction", "") in account.figures:
            shares = [timer.share for timer in account.timers if timer.name in COMMUNICATION + WAITS_FOR_PME]
            account.figures["mpi_fraction", ""] = total(shares, "communication and waits for PME", "lower")
        # Unlike nsteps, this holds after a restart, or a reset of the counters.
        if (force := self.rows.get("Force")) and force.text(2):
            account.figures["work_count", "steps"] = force.figure("calls of Force", 2)
            account.problem["steps"] = force.text(2)

    def _add_losses(self, account: Account) -> None:
        if imbalance := self.figure("imbalance", per=100):
            balance = Figure(1 / (1 + imbalance.value), imbalance.cells, "1 ÷ (1 + imbalance)")
            account.figures["load_balance", "Force"] = balance
            account.values["load_balance"] = balance.value
        if (lost := self.figure("loss to imbalance", per=100)) and lost.value < 1:
            account.figures["stated_loss", "load imbalance"] = lost
            # The imbalance is of the forces alone, which may be a small part of a step.
            how = "1 − share lost to imbalance"
            account.figures["load_balance", ""] = Figure(1 - lost.value, lost.cells, how, "upper")
        if load := self.figure("PME load"):
            cause = f"PME ranks with too {'little' if load.value < 1 else 'much'} work"
            account.figures["stated_loss", cause] = self.figure("loss to PME", per=100)
            ranks, apart = account.ranks, self.figure("PME ranks")
            if ranks and apart and apart.value < ranks.value:
                cells = [*apart.cells, *ranks.cells]
                share = Figure(apart.value / ranks.value, cells, "PME ranks ÷ all ranks")
                account.figures["dedicated_ranks", cause] = share


READER = reader_of(
    GromacsLog, "gromacs-log", "gmx mdrun -nsteps 10000 -g 4nodes.log", ":-) GROMACS", "GROMACS version:"
)
