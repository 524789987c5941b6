"""What one submission may use. The [limits] table of fieldlab.toml overrides any of these."""

from dataclasses import dataclass

from autograder.kit.student.checking.records import Record

MB = 2**20


@dataclass(frozen=True)
class Limits(Record):
    # While it runs. Seconds count the code's own computing and sleeping, not waiting for a core.
    cell_seconds: float = 30
    notebook_seconds: float = 600
    memory_mb: int = 2048
    processes: int = 32
    file_mb: int = 100
    disk_mb: int = 500
    cell_output_kb: int = 2000
    notebook_output_kb: int = 10_000

    # As it is handed in.
    notebook_mb: int = 50
    unpacked_mb: int = 200
    files: int = 1000
    nesting: int = 10
    cells: int = 2000
