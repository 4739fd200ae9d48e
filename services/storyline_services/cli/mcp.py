"""The command that serves the questions to an assistant."""

from storyline.extras import require_extra
from storyline.settings import Settings
from storyline_services.cli.options import with_settings


@with_settings("data")
def mcp(settings: Settings) -> None:
    """Serve the read-only questions as Model Context Protocol tools, on standard input and output."""
    require_extra("mcp", ["mcp"], "`storyline mcp`")
    from storyline.local.engine import open_engine, require_data_dir
    from storyline_services.mcp.server import serve_stdio

    require_data_dir(settings.data)
    serve_stdio(open_engine(settings))


COMMANDS = (mcp,)
