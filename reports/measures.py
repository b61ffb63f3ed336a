"""What a method scores each rubric by, whether or not there was evidence for it."""

from perfclinic.model.method import Method
from perfclinic.model.result import Rubric


def measure(rubric: Rubric, method: Method) -> str:
    return rubric.measure or method.measure_title(rubric.name)
