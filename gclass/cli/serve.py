"""Start the dashboard."""

import ipaddress
import os
import socket
import threading
import time
import webbrowser
from pathlib import Path

import click
import ifaddr

import gclass
from gclass.errors import SettingError

_FIRST_PORT = 8501
_LOCAL = ("127.0.0.1", "localhost")


def serve(host: str, port: int | None, open_browser: bool) -> None:
    """Serve until interrupted."""
    address, port = _claim(host, port)
    reachable = "127.0.0.1" if address.is_unspecified else host
    url = f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"
    hosts = allowed_hosts(host, address.is_unspecified)
    if not address.is_loopback:
        names = ", ".join(name for name in hosts if name not in _LOCAL)
        click.echo(f"Open to the network as {names}. There is no login and no encryption.")
    announce = (reachable, port, url, open_browser)
    threading.Thread(target=_announce, args=announce, daemon=True).start()

    # By default OpenBLAS's idle threads spin after every product, on the core the browser needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    from streamlit import net_util
    from streamlit.web import cli

    # Streamlit would ask Amazon for this machine's address when a foreign page tries to connect.
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
    flags = [
        f"--server.address={host}",
        f"--server.port={port}",
        "--browser.gatherUsageStats=false",
    ]
    flags += [f"--server.allowedHosts={name}" for name in hosts]
    cli.main(["run", str(app_folder() / "app.py"), *flags], prog_name="gclass")


def app_folder() -> Path:
    """Where app.py is: inside the installed package, or at the top of a checkout."""
    package = Path(gclass.__file__).parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def allowed_hosts(host: str, everywhere: bool) -> list[str]:
    """The names that browsers may call this server by. Refusing others stops DNS rebinding."""
    names = [*_LOCAL, host]
    if everywhere:
        machine = socket.gethostname()
        addresses = (ip for adapter in ifaddr.get_adapters() for ip in adapter.ips)
        names = [
            *_LOCAL,
            machine,
            f"{machine}.local",
            *(str(ip.ip) for ip in addresses if ip.is_IPv4),
        ]
    return list(dict.fromkeys(names))


def _claim(
    host: str, port: int | None
) -> tuple[ipaddress.IPv4Address | ipaddress.IPv6Address, int]:
    """The host's address, and the port to serve on, once it is known to be free."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in [port] if port else range(_FIRST_PORT, _FIRST_PORT + 100):
        try:
            with socket.create_server((host, candidate), family=family) as probe:
                return ipaddress.ip_address(probe.getsockname()[0]), candidate
        except OSError as error:
            cause = error.strerror
    raise SettingError(
        f"Cannot listen on {host}, port {port or _FIRST_PORT}: {cause}. "
        "Choose another --port, or a --host that is this machine's."
    )


def _announce(host: str, port: int, url: str, open_browser: bool) -> None:
    while True:
        try:
            socket.create_connection((host, port), timeout=1).close()
            break
        except OSError:
            time.sleep(0.05)
    click.echo(f"gclass is at {url} (Ctrl+C stops it)")
    if open_browser:
        webbrowser.open(url)
