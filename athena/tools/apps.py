from django.apps import AppConfig


class ToolsConfig(AppConfig):
    name = "athena.tools"

    def ready(self) -> None:
        from athena.mind import registry
        from athena.tools import deciding, file_records, files, platforms, remembering, speech
        from memory.forgetting import erasers

        for tool in (*speech.TOOLS, *deciding.TOOLS, *remembering.TOOLS, *files.TOOLS, *platforms.TOOLS):
            registry.register(tool)
        erasers.register(file_records.FileEraser())
