"""Checks on what the request and the machine's description state."""

import re
from collections.abc import Iterator

from perfclinic.model.result import Check
from perfclinic.rubrics.checks import raise_check
from perfclinic.selection.pool import Pool

BRANCH = re.compile(
    r"(origin/|upstream/)?(main|master|trunk|dev|devel|develop|development|head|latest|stable|release|next"
    r"|nightly|default|tip)|refs/heads/.+|(origin|feature|features|bugfix|fix|hotfix)/.+|.*\bbranch\b.*",
    re.IGNORECASE,
)
COMMIT = re.compile(r"\b(?=[a-f]*\d)[0-9a-f]{7,64}\b")
# The last such flag on a command line wins.
OPTIMISATION = re.compile(r"(?<![\w-])(?:[-/]O(\d|fast|s|z|g|d|x)?|-K?fast|-fastsse)(?![\w=-])")
SYMBOLS = re.compile(
    r"(?<![\w-])(?:-g(?:\d|gdb\d?|dwarf(?:-\d)?|opt|line-tables-only)?|-G\d?|-lineinfo|--generate-line-info"
    r"|-debug|/Z[i7])(?![\w=-])"
)


def of_request(pool: Pool) -> Iterator[Check]:
    yield from _revision(pool.typed.get("code.revision", "").strip())
    yield from _flags(pool.typed.get("code.compiler_flags", "").strip())
    if pool.typed.get("machine.exclusive") is False:
        message = "Other jobs could run on the node, and may have slowed any of these runs."
        advice = "Repeat the measurements on exclusive nodes (in Slurm: --exclusive)."
        yield raise_check(pool, "not-exclusive", "", message, advice)


def _revision(revision: str) -> Iterator[Check]:
    if BRANCH.fullmatch(revision) and not COMMIT.search(revision):
        message = f"“{revision}” names a branch, which moves, so these results cannot be reproduced from it."
        advice = "State the tag or commit that was built (git rev-parse HEAD)."
        yield raise_check(None, "unfrozen-revision", "", message, advice, seen=revision)


def _flags(flags: str) -> Iterator[Check]:
    levels, symbols = [match[0] for match in OPTIMISATION.finditer(flags)], SYMBOLS.findall(flags)
    build_type = set(
        re.findall(r"relwithdebinfo|debugoptimized|release|debug\b", flags.lower().replace("ndebug", ""))
    )
    optimised = levels[-1][1:] not in ("O0", "Og", "Od") if levels else bool(build_type - {"debug"})
    has_symbols = symbols[-1] != "-g0" if symbols else bool(build_type - {"release"})
    faults = []
    if not optimised:
        faults.append("no optimisation, so the timings may say little about a production build")
    if not has_symbols:
        faults.append("no debug symbols, so profilers cannot name source lines")
    if flags and faults:
        message = f"The flags “{flags}” ask for {', and '.join(faults)}."
        advice = "Build with both optimisation and symbols, such as -O3 -g; symbols do not slow the code."
        yield raise_check(None, "compiler-flags", "", message, advice, seen=flags)
