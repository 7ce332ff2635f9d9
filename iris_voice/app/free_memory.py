"""Gives freed memory back each time that she falls asleep, when nobody is waiting for her."""

import asyncio

from iris_voice.runtime.assistant import Assistant
from iris_voice.system import heap


async def serve(assistant: Assistant) -> None:
    while True:
        await assistant.until(lambda modes: modes.awake)
        await assistant.until(lambda modes: not modes.awake)
        await asyncio.to_thread(heap.trim)
