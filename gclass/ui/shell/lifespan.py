"""What the server does by itself while it runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from gclass.ui.shell import imports, warm_up
from gclass.ui.shell.access import GUESTS


@asynccontextmanager
async def lifespan(_app: Any) -> AsyncIterator[None]:
    """Get ready for the first tab, and erase guests' work on time, even if nobody visits."""

    async def watch() -> None:
        while True:
            await asyncio.sleep(60)
            await asyncio.to_thread(GUESTS.expire)

    imports.take_turns()
    warm_up.start()
    task = asyncio.create_task(watch())
    try:
        yield
    finally:
        task.cancel()
