"""Timing rivals in one run. Import this before JAX: it sets the devices as the command does."""

import time
from collections.abc import Callable, Mapping

from segjax._cli.process import configure_jax

configure_jax()


def race(
    rivals: Mapping[str, Callable[[], object]], rounds: int = 7, repeats: int = 2
) -> dict[str, float]:
    """Each rival's best time in seconds. They take turns, so that a noisy spell hits all alike."""
    import jax

    best = dict.fromkeys(rivals, float("inf"))
    for _ in range(rounds):
        for name, run in rivals.items():
            # The last rival's threads spin for a while after its work.
            time.sleep(0.1)
            for _ in range(repeats):
                began = time.perf_counter()
                jax.block_until_ready(run())
                best[name] = min(best[name], time.perf_counter() - began)
    return best


def report(title: str, seconds: Mapping[str, float], tokens: int) -> None:
    """The first entry is ours, and is compared with the fastest of the rest."""
    ours, *others = seconds.values()
    speeds = ", ".join(f"{name} {tokens / taken:,.0f}" for name, taken in seconds.items())
    print(f"{title}: {min(others) / ours:.2f} times the best rival's speed (tokens/s: {speeds})")
