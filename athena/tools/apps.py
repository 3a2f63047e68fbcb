from importlib import import_module

from django.apps import AppConfig

# Her tools are offered in this order.
_PLUGINS = [
    "speech",
    "deciding",
    "remembering",
    "files",
    "platforms",
    "skills",
    "web.tools",
    "shell.tools",
    "delegation.tools",
    "voice.tools",
    "pictures.tools",
    "mcp.tools",
]


class ToolsConfig(AppConfig):
    name = "athena.tools"

    def ready(self) -> None:
        from athena.mind import plugins
        from athena.tools import file_records
        from athena.tools.delegation import archive
        from athena.tools.pictures import gallery
        from memory.forgetting import erasers

        for name in _PLUGINS:
            plugins.manager.register(import_module(f"athena.tools.{name}"), plugins.BUILT_IN + name.partition(".")[0])
        erasers.register(file_records.FileEraser())
        erasers.register(archive.TaskEraser())
        erasers.register(gallery.PictureEraser())
