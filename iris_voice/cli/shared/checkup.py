"""Prints a doctor's checks as each is made."""

import json
from collections.abc import Iterable
from dataclasses import asdict

from iris_voice.core.errors import IrisError
from iris_voice.core.health import Check
from iris_voice.core.text import printable


def report(checks: Iterable[Check], *, as_json: bool) -> None:
    """Raise at the end if any failed."""
    failed = []
    for check in checks:
        remedy = f"\n{'':6}{check.remedy}" if check.remedy else ""
        text = printable(f"{check.status:<6}{check.subject}: {check.detail}{remedy}")
        print(json.dumps(asdict(check)) if as_json else text, flush=True)
        if check.status == "fail":
            failed.append(check.subject)
    if failed:
        raise IrisError(f"Needs attention: {', '.join(failed)}.")
