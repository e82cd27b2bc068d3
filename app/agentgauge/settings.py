"""Settings, read from environment variables that start with `AGENTGAUGE_`."""

import re
from pathlib import Path

from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from agentgauge.errors import BadInput
from agentgauge.records.limits import MEGABYTE, Limits
from agentgauge.records.runs import SILENT_AFTER_SECONDS
from agentgauge.wording import without_password

_PREFIX = "AGENTGAUGE_"
_DEFAULT = Limits()


class Settings(BaseSettings):
    """Every field is described in docs/settings.md."""

    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_ignore_empty=True, frozen=True)

    database_url: str = "sqlite:///agentgauge.db"
    data_folder: Path = Path("agentgauge-data")
    host: str = "127.0.0.1"
    public_url: str | None = None
    allowed_hosts: str = ""

    job_workers: NonNegativeInt = 1
    job_timeout_seconds: float = Field(default=15, gt=0)
    threads: PositiveInt | None = None
    scheduler: str | None = None
    silent_after_seconds: float = Field(default=SILENT_AFTER_SECONDS, gt=0)
    purge_after_days: float = Field(default=30, ge=0, le=36_500)

    max_upload_mb: float = Field(default=_DEFAULT.upload_bytes / MEGABYTE, gt=0)
    max_body_mb: float = Field(default=_DEFAULT.body_bytes / MEGABYTE, gt=0)
    max_row_mb: float = Field(default=_DEFAULT.row_bytes / MEGABYTE, gt=0)
    max_file_runs: PositiveInt = _DEFAULT.file_runs
    max_tree_nodes: PositiveInt = _DEFAULT.tree_nodes
    max_tree_depth: PositiveInt = _DEFAULT.tree_depth
    max_sweep_side: PositiveInt = _DEFAULT.sweep_side
    max_sweep_agents: PositiveInt = _DEFAULT.sweep_agents
    max_sweep_agent_steps: PositiveInt = _DEFAULT.sweep_agent_steps

    @field_validator("public_url")
    @classmethod
    def _is_an_origin(cls, url: str | None) -> str | None:
        if url is not None and not re.fullmatch(r"https?://[^/\s]+/?", url):
            raise ValueError("Give a scheme and a host with no path, as in https://gauge.example.org")
        return url

    @property
    def artifact_folder(self) -> Path:
        return self.data_folder / "artifacts"

    @property
    def upload_folder(self) -> Path:
        return self.data_folder / "imports"

    @property
    def limits(self) -> Limits:
        return Limits(
            upload_bytes=round(self.max_upload_mb * MEGABYTE),
            body_bytes=round(self.max_body_mb * MEGABYTE),
            row_bytes=round(self.max_row_mb * MEGABYTE),
            file_runs=self.max_file_runs,
            tree_nodes=self.max_tree_nodes,
            tree_depth=self.max_tree_depth,
            sweep_side=self.max_sweep_side,
            sweep_agents=self.max_sweep_agents,
            sweep_agent_steps=self.max_sweep_agent_steps,
        )


def from_environment() -> Settings:
    """The settings in force. A bad value is refused by its variable's name."""
    try:
        return Settings()
    except ValidationError as error:
        fault = error.errors()[0]
        variable = f"{_PREFIX}{str(fault['loc'][0]).upper()}"
        cause = fault["msg"].removeprefix("Value error, ")
        given = without_password(str(fault["input"]))
        raise BadInput(f'{variable} is "{given}": {cause}.') from None
