"""What an aircraft can do, and what counts as level flight."""

from typing import Any

from sectorcast.base.compiled import inlined

TOP_SPEED_MS = 450
POSITION_SLACK_M = 2_000  # covers a few seconds of timing error
TOP_CLIMB_FTS = 12_000 / 60
ALTITUDE_SLACK_FT = 300
LEVEL_FPM = 300
HIGHEST_TRANSITION_FT = 18_000  # above it, every altimeter is set to standard pressure


@inlined
def is_climbing(rate_fpm: Any, level_rate_fpm: float = LEVEL_FPM) -> Any:
    """Up or down, for a number or an array. A slight or unknown rate is level flight."""
    return abs(rate_fpm) > level_rate_fpm


@inlined
def too_far(moved_m: Any, elapsed_s: Any) -> Any:
    return moved_m > TOP_SPEED_MS * elapsed_s + POSITION_SLACK_M


@inlined
def too_steep(climbed_ft: Any, elapsed_s: Any) -> Any:
    return climbed_ft > TOP_CLIMB_FTS * elapsed_s + ALTITUDE_SLACK_FT
