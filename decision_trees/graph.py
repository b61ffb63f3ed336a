"""A decision graph, in the shape of its data file."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Side = Literal["yes", "no"]
SIDES: tuple[Side, Side] = ("yes", "no")

Text = Annotated[str, Meta(min_length=1)]
Name = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_-]*\Z")]
Target = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_-]*(/[A-Za-z][A-Za-z0-9_-]*)?\Z")]

Kind = Literal["flaw", "limit", "redo", "open", "jump"]
KINDS: dict[Kind, tuple[str, str]] = {
    "flaw": ("Flaw", "The code or its set-up can be changed."),
    "limit": ("Limit", "The hardware or the method sets this bound."),
    "redo": ("Measure again", "The data cannot be trusted."),
    "open": ("Unexplained", "No cause was found."),
    "jump": ("Continues elsewhere", "The next question belongs to another graph."),
}

# What a tool is for, or cannot do without. perfclinic/selection/case.py says when each is lacking.
Need = Literal[
    "threads", "ranks", "one-process", "ranks-or-ompt", "one-node", "python", "compiled", "no-profile-yet",
    "intel-mpi", "counters", "intel", "nvidia-gpu", "amd-gpu",
]  # fmt: skip
OF_THE_MACHINE: dict[Need, str] = {
    "intel": "an Intel processor",
    "counters": "hardware counters that can be read",
    "nvidia-gpu": "an NVIDIA GPU",
    "amd-gpu": "an AMD GPU",
}


class GraphError(ValueError):
    """A graph or an answer that cannot be used. The message has the place, the fault and the cure."""


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    """A table of the data file."""


class Source(Part, frozen=True):
    title: Text
    url: Annotated[str, Meta(pattern=r"^https?://")]


class Recipe(Part, frozen=True):
    """A measurement that is taken once and serves several questions."""

    id: Name
    name: Text
    commands: tuple[Text, ...]
    note: str = ""
    needs: tuple[Need, ...] = ()  # They hold for every tool that uses it.
    without_ranks: tuple[Text, ...] = ()  # The commands, where more than the launcher changes.


class Tool(Part, frozen=True):
    name: Text
    reading: Text  # How to get from its output to an answer.
    recipe: str = ""  # What to run first.
    commands: tuple[Text, ...] = ()
    guide: str = ""  # Its id in the guide's catalogue of tools.
    needs: tuple[Need, ...] = ()


class Condition(Part, frozen=True, omit_defaults=True):
    """One comparison of a named fact with a threshold, or all or any of several conditions."""

    fact: str = ""
    op: Literal[">", ">=", "<", "<="] | None = None
    threshold: float | None = None  # In base units; a share is 0 to 1.
    all: "tuple[Condition, ...]" = ()
    any: "tuple[Condition, ...]" = ()
    if_unmeasured: bool | None = None  # What a comparison counts as without its figure, if not as undecided.

    @property
    def comparisons(self) -> "list[Condition]":
        return [self] if self.fact else [leaf for part in self.all + self.any for leaf in part.comparisons]


class Question(Part, frozen=True):
    id: Name
    title: Text
    asks: Text  # The same question as a full sentence.
    why: Text
    yes_when: Text
    source: Text
    yes: Target
    no: Target
    tools: tuple[Tool, ...] = ()
    published: bool = False  # The title is the publisher's; all else is a proposal.
    published_edges: bool = False
    when: Condition | None = None  # The evidence says Yes where it holds, and No where it fails.
    both_when: Condition | None = None  # A close call: the other side is walked too.
    go_on_when: Condition | None = None  # More time is lost than the answer explains: likewise.
    optional: Side | None = None  # While it is undecided, the walk may go on by this side.
    so_far: str = ""  # The outcome that stands on getting here, until a finer one is found.
    assumes: str = ""  # What an answer from evidence takes for granted.
    subject: Literal["", "kernel"] = ""  # Asked of each leading kernel, not of the whole run.
    concepts: tuple[str, ...] = ()  # Ids in the guide.

    @property
    def conditions(self) -> list[Condition]:
        return list(filter(None, [self.when, self.both_when, self.go_on_when]))

    @property
    def metrics(self) -> list[str]:
        """The facts that it compares."""
        return list(dict.fromkeys(leaf.fact for each in self.conditions for leaf in each.comparisons))

    def target(self, side: Side) -> str:
        return self.yes if side == "yes" else self.no


class Remedy(Part, frozen=True):
    """For one kind of code, in place of the outcome's own."""

    when: Condition
    text: Text
    remark: str = ""  # Said with the finding.


class Outcome(Part, frozen=True):
    """Where a path ends. The id of a jump is the "graph/question" that it leads to."""

    id: Target
    kind: Kind
    title: Text
    finding: Text
    remedy: Text
    gain: str = ""  # The best case; empty where none is claimed.
    # Earlier questions that show the loss, where the last one only tells its causes apart.
    rests_on: tuple[Target, ...] = ()
    remedies: tuple[Remedy, ...] = ()
    matters_when: Condition | None = None  # Where this is known to fail, the flaw is only a note.
    further: str = ""  # The question that tells its causes apart. A finding beyond it replaces this one.
    further_when: Condition | None = None

    @property
    def conditions(self) -> list[Condition]:
        return list(filter(None, [self.matters_when, self.further_when, *(r.when for r in self.remedies)]))

    @property
    def kind_label(self) -> str:
        return KINDS[self.kind][0]

    @property
    def kind_meaning(self) -> str:
        return KINDS[self.kind][1]


class Graph(Part, frozen=True):
    format: int
    id: Name
    version: Annotated[int, Meta(ge=1)]
    title: Text
    entry: Text  # The symptom that it starts from.
    questions: Annotated[tuple[Question, ...], Meta(min_length=1)]  # The first is the root.
    outcomes: tuple[Outcome, ...]
    summary: str = ""
    advice: str = ""  # On measuring; holds for every question.
    publisher: str = ""
    credit: str = ""  # Which parts are published and which are proposals.
    recipes: tuple[Recipe, ...] = ()
    sources: tuple[Source, ...] = ()

    @property
    def is_installed(self) -> bool:
        """Only then are its unpublished parts known to be Perfclinic's."""
        from decision_trees.loading import installed_graph, installed_texts  # They import this module.

        return self.id in installed_texts() and self == installed_graph(self.id)

    @property
    def root(self) -> Question:
        return self.questions[0]

    @property
    def nodes(self) -> dict[str, Question | Outcome]:
        nodes: tuple[Question | Outcome, ...] = (*self.questions, *self.outcomes)
        return {node.id: node for node in nodes}

    @property
    def edges(self) -> list[tuple[Question, Side, str]]:
        return [(question, side, question.target(side)) for question in self.questions for side in SIDES]

    @property
    def asides(self) -> list[tuple[str, str, str]]:
        """The ways that no answer takes: to what stands so far, and from an outcome to its finer causes."""
        interim = [(each.id, "So far", each.so_far) for each in self.questions if each.so_far]
        return interim + [(each.id, "Further", each.further) for each in self.outcomes if each.further]

    def recipe_of(self, tool: Tool) -> Recipe | None:
        return next((recipe for recipe in self.recipes if recipe.id == tool.recipe), None)

    def needs_of(self, tool: Tool) -> frozenset[Need]:
        recipe = self.recipe_of(tool)
        return frozenset((*tool.needs, *(recipe.needs if recipe else ())))

    def leads_to(self, start: str, end: str) -> bool:
        """By one of its answers."""
        node = self.nodes[start]
        return isinstance(node, Question) and end in (node.yes, node.no)
