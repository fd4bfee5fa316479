"""What every section of `agentix.toml` has in common."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Holds JSON values, lists and other sections only, as readers get a plain copy of it."""

    model_config = ConfigDict(
        extra="forbid", strict=True, allow_inf_nan=False, use_attribute_docstrings=True
    )
