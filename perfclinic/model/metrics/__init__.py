"""The catalogue of quantities that readers and forms produce, and rubrics, checks and questions read."""

from perfclinic.model.metrics import cpu, gpu, io, profiles, questions, runs, scores
from perfclinic.model.metrics.metric import Metric, Unit

SUBJECTS = (runs, cpu, profiles, gpu, io, scores, questions)
METRICS: dict[str, Metric] = {
    name: metric for subject in SUBJECTS for name, metric in subject.METRICS.items()
}

QUESTION_METRICS = questions.NAMES

__all__ = ["METRICS", "QUESTION_METRICS", "Metric", "Unit"]
