"""Who may reach the server, and how much it takes on."""

import ipaddress

from pydantic import Field, SecretStr

from abacist.settings import Settings


class ServerSettings(Settings):
    host: str = Field("127.0.0.1", description="The address to listen on. Any but loopback needs ABACIST_API_KEY.")
    port: int = Field(8000, ge=0, le=65_535, description="The port to listen on. 0 takes a free one.")
    api_key: SecretStr | None = Field(None, exclude=True, description="The key that callers must give.")
    allowed_hosts: str = Field("", description="Host names that the server answers to, separated by commas.")
    allowed_origins: str = Field(
        "", description="Web sites whose pages may call the server, such as https://chat.example, separated by commas."
    )
    page: bool = Field(True, description="Serve the web page.")
    access_log: bool = Field(False, description="Log each request.")

    max_body_mb: int = Field(16, ge=1, le=1024, description="Largest request in MiB, uploads included.")
    max_questions: int = Field(16, ge=1, le=1024, description="Most questions that are answered at one time.")
    max_queue: int = Field(128, ge=0, le=100_000, description="Most requests that wait for their turn.")
    max_sessions: int = Field(8, ge=1, le=512, description="Most sandbox sessions that are kept between calls.")
    session_ttl: float = Field(600, gt=0, le=30 * 86_400, description="Seconds that an unused session is kept.")
    shutdown_wait: float = Field(60, ge=0, le=86_400, description="Seconds that running work gets after SIGTERM.")

    @property
    def key(self) -> str:
        """Without the line end that a key read from a file often has."""
        return self.api_key.get_secret_value().strip() if self.api_key else ""

    @property
    def hosts(self) -> list[str]:
        return _listed(self.allowed_hosts)

    @property
    def origins(self) -> list[str]:
        return _listed(self.allowed_origins)


def is_loopback(host: str) -> bool:
    address = ip_address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _listed(text: str) -> list[str]:
    return [each.rstrip("/") for each in text.lower().replace(",", " ").split()]
