from typing import Literal

from pydantic import BaseModel, Field


class Booking(BaseModel):
    room: Literal["Oak", "Elm"] | None
    hours: int | None = Field(ge=1, le=8)
    note: str = ""
