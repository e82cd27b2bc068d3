"""The sizes past which input is refused."""

from dataclasses import dataclass

MEGABYTE = 1_000_000

# In characters: a text such as a description or an address, and a value such as a parameter's or a tag's.
LONGEST_TEXT = 10_000
LONGEST_VALUE = 100_000
# Steps are stored as floats, which tell whole numbers apart only this far.
LARGEST_STEP = 2**53


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 500 * MEGABYTE
    body_bytes: int = 10 * MEGABYTE
    row_bytes: int = 20 * MEGABYTE
    file_runs: int = 250_000
    tree_nodes: int = 5_000
    tree_depth: int = 32
    sweep_side: int = 1_000
    sweep_agents: int = 1_000
    sweep_agent_steps: int = 10**13
