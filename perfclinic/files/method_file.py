"""Methods as files and environment variables state them."""

import math
import os
from collections.abc import Iterator, Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

from perfclinic.files.toml import read_toml
from perfclinic.model.errors import InputError, nearest
from perfclinic.model.method import BANDS, MEASURES, Method
from perfclinic.model.verdicts import RUBRICS

SHIPPED = ("standard", "workbook")


VARIABLE = "PERFCLINIC_METHOD"


def load_method(
    name_or_file: str | os.PathLike[str] | None = None, *, settings: Mapping[str, float | str] | None = None
) -> Method:
    """A shipped method or a TOML file; by default the site's own.

    Environment variables change single values, and `settings`, such as {"core.good": 0.7}, outranks them.
    """
    chosen = os.fspath(name_or_file or os.environ.get(VARIABLE) or SHIPPED[0])
    path = _shipped_path(chosen) if chosen in SHIPPED else Path(chosen)
    if not path.is_file():
        raise InputError(
            f"{chosen}: there is no such method. Give {', '.join(SHIPPED)} or a method file's path."
        )
    content = _completed({"name": path.stem, "title": f"Method “{path.stem}”"} | read_toml(path), chosen)
    changes: dict[str, tuple[float | str, str]] = {k: (value, name) for name, k, value in _from_environment()}
    changes |= {key: (value, "settings") for key, value in (settings or {}).items()}
    for key, (value, origin) in changes.items():
        _set(content, key, value, origin)
    if changes:
        content["adjusted"] = ", ".join(f"{key} = {value}" for key, (value, _) in sorted(changes.items()))
    return _consistent(Method(content), " with ".join([chosen, *{origin for _, origin in changes.values()}]))


def method_from(content: Mapping[str, Any]) -> Method:
    """A recorded method, which the environment no longer changes."""
    return _consistent(Method(_completed(content, "the recorded method")), "the recorded method")


def site_methods() -> list[Method]:
    """The methods that an assessor may pick, the site's own first."""
    own = load_method()
    return [own, *(load_method(name) for name in SHIPPED if name != own.name)]


def _shipped_path(name: str) -> Path:
    return Path(__file__).parents[1] / "methods" / f"{name}.toml"


@cache
def _defaults() -> dict[str, Any]:
    return read_toml(_shipped_path("standard"))


def _keys() -> list[str]:
    stated = [f"{name}.{key}" for name, part in _defaults().items() if isinstance(part, dict) for key in part]
    return stated + [f"{rubric}.{band}" for rubric in RUBRICS for band in BANDS]


def _completed(stated: Mapping[str, Any], origin: str) -> dict[str, Any]:
    content = deepcopy(_defaults())
    for name, part in stated.items():
        if name in ("name", "title", "adjusted"):
            content[name] = str(part)
        elif isinstance(part, Mapping):
            for key, value in part.items():
                _set(content, f"{name}.{key}", value, origin)
        else:
            _set(content, name, part, origin)
    return content


def _from_environment() -> Iterator[tuple[str, str, str]]:
    keys = {f"{VARIABLE}_{key.replace('.', '_').upper()}": key for key in _keys()}
    for variable, value in os.environ.items():
        if variable.startswith(f"{VARIABLE}_") and value:
            if variable not in keys:
                meant = nearest(variable, map(str.lower, keys)).upper()
                raise InputError(f"{variable}: unknown variable. Did you mean {meant}?")
            yield variable, keys[variable], value


def _set(content: dict[str, Any], key: str, value: Any, origin: str) -> None:
    if key not in _keys():
        raise InputError(
            f"{origin}: {key} is not a setting of a method. Did you mean {nearest(key, _keys())}?"
        )
    section, name = key.split(".")
    if name == "measure":
        if value not in MEASURES[section]:
            raise InputError(f"{origin}: {key} is {value!r}. Use {' or '.join(MEASURES[section])}.")
        content[section][name] = value
        return
    try:
        figure = float(str(value))
    except ValueError:
        figure = math.nan
    # Only the core score can pass 1, so "80" elsewhere is a percentage typed by mistake.
    most = {"checks": 1e9, "core": 32, "porting": 1 if name == "roof_share" else 1000}.get(section, 1)
    if not 0 <= figure <= most:
        raise InputError(f"{origin}: {key} is {value!r}. Give a number from 0 to {most:g}, such as 0.8.")
    content[section][name] = figure


def _consistent(method: Method, origin: str) -> Method:
    pairs = {f"{rubric}: good and potential_flaw": method.bands(rubric) for rubric in RUBRICS}
    pairs["efficiency: high and low"] = (method.efficiency_high, method.efficiency_low)
    pairs["porting: worthwhile and marginal"] = (method.porting("worthwhile"), method.porting("marginal"))
    if method.porting("roof_share") < 0.001:
        raise InputError(f"{origin}: porting.roof_share is too small. Give a share from 0.001 to 1.")
    for names, (upper, lower) in pairs.items():
        if not upper > lower > 0:
            cure = "Make the first larger than the second, and both above 0."
            raise InputError(f"{origin}: {names} are {upper:g} and {lower:g}. {cure}")
    return method
