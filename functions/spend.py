"""What talking to Claude has cost."""

from pathlib import Path
from typing import Any

from iris_voice.sdk import Context, IrisError, function, spend_report

SHOWN = 5


@function
def get_spend(ctx: Context, days: int = 1) -> dict[str, Any]:
    """Report Claude's tokens, cost and daily budget for the last `days` days, where 1 is today."""
    if not 1 <= days <= 3660:
        raise IrisError("The number of days must be from 1 to 3660.")
    report = spend_report(ctx.database, ctx.settings.control, ctx.now().timestamp(), days)
    budget = {name: report["today"][name] for name in ("budget_usd", "budget_tokens", "over_budget")}
    return {
        **_brief(report["total"]),
        "billed_usd": report["total"]["billed_usd"],
        "notes": report["notes"],
        "daily_budget": budget,
        "by_model": {row["key"]: _brief(row) for row in report["by_model"][:SHOWN]},
        "by_surface": {row["key"]: _brief(row) for row in report["by_surface"][:SHOWN]},
        "by_project": [
            {"project": Path(row["key"]).name or "none", **_brief(row)}
            for row in report["by_project"][:SHOWN]
        ],
    }


def _brief(row: dict[str, Any]) -> dict[str, Any]:
    cost = row["cost_usd"]
    unknown = "unknown" if row["total_tokens"] else 0
    return {"tokens": row["total_tokens"], "list_price_usd": unknown if cost is None else round(cost, 4)}
