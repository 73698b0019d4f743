"""Turn a `method` argument, such as the string 'regrRR(X,Y,0.001)', into a function and options."""

import ast
import inspect
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

from lesson_lib._problem import Array

Estimator = Callable[..., Array]
LONGEST_STRING = 10_000


def resolve(
    method: Estimator | str, options: dict[str, Any], known: Sequence[Estimator]
) -> tuple[Estimator, dict[str, Any]]:
    """The function to call as `function(X, Y, **options)`, and those options.

    A string may name any of the `known` estimators.
    """
    positional: list[Any] = []
    if isinstance(method, str):
        method, positional, keywords = _parse(method, {each.__name__: each for each in known})
        if twice := keywords.keys() & options.keys():
            raise TypeError(f"{twice.pop()} is given in the method string and as an option.")
        options = keywords | options
    elif isinstance(method, partial) and method.func in known and not method.args:
        options = method.keywords | options
        method = method.func
    if not callable(method):
        raise TypeError(f"method must be a function or a string, not a {type(method).__name__}.")
    if method not in known:
        return method, options
    names = _names_after_Y(method, len(positional), *options)
    return method, {names[i]: value for i, value in enumerate(positional)} | options


@cache
def _names_after_Y(method: Estimator, positional: int, *keywords: str) -> list[str]:
    """The method's further parameters, if it can be called with such arguments."""
    signature = inspect.signature(method)
    try:
        signature.bind(*[None] * (2 + positional), **dict.fromkeys(keywords))
    except TypeError as error:
        names = ", ".join(signature.parameters)
        raise TypeError(f"{method.__name__} takes ({names}): {error}.") from None
    return list(signature.parameters)[2:]


def _parse(text: str, known: dict[str, Estimator]) -> tuple[Estimator, list[Any], dict[str, Any]]:
    """Read the call without running any of it."""
    if len(text) > LONGEST_STRING:
        raise ValueError(f"method is over {LONGEST_STRING} characters. Pass arrays as options.")
    try:
        match ast.parse(text.strip().removesuffix(";"), mode="eval").body:
            case ast.Call(ast.Name(name), [ast.Name("X"), ast.Name("Y"), *rest], keywords):
                return (
                    known[name],
                    [ast.literal_eval(node) for node in rest],
                    {str(word.arg): ast.literal_eval(word.value) for word in keywords},
                )
    except (SyntaxError, ValueError, TypeError, KeyError, RecursionError, MemoryError):
        pass
    raise ValueError(
        f"method {text[:60]!r} is not a call such as 'regrRR(X,Y,0.001)': one of "
        f"{', '.join(known)}, with X, Y and then plain values. To use a variable, pass the "
        "function and name the option: regrRR, q=q."
    )
