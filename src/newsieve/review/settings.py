"""How the review page is served."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReviewSettings:
    host: str = "127.0.0.1"
    port: int = 8750
    """0 takes any free port."""
    token: str | None = field(default=None, repr=False)
    """Asked of every visitor. Off the loopback address, one is made up if none is given."""
