"""One finding of the report's checks."""

import re
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Diagnosis:
    title: str
    evidence: str
    remedy: str | None = None  # None when all is well

    def about(self, plural: str) -> Self:
        """The same of another unit than nodes. Users' names are in quotes, and stay as they are."""

        def reworded(text: str) -> str:
            return re.sub(r"(“.*?”)|\bnode(?=s?\b)", lambda m: m[1] or plural[:-1], text)

        return type(self)(
            reworded(self.title), reworded(self.evidence), self.remedy and reworded(self.remedy)
        )
