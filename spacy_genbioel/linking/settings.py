"""The settings that the component, `Linker` and the command line share."""

import os
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ..core.errors import InputError, describe_invalid

MAX_K = 100


class LinkerSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    mode: Literal["hybrid", "lexical", "generative"] = "hybrid"
    labels: tuple[str, ...] | None = None
    types: tuple[str, ...] | None = None
    under: tuple[str, ...] | None = None
    corrections: tuple[str, ...] | None = None
    k: int = Field(5, ge=1, le=MAX_K)
    depth: int | None = Field(None, ge=1, le=MAX_K)  # None takes the model's own
    threshold: float | None = Field(None, ge=0, le=1)  # None takes the model's own
    device: str = "auto"
    precision: Literal["auto", "fp32", "bf16", "int8"] = "auto"

    @field_validator("labels", "types", "under", mode="before")
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return (value,) if isinstance(value, str) else value or None

    @field_validator("corrections", mode="before")
    @classmethod
    def _paths(cls, value: Any) -> Any:
        paths = value if isinstance(value, list | tuple) else [value] if value else []
        return [os.fspath(path) if isinstance(path, os.PathLike) else path for path in paths] or None

    @classmethod
    def of(cls, **settings: Any) -> Self:
        try:
            return cls(**settings)
        except ValidationError as error:
            raise InputError(describe_invalid(error)) from None

    def covers(self, label: str) -> bool:
        """Whether spans with this label are linked. Case does not count: corpora write both Disease and DISEASE."""
        return self.labels is None or label.casefold() in map(str.casefold, self.labels)
