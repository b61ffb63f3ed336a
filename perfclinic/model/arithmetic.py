"""What a reader would get by following a working with a calculator."""

import ast
import operator
from collections.abc import Callable, Mapping, Sequence

from perfclinic.model.facts import Term

SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "^": "**"})
OPERATIONS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
}


def outcome(terms: Sequence[Term], values: Mapping[str, float]) -> float | None:
    """With these values for the facts. None where the terms hold more than arithmetic, or divide by 0."""
    text = "".join(f"({values[t.fact]!r})" if t.fact else t.text.translate(SIGNS) for t in terms)
    try:
        return _value(ast.parse(text, mode="eval").body)
    except (SyntaxError, ArithmeticError, ValueError):
        return None


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as value):
            return float(value)
        case ast.BinOp(left, sign, right) if type(sign) in OPERATIONS:
            return OPERATIONS[type(sign)](_value(left), _value(right))
        case ast.Call(ast.Name("min" | "max" as name), arguments):
            return (min if name == "min" else max)(map(_value, arguments))
    raise ValueError("not arithmetic")
