from django.apps import AppConfig


class ToolsConfig(AppConfig):
    name = "athena.tools"

    def ready(self) -> None:
        from athena.mind import registry
        from athena.tools import deciding, files, speech

        for tool in (*speech.TOOLS, *deciding.TOOLS, *files.TOOLS):
            registry.register(tool)
