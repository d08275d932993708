"""Find the files in a folder, and read one from disk."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from .errors import DocumentError
from .files import read_parts
from .lines import Line, tidy

MAX_FILES = 20_000
MAX_FILE_BYTES = 10_000_000
# What operating systems, Office and editors leave behind.
LITTER = re.compile(
    r"(?i)\..*|~\$.*|.*~|.*\.tmp|(?:eh)?thumbs\.db|desktop\.ini|__macosx|icon\r|.*:zone\.identifier"
)


def visible(folder: Path, *, recursive: bool = False) -> Iterator[Path]:
    """What a folder holds besides litter, in the same order on every system."""
    for each in sorted(folder.iterdir(), key=lambda each: (each.name.casefold(), each.name)):
        if not LITTER.fullmatch(each.name):
            is_entered = recursive and each.is_dir() and not each.is_symlink()
            yield from visible(each, recursive=True) if is_entered else [each]


def check_limits(files: Sequence[Path]) -> None:
    """Refuse too many files, or too large a one, before any is opened."""
    if len(files) > MAX_FILES:
        raise DocumentError(f"{len(files):,} files are over the limit of {MAX_FILES:,}")
    if large := [tidy(file.name) for file in files if file.stat().st_size > MAX_FILE_BYTES]:
        raise DocumentError(f"{', '.join(large)}: over the limit of {MAX_FILE_BYTES // 10**6} MB")


def parts_of(file: Path) -> list[list[Line]]:
    """As `read_parts`, but an error names the file, and an empty file is no error."""
    check_limits([file])
    try:
        return read_parts(file.name, data) if (data := file.read_bytes()) else [[]]
    except DocumentError as error:
        raise DocumentError(f"{file.name}: {error}") from None
