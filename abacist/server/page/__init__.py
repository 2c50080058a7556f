"""The web page: a chat and a solver, built with Gradio."""

import os
import tempfile
from pathlib import Path

import gradio as gr
from fastapi import FastAPI

from abacist.server.page.chat import add_chat
from abacist.server.page.fence import Fence
from abacist.server.page.solver_tab import add_solver
from abacist.server.service import Service

__all__ = ["Page"]


class Page:
    """Answers the paths that none of the app's routes take."""

    def __init__(self, service: Service, app: FastAPI) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="abacist-page-")
        folder = Path(self._folder.name).resolve()
        # Gradio's own folder is shared with every other Gradio app, and it serves all that is in it.
        os.environ |= {"GRADIO_TEMP_DIR": str(folder), "GRADIO_ANALYTICS_ENABLED": "False"}
        holder = FastAPI(openapi_url=None, telemetry={"auto_configure": False})
        gr.mount_gradio_app(
            holder,
            _build(service, folder),
            path="/",
            theme=_theme(),
            css_paths=Path(__file__).with_name("style.css"),
            head=f"<script>{Path(__file__).with_name('editing.js').read_text('utf-8')}</script>",
            favicon_path=str(Path(__file__).with_name("icon.svg")),
            footer_links=[],
            max_file_size=service.settings.max_body_mb * 2**20,
            show_error=False,
            **dict.fromkeys(["run_history", "ssr_mode", "mcp_server", "pwa", "enable_monitoring"], False),
        )
        self._gradio = holder.routes[-1].app  # type: ignore[attr-defined]
        app.router.lifespan_context = holder.router.lifespan_context
        app.router.default = Fence(holder, folder)

    def dismiss_visitors(self) -> None:
        """An open tab holds a connection, which would keep the server from stopping."""
        self._gradio.stop_event.set()

    def close(self) -> None:
        self._folder.cleanup()


def _theme() -> gr.themes.Base:
    """With the browser's own fonts, and with darker greys and greens than Gradio's, to be legible."""
    fonts = {"font": ["system-ui", "sans-serif"], "font_mono": ["ui-monospace", "monospace"]}
    return gr.themes.Base(primary_hue="teal", **fonts).set(
        body_text_color_subdued="*neutral_500",
        body_text_color_subdued_dark="*neutral_400",
        color_accent="*primary_600",
        button_primary_background_fill="*primary_700",
    )


def _build(service: Service, folder: Path) -> gr.Blocks:
    with gr.Blocks(title="Abacist", analytics_enabled=False) as blocks:
        gr.HTML("<h1>Abacist</h1><p>Maths answered by computing, with all the work shown.</p>", elem_id="heading")
        with gr.Tab("Chat"):
            add_chat(blocks, service, folder)
        with gr.Tab("Solver"):
            add_solver(service)
    # The service's own queue and limits hold for visitors too.
    return blocks.queue(default_concurrency_limit=None, api_open=False)
