"""Builds and runs one workload in several variants, taking turns."""

import json
import os
import re
import resource
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from workloads import Workload

PLAIN, OURS, PEER = "plain", "offload", "-fprofile-generate"
VECTOR_REMARK = re.compile(
    r"^(.+:\d+:\d+): remark: vectorized .*? width: (?:vscale x )?(\d+)",
    re.MULTILINE,
)
T = TypeVar("T")


class Failure(Exception):
    """A workload could not be measured; the text says why."""


@dataclass(frozen=True)
class Settings:
    plugin: Path
    tool: Path
    flags: str
    levels: Sequence[str]
    runs: int
    builds: int
    together: int
    # Lines of output that match are not compared.
    ignored: Sequence[re.Pattern[str]]


@dataclass
class Build:
    folder: Path
    flags: str
    cpu_seconds: list[float] = field(default_factory=list)
    # Of all ELF files that it left.
    binary_bytes: int = 0
    # The widest copy of each vectorized loop, by FILE:LINE:COLUMN.
    widths: dict[str, int] = field(default_factory=dict)


@dataclass
class Variant:
    """A build, and how it is run. Each list has one value for each round."""

    name: str
    build: Build
    level: str | None = None
    wall_seconds: list[float] = field(default_factory=list)
    # CPU time in the runs that share a core.
    shared_seconds: list[float] = field(default_factory=list)
    shared_host_seconds: list[float] = field(default_factory=list)
    peak_mib: list[float] = field(default_factory=list)
    host_seconds: list[float] = field(default_factory=list)
    outputs: set[tuple[str, ...]] = field(default_factory=set)


def execute(
    command: Sequence[str], folder: Path, **environment: str
) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(
        command,
        cwd=folder,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="backslashreplace",
    )
    if result.returncode:
        tail = "\n".join((result.stdout + result.stderr).splitlines()[-20:])
        raise Failure(
            f"exit status {result.returncode} from: {shlex.join(command)}\n{tail}"
        )
    return result


def take_turns(items: Sequence[T], rounds: int) -> Iterator[T]:
    """Each round starts one item later, so that none always runs first."""
    for start in range(rounds):
        for offset in range(len(items)):
            yield items[(start + offset) % len(items)]


def copy_sources(sources: Path, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if sources.is_dir():
        # The scratch folder may lie among the sources.
        skip = shutil.ignore_patterns(".git", folder.parent.name)
        shutil.copytree(sources, folder, symlinks=True, ignore=skip)
    else:
        folder.mkdir()
        shutil.copy(sources, folder)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_afresh(workload: Workload, folder: Path, flags: str) -> str:
    copy_sources(workload.sources, folder)
    command = workload.build.replace("{flags}", flags)
    result = execute(["sh", "-c", command], folder, CCACHE_DISABLE="1")
    return result.stdout + result.stderr


def find_vector_widths(workload: Workload, build: Build) -> None:
    """A build of its own, since asking for remarks slows the compiler."""
    flags = f"{build.flags} -Rpass=loop-vectorize -fno-color-diagnostics"
    log = compile_afresh(workload, build.folder, flags)
    # Flang names a file from the nearest folder that it shares with the build's.
    log = re.sub(rf"^\S*\b{re.escape(build.folder.name)}/", "", log, flags=re.M)
    for position, width in VECTOR_REMARK.findall(log):
        build.widths[position] = max(int(width), build.widths.get(position, 1))


def is_elf(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def time_build(workload: Workload, build: Build) -> None:
    before = children_cpu_seconds()
    compile_afresh(workload, build.folder, build.flags)
    build.cpu_seconds.append(children_cpu_seconds() - before)
    binaries = filter(is_elf, build.folder.rglob("*"))
    build.binary_bytes = sum(path.stat().st_size for path in binaries)


def read_host_seconds(tool: Path, profile: Path) -> float:
    if not any(profile.glob("*.offprof")):
        raise Failure(
            "the run wrote no profile. Does the build use {flags}, and are the "
            "sources free of objects from an earlier build?"
        )
    command = [str(tool), "model", str(profile), "--format", "json"]
    return float(
        json.loads(execute(command, profile).stdout)["program"]["host_seconds"]
    )


def run_environment(variant: Variant, profile: Path) -> dict[str, str]:
    return {
        "OFFLOAD_ACCURACY": variant.level or "off",
        "OFFLOAD_PROFILE": str(profile),
        "OFFLOAD_RUN": "overhead",
        "LLVM_PROFILE_FILE": str(profile / "%p.profraw"),
    }


def time_run(workload: Workload, variant: Variant, settings: Settings) -> None:
    scratch = variant.build.folder.parent
    profile, peak_kib = scratch / "profile", scratch / "peak"
    shutil.rmtree(profile, ignore_errors=True)
    # A child of this process would count Python's memory as its own peak.
    command = ["time", "-f", "%M", "-o", str(peak_kib), "sh", "-c", workload.run]
    start = time.perf_counter()
    result = execute(command, variant.build.folder, **run_environment(variant, profile))
    variant.wall_seconds.append(time.perf_counter() - start)
    variant.peak_mib.append(int(peak_kib.read_text()) / 1024)
    lines = result.stdout.splitlines() + result.stderr.splitlines()
    variant.outputs.add(
        tuple(
            line
            for line in lines
            if not any(pattern.search(line) for pattern in settings.ignored)
        )
    )
    if variant.level not in (None, "off"):
        variant.host_seconds.append(read_host_seconds(settings.tool, profile))


def time_together(workload: Workload, variants: Sequence[Variant], tool: Path) -> None:
    """Runs all at once on one core, and takes the CPU time of each."""
    core = str(max(os.sched_getaffinity(0)))
    running = {}
    for index, variant in enumerate(variants):
        profile = variant.build.folder.parent / f"together-{index}"
        shutil.rmtree(profile, ignore_errors=True)
        process = subprocess.Popen(
            ["taskset", "-c", core, "sh", "-c", workload.run],
            cwd=variant.build.folder,
            env=os.environ | run_environment(variant, profile),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        running[process] = variant, profile
    for process, (variant, _) in running.items():
        before = children_cpu_seconds()
        process.wait()
        variant.shared_seconds.append(children_cpu_seconds() - before)
    for variant, profile in running.values():
        if variant.level not in (None, "off"):
            variant.shared_host_seconds.append(read_host_seconds(tool, profile))


def measure(workload: Workload, settings: Settings, scratch: Path) -> list[Variant]:
    """Returns the plain variant, ours at each level, and the peer."""
    plain = Build(scratch / "plain", settings.flags)
    ours = Build(scratch / "ours", f"{settings.flags} -fpass-plugin={settings.plugin}")
    peer = Build(scratch / "peer", f"{settings.flags} {PEER}")
    for build in (plain, ours, peer):
        find_vector_widths(workload, build)
    for build in take_turns((plain, ours, peer), settings.builds):
        time_build(workload, build)

    variants = [Variant(PLAIN, plain)]
    variants += [Variant(f"{OURS} {level}", ours, level) for level in settings.levels]
    variants.append(Variant(PEER, peer))
    for variant in take_turns(variants, settings.runs):
        time_run(workload, variant, settings)
    for _ in range(settings.together):
        time_together(workload, variants, settings.tool)
    return variants
