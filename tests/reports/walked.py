"""Walks through the intra-node graph, from typed figures and answers."""

from perfclinic.assessing import assess_inputs
from perfclinic.model.decisions import Decision
from perfclinic.model.inputs import Inputs

PARALLEL = {"one_worker_serial_share": "4 %", "thread_serialisation_efficiency": "0.9"}
UNEVEN = {"worker_balance": "0.5", "task_time_spread": "0.7", "longest_task_excess": "2"}
# T1 Yes, T2 No, T4 No, T7 No, T8 Yes: one task is too big, and the gain is 1 ÷ 0.5.
ONE_BIG_TASK = {**PARALLEL, **UNEVEN, "tasks_per_worker": "1"}

EVERY_TURN = (
    {**PARALLEL, **UNEVEN, "strong_instruction_scaling": "0.7", "parallel_stream_share": "90 %"},
    {
        "intra_node/T1": ({"answer": "yes", "suggested": "yes"}, ""),
        "intra_node/T2": (
            {"answer": "yes", "suggested": "no", "explore": ["no"]},
            "Only start-up is uneven.",
        ),
        "intra_node/T3": ("no", "The loops have no locks."),
        "intra_node/T4": ("unknown", "No tracing on this machine."),
        "intra_node/T5": ("no", ""),
        "intra_node/T10": ("no", ""),
        "intra_node/T11": ("no", ""),
        "core/C7": ("yes", "Each array is read three times."),
    },
)


def decisions(figures, answers=None):
    typed = [Decision("figure", metric, text) for metric, text in figures.items()]
    given = [Decision("answer", place, *answer, "Assessor") for place, answer in (answers or {}).items()]
    return (*typed, *given)


def walked(figures, answers=None):
    return assess_inputs(Inputs({"code": {"name": "Flow"}}, decisions=decisions(figures, answers)))
