"""The lines of Python that reproduce a view. Every value goes through repr, so it stays a value."""


def call(function: str, *arguments: object, **named: object) -> str:
    """Settings that are None are left out, except `words`, where None means all."""
    parts = [
        str(argument) if isinstance(argument, Name) else repr(argument) for argument in arguments
    ]
    parts += [
        f"{name}={value!r}" for name, value in named.items() if value is not None or name == "words"
    ]
    return f"{function}({', '.join(parts)})"


class Name(str):
    """A variable, not a string."""


def script(*lines: str) -> str:
    return "\n".join(["import rotcore", "", *lines])
