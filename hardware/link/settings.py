"""How one table is wired."""

from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from referee import CodedError, SignalKind

_FIRMWARE_INPUTS = 8


class LinkSettings(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=lambda name: name.replace("_", "-"),
        populate_by_name=True,
        str_strip_whitespace=True,
    )

    port: str = Field(min_length=1, max_length=1024)
    protocol: Literal["modbus", "lines"] = "modbus"
    baud: int = Field(default=9600, ge=4800, le=921_600)  # Any slower, and polls miss taps.
    parity: Literal["none", "even", "odd"] = "none"
    address: int = Field(default=1, ge=1, le=247)
    # Numbered from 1, as on the terminals. A signal left out is not wired.
    inputs: dict[SignalKind, Annotated[int, Field(ge=1, le=32)]] = Field(
        default={kind: number for number, kind in enumerate(get_args(SignalKind), 1)}, min_length=1
    )
    normally_closed: tuple[SignalKind, ...] = ()
    debounce_ms: int = Field(default=20, ge=0, le=1000)

    @field_validator("port")
    @classmethod
    def _is_a_device(cls, port: str) -> str:
        if "://" in port or not port.isprintable():
            raise CodedError(
                "must be a serial device's path; `tenkame link` lists them", "serial-port"
            )
        return port

    @field_validator("protocol", "parity", mode="before")
    @classmethod
    def _in_any_case(cls, word: object) -> object:
        return word.strip().lower() if isinstance(word, str) else word

    @model_validator(mode="after")
    def _can_be_wired(self) -> Self:
        if len(set(self.inputs.values())) < len(self.inputs):
            raise ValueError("two signals are on the same input")
        if unwired := set(self.normally_closed) - set(self.inputs):
            raise ValueError(f"{min(unwired)} is normally closed, but has no input")
        if self.protocol == "lines" and max(self.inputs.values()) > _FIRMWARE_INPUTS:
            raise ValueError(f"the line protocol has inputs 1 to {_FIRMWARE_INPUTS}")
        return self
