"""The generators of workloads other than workflows. They take the options of `gridloom generate`."""

from . import _command
from ._command import StrPath
from .inputs import Workload
from .platform import Platform


def generate_tasks(count: int, **options: object) -> Workload:
    """A task table, as in `generate_tasks(1000, flops="exp(mean=1Gf)", bytes="1MB")`."""
    return Workload(_command.output_of("generate", "tasks", *_command.words({"tasks": count, **options})), "tasks.csv")


def generate_deployment(platform: StrPath | Platform, **options: object) -> Workload:
    """A master with a bag of tasks, and a slave on the other hosts of a platform."""
    platform = platform if isinstance(platform, Platform) else Platform.load(platform)
    with _command.as_file(platform.name, platform.to_text()) as file:
        return Workload(_command.output_of("generate", "deployment", file, *_command.words(options)), "deployment.xml")


def generate_profile(kind: str, **options: object) -> str:
    """The text of a profile of the kind `load` or `failures`."""
    return _command.output_of("generate", kind, *_command.words(options))
