"""What Iris and her agents have done, from the ledger."""

from datetime import datetime
from pathlib import Path
from typing import Any

from iris_voice.sdk import Context, Entry, Filter, IrisError, Ledger, function

SHOWN = 30


@function
def recent_activity(ctx: Context, hours: float = 12, containing: str = "") -> dict[str, Any]:
    """Report the functions and tools that ran or were refused, as for "what did you do while I was out?"."""
    if not 0 < hours < 1_000_000:
        raise IrisError("The number of hours must be more than none.")
    ledger = Ledger(ctx.database)
    wanted = Filter(
        since=ctx.now().timestamp() - hours * 3600, text=containing or None, but="recent_activity"
    )
    latest = ledger.latest(wanted, SHOWN)
    # Routine steps must not crowd out what was stopped or needed a yes.
    notable = [
        entry for verdict in ("deny", "ask") for entry in ledger.latest(wanted._replace(verdict=verdict), 10)
    ]
    entries = {entry.id: entry for entry in (*notable, *latest)}
    return {"totals": ledger.tally(wanted), "calls": [_told(entries[number]) for number in sorted(entries)]}


def _told(entry: Entry) -> dict[str, str]:
    told = {
        "when": f"{datetime.fromtimestamp(entry.at):%a %H:%M}",
        "asked_by": f"{entry.sender}, by {entry.surface}",
        "call": entry.summary[:200],
        "outcome": entry.outcome or "unreported",
    }
    return told | ({"project": Path(entry.project).name} if entry.project else {})
