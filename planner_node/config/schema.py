"""Parameters described once, as dataclass fields, for validation, ROS and the command line."""

import math
import reprlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from numbers import Real
from typing import Any, TypeVar, cast

import numpy as np

T = TypeVar("T")
S = TypeVar("S", bound="Settings")

TRUTH_OF_WORD = {
    **dict.fromkeys(("true", "yes", "y", "on", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "n", "off", "0", "0.0"), False),
}


@dataclass(frozen=True)
class Parameter:
    """One parameter. Its type is that of its default."""

    default: Any
    meaning: str
    choices: tuple[Any, ...] = ()
    bounds: tuple[float, float] | None = None  # inclusive
    positive: bool = False

    @property
    def allowed(self) -> str:
        """The valid values, in words."""
        if self.choices:
            return "one of " + ", ".join(map(str, self.choices))
        if self.bounds:
            kind = "a whole number" if isinstance(self.default, int) else "a number"
            return f"{kind} from {self.bounds[0]:g} to {self.bounds[1]:g}"
        if self.positive:
            return "a number above 0"
        return "true or false" if isinstance(self.default, bool) else "text"

    def written(self, value: Any) -> Any:
        """As ROS holds it, and as a user types it."""
        return value

    def checked(self, name: str, value: Any) -> Any:
        """The value in the parameter's own type, or a ValueError that says what is allowed."""
        meant = value.item() if isinstance(value, np.generic) else value
        meant = self._read(meant) if isinstance(meant, str) else meant
        if not self._accepts(meant):
            hint = suggestion(str(value), map(str, self.choices))
            raise ValueError(f"{name} must be {self.allowed}, not {reprlib.repr(value)}{hint}")
        return type(self.default)(meant)

    def _read(self, text: str) -> Any:
        """What typed text means for this parameter. YAML leaves `5e-2` as text, too."""
        word = text.strip().lower()
        if isinstance(self.default, str):
            return word if self.choices else text
        if isinstance(self.default, bool):
            return TRUTH_OF_WORD.get(word)
        try:
            return float(word)
        except ValueError:
            return None

    def _accepts(self, value: Any) -> bool:
        if self.choices:
            return value in self.choices
        if isinstance(self.default, bool | str):
            return isinstance(value, type(self.default))
        if isinstance(value, bool) or not isinstance(value, Real):
            return False
        low, high = self.bounds or (0, math.inf)
        number = cast(float, value)  # not converted: a vast integer would overflow
        in_range = low <= number <= high and not (self.positive and number == 0)
        return in_range and (isinstance(self.default, float) or number % 1 == 0)


def parameter(
    default: T, meaning: str, kind: Callable[..., Parameter] = Parameter, **limits: Any
) -> T:
    """A field of a `Settings` dataclass."""
    described = kind(default, meaning, **limits)
    return cast(T, field(default=default, metadata={"parameter": described}))


@dataclass(frozen=True)
class Settings:
    """A frozen group of parameters."""

    def __new__(cls: type[S], **values: Any) -> S:
        for name in values.keys() - cls.parameters():
            raise TypeError(f"{name} is not a parameter{suggestion(name, cls.parameters())}")
        return super().__new__(cls)

    @classmethod
    def parameters(cls) -> dict[str, Parameter]:
        return {entry.name: entry.metadata["parameter"] for entry in fields(cls)}

    @classmethod
    def field_like(cls, name: str) -> Any:
        """One of these parameters, as a field of another group."""
        described = cls.parameters()[name]
        return field(default=described.default, metadata={"parameter": described})

    def written(self) -> dict[str, Any]:
        """The values, as ROS holds them."""
        return {
            name: entry.written(getattr(self, name)) for name, entry in self.parameters().items()
        }

    def __post_init__(self) -> None:
        for name, described in self.parameters().items():
            object.__setattr__(self, name, described.checked(name, getattr(self, name)))


def suggestion(misspelt: str, names: Iterable[str], likeness: float = 0.6) -> str:
    """A clause that offers the nearest real name, or nothing when none is near."""
    nearest = get_close_matches(misspelt.lower(), list(names), n=1, cutoff=likeness)
    return f"; did you mean {nearest[0]}?" if nearest else ""
