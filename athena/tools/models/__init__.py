from athena.tools.models.jobs import DelegatedTask, Job, TaskFile, Work
from athena.tools.models.kit import Appearance, McpCatalogue, Service, Sticker

__all__ = ["Appearance", "DelegatedTask", "Job", "McpCatalogue", "Service", "Sticker", "TaskFile", "Work"]
