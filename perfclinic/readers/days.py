"""The day in a tool's own way of writing a date."""

import re
from contextlib import suppress
from datetime import date

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
MONTH, DAY, YEAR = f"(?P<month>{'|'.join(MONTHS)})", r"(?P<day>\d\d?)", r"(?P<year>(?:19[89]|2\d\d)\d)(?!\d)"
FORMS = (
    re.compile(rf"(?<!\d){YEAR}[-.](?P<month>\d\d)[-.]{DAY}"),
    re.compile(rf"{MONTH} +{DAY} +(?:[\d:]{{8}} )?{YEAR}"),
    re.compile(rf"(?<!\d){DAY} ?{MONTH} ?{YEAR}"),
)


def day_in(text: str) -> str:
    """Such as 2024-05-31; empty if it has none."""
    for form in FORMS:
        if found := form.search(text):
            month = MONTHS.index(found["month"]) + 1 if found["month"] in MONTHS else int(found["month"])
            with suppress(ValueError):
                return date(int(found["year"]), month, int(found["day"])).isoformat()
    return ""
