"""Settings for coding narratives."""

from pydantic import Field, field_validator

from unbinder.config.section import Section


class CodeSettings(Section):
    narrative_labels: tuple[str, ...] = ("narrative",)
    """The region labels that mark a narrative."""
    codebook: dict[str, str] = Field(default_factory=dict)
    """Each code and what it means. Codes that people have used are in the codebook without being listed."""
    second_coder_share: float = Field(default=0.2, ge=0, le=1)
    """The share of coded documents that the queue gives to a second coder."""

    @field_validator("codebook")
    @classmethod
    def _check_codes(cls, codebook: dict[str, str]) -> dict[str, str]:
        for code in codebook:
            if ";" in code or code.strip().casefold() in ("", "none"):
                raise ValueError(f"{code!r} cannot be a code: in a sheet, ; separates codes and none means no code")
        return codebook
