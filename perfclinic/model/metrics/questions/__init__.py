"""The figures that questions compare and gains use. Graph files name them, so a name never changes."""

from perfclinic.model.metrics.questions import core, gpu, inter_node, intra_node, io

TOPICS = (core, intra_node, inter_node, gpu, io)
METRICS = {name: metric for topic in TOPICS for name, metric in topic.METRICS.items()}
NAMES = frozenset(METRICS).union(*(topic.AS_READ for topic in TOPICS))
