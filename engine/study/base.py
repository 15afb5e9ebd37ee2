"""What every section of a study has in common."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from districtlens.errors import suggestion
from districtlens.study.refused import plain_errors

Name = Annotated[str, Field(min_length=1, max_length=200)]
Share = Annotated[float, Field(ge=0, le=1)]
# People write district 63 as a number and district "1A" as text.
Label = Annotated[str, BeforeValidator(lambda value: str(value) if type(value) is int else value)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields and cls.model_config["extra"] == "forbid":
                raise ValueError(f'"{key}" is not a setting. {suggestion(key, cls.model_fields)}')
        return values

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some settings changed."""
        with plain_errors():
            return self.model_validate({**dict(self), **changes})
