"""Each rubric's score, and the arithmetic behind its graph."""

from collections.abc import Callable

from perfclinic.rubrics.core import gains as core_gains
from perfclinic.rubrics.core import score as core
from perfclinic.rubrics.gpu import figures as gpu_figures
from perfclinic.rubrics.gpu import score as gpu
from perfclinic.rubrics.inter_node import figures as inter_node_figures
from perfclinic.rubrics.inter_node import score as inter_node
from perfclinic.rubrics.intra_node import figures as intra_node_figures
from perfclinic.rubrics.intra_node import score as intra_node
from perfclinic.rubrics.io import figures as io_figures
from perfclinic.rubrics.io import score as io
from perfclinic.rubrics.rules import Scored
from perfclinic.selection.selection import Selection

SCORERS: dict[str, Callable[[Selection], Scored]] = {
    "core": core.score,
    "intra_node": intra_node.score,
    "inter_node": inter_node.score,
    "gpu": gpu.score,
    "io": io.score,
}
TOPICS = {
    "core": core_gains.TOPIC,
    "intra_node": intra_node_figures.TOPIC,
    "inter_node": inter_node_figures.TOPIC,
    "gpu": gpu_figures.TOPIC,
    "io": io_figures.TOPIC,
}
