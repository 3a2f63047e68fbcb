from importlib import import_module

from django.apps import AppConfig

# Each plugin's name and its module, in the order in which tools are offered. The API shows the names, so keep them.
_PLUGINS = {
    "speech": "speech",
    "deciding": "decisions",
    "remembering": "memories",
    "gestures": "gestures",
    "files": "files",
    "platforms": "platforms",
    "skills": "skills",
    **{name: f"{name}.tools" for name in ("web", "shell", "delegation", "voice", "pictures", "mcp")},
}


class ToolsConfig(AppConfig):
    name = "athena.tools"

    def ready(self) -> None:
        from athena.mind import plugins
        from athena.tools import file_records
        from athena.tools.delegation import archive
        from athena.tools.pictures import gallery
        from memory.forgetting import erasers

        for name, module in _PLUGINS.items():
            plugins.manager.register(import_module(f"athena.tools.{module}"), plugins.BUILT_IN + name)
        erasers.register(file_records.FileEraser())
        erasers.register(archive.TaskEraser())
        erasers.register(gallery.PictureEraser())
