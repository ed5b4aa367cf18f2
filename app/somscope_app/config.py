"""How a server is set up. Each field is also an environment variable, such as SOMSCOPE_PORT."""

from pathlib import Path
from typing import Annotated, Any, Self

from platformdirs import user_data_path
from pydantic import Field, HttpUrl, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from somscope.errors import InputError

MB = 2**20


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SOMSCOPE_", env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] | None = None
    data_dir: Path = user_data_path("somscope", appauthor=False)
    token: Annotated[str, Field(pattern=r"^[!-~]+$")] | None = None
    public_url: HttpUrl | None = None
    workers: PositiveInt = 2

    max_upload_mb: PositiveInt = 2048
    max_unpacked_mb: PositiveInt = 4096
    max_columns: PositiveInt = 200_000
    max_nodes: PositiveInt = 300_000
    max_epochs: PositiveInt = 10_000
    max_queued_runs: PositiveInt = 100
    max_sockets: PositiveInt = 500
    max_frames: PositiveInt = 1000
    max_memory_mb: PositiveInt | None = None
    max_request_seconds: PositiveInt = 600

    @property
    def prefix(self) -> str:
        """The public URL's path, such as /lab/som, or else nothing."""
        return (self.public_url.path or "").rstrip("/") if self.public_url else ""

    @classmethod
    def of(cls, **options: Any) -> Self:
        """The options that are not None, over the environment, over the defaults."""
        try:
            return cls(**{name: value for name, value in options.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            raise InputError(
                f"The server's {name} (or {variable(name)}) is not valid. {fault['msg']}."
            ) from None


def variable(field: str) -> str:
    return f"SOMSCOPE_{field.upper()}"


def past_limit(field: str, cause: str, remedy: str) -> str:
    """The message of a refusal, which names the limit that caused it."""
    return f"{cause}. {remedy}, or raise {variable(field)} on the server."
