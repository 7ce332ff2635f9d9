"""The owner's study sources."""

from iris_voice.sdk import Context, Tutor, function

_SLOWEST_S = 320
"""Reading a new book, or NotebookLM's answer and then its list of sources."""


@function(needs=Tutor, timeout_s=_SLOWEST_S)
async def search_sources(ctx: Context, query: str = "") -> dict[str, object]:
    """Find numbered passages in the user's study sources, by key words or a place such as "chapter 3".

    An empty query looks up their own words. Answer only from the passages, citing each like this [2].
    """
    return await ctx.service(Tutor).search(ctx.request, query)
