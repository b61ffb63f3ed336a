"""Recipes: where the time and the counts stand in the logs of a program that no reader knows."""

import re
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from perfclinic.model.decisions import Decision, standing
from perfclinic.model.errors import InputError, nearest
from perfclinic.model.units.durations import SECONDS_IN
from perfclinic.model.units.numbers import quoted

Recipe = Mapping[str, str]

SECTION = "logs"  # Of assessment.toml.
RECIPES = "recipes"  # The one key of a correction that offers recipes to a file.
FIGURES = {
    "time": "Time",
    "rate": "Rate",
    "ranks": "Ranks",
    "threads": "Threads per rank",
    "cores": "Cores in all",
    "nodes": "Nodes",
    "size": "Problem size",
}
KEYS = (*FIGURES, "finished", "unit", "files")
# Every line of every log may be tried against each pattern.
LONGEST, MOST_STARS, MOST_RECIPES, LONGEST_NAME = 120, 8, 10, 60


def check_recipe(name: str, recipe: Any) -> None:
    if not (name.strip() and name.isprintable() and len(name) <= LONGEST_NAME):
        raise InputError(f"name the recipe after its program, in at most {LONGEST_NAME} characters.")
    if not isinstance(recipe, Mapping):
        raise InputError(f"this is no recipe. Put its patterns under a heading such as [{SECTION}.solver].")
    for key, text in recipe.items():
        if key not in KEYS:
            raise InputError(f"{quoted(key)} is not a key of a recipe. Did you mean {nearest(key, KEYS)}?")
        if fault := fault_of(key, text):
            raise InputError(f"{key}: {fault}")
    if ("time" in recipe) == ("rate" in recipe):
        raise InputError('give either a time or a rate, such as time = "Total time: {}".')


def fault_of(key: str, text: Any) -> str:
    """What is wrong with one entry of a recipe, and the cure; or nothing."""
    if not isinstance(text, str) or not text.strip() or not text.expandtabs().isprintable():
        return "Give one line of text, in quotes."
    if key == "unit":
        return "" if text in SECONDS_IN else f"Use one of {', '.join(SECONDS_IN)}."
    if len(text) > LONGEST or text.count("*") > MOST_STARS:
        return f"Keep it within {LONGEST} characters and {MOST_STARS} stars: a part of the line is enough."
    if key in FIGURES and text.count("{}") != 1:
        return "Write {} once, where the number stands, as in “Total time: {}”. It is no regular expression."
    if key != "files" and not re.search(r"[^\W\d_]", text):
        return "It would match almost any line. Include a word that the line has."
    return ""


def recipes_in(section: Any) -> tuple[Decision, ...]:
    """Those of assessment.toml, as the decisions that a site keeps."""
    if not isinstance(section, Mapping):
        raise InputError(f"{SECTION}: start each recipe with a heading such as [{SECTION}.solver].")
    for name, recipe in section.items():
        try:
            check_recipe(name, recipe)
        except InputError as error:
            raise InputError(f"[{SECTION}.{name[:LONGEST_NAME]}] {error}") from error
    return tuple(Decision("recipe", name, dict(recipe)) for name, recipe in section.items())


def recipes_of(decisions: Iterable[Decision]) -> dict[str, Recipe]:
    return {name: made.value for name, made in standing(decisions, "recipe").items()}


def offered_to(file_name: str, recipes: Mapping[str, Recipe]) -> dict[str, Any] | None:
    """The correction with which a file is read if it has none of its own."""
    fitting = {name: recipe for name, recipe in recipes.items() if is_for(recipe, file_name)}
    return {RECIPES: fitting} if fitting else None


def is_for(recipe: Recipe, file_name: str) -> bool:
    """A pattern may leave out leading folders, which differ between a folder, its zip and a site."""
    pattern = recipe.get("files", "*")
    return fnmatchcase(file_name, pattern) or fnmatchcase(file_name, f"*/{pattern}")


def yields_to_readers(correction: Mapping[str, Any] | None) -> bool:
    """Whether it leaves alone a file that a reader knows. A recipe that names its files does not."""
    if not correction:
        return True
    recipes = correction.get(RECIPES)
    return isinstance(recipes, Mapping) and not any("files" in recipe for recipe in recipes.values())
