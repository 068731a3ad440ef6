"""What is known of a model before it is opened."""

from dataclasses import dataclass


@dataclass(frozen=True)
class About:
    name: str
    title: str
    credit: str = ""
    licence: str = ""
    language: str = ""

    @property
    def acknowledgement(self) -> str:
        return f"{self.credit}. Licence: {self.licence}." if self.credit else ""
