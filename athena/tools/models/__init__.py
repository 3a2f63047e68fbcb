from athena.tools.models.equipment import Appearance, McpCatalogue, McpCredential, Service, Sticker
from athena.tools.models.job_records import DelegatedTask, Job, TaskFile, Work

__all__ = [
    "Appearance",
    "DelegatedTask",
    "Job",
    "McpCatalogue",
    "McpCredential",
    "Service",
    "Sticker",
    "TaskFile",
    "Work",
]
